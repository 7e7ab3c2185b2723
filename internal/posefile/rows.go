package posefile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/valyala/fastjson/fastfloat"
)

const (
	maxLineBytes = 1 << 20
	// maxTitleRows may stand above a table's header or first row.
	maxTitleRows = 30
)

// rows reads a table of numbers as programs and spreadsheets save it.
type rows struct {
	scanner   *bufio.Scanner
	buffer    []byte
	separator byte
	// line is the number of the line in cells, from 1.
	line  int
	cells []string
}

func (t *rows) reset(text io.Reader) {
	if t.buffer == nil {
		t.buffer = make([]byte, 16<<10)
	}
	t.scanner, t.line, t.separator = bufio.NewScanner(text), 0, 0
	t.scanner.Buffer(t.buffer, maxLineBytes)
	t.scanner.Split(scanLines)
}

// scanLines also ends a line at a lone carriage return, as Excel for Mac does.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	if advance == 0 {
		line = bytes.TrimSuffix(data, []byte("\r"))
	}
	if end := bytes.IndexByte(line, '\r'); end >= 0 {
		return end + 1, line[:end], nil
	} else if advance == 0 {
		return 0, nil, nil
	}
	return advance, line, err
}

// next moves to the next row that is not empty.
func (t *rows) next() bool {
	for t.scanner.Scan() {
		t.line++
		t.split(t.scanner.Text())
		if slices.ContainsFunc(t.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			return true
		}
	}
	return false
}

// lockSeparator keeps the current row's separator for all later rows.
func (t *rows) lockSeparator() { t.separator = separatorOf(t.scanner.Text()) }

// separatorOf takes commas last, as they also stand within numbers.
func separatorOf(line string) byte {
	for _, least := range []int{3, 1} {
		for _, separator := range []byte("\t;|,") {
			if strings.Count(line, string(separator)) >= least {
				return separator
			}
		}
	}
	return ' '
}

func (t *rows) split(line string) {
	separator := t.separator
	if separator == 0 {
		separator = separatorOf(line)
	}
	t.cells = t.cells[:0]
	switch {
	case separator == ' ':
		t.cells = slices.AppendSeq(t.cells, strings.FieldsSeq(line))
	case strings.IndexByte(line, '"') >= 0:
		// A quoted cell may hold line ends. A stray quote is given up on after a few.
		for range 8 {
			if strings.Count(line, `"`)%2 == 0 || !strings.Contains(string(separator)+line, string(separator)+`"`) || !t.scanner.Scan() {
				break
			}
			line += "\n" + t.scanner.Text()
			t.line++
		}
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma, quoted.LazyQuotes, quoted.TrimLeadingSpace = rune(separator), true, separator != '\t'
		t.cells, _ = quoted.Read() // With lazy quotes every line is a record.
	default:
		// encoding/csv takes twice as long over lines without quotes: see BenchmarkRead.
		start := 0
		for i := range len(line) {
			if line[i] == separator {
				t.cells, start = append(t.cells, line[start:i]), i+1
			}
		}
		t.cells = append(t.cells, line[start:])
	}
}

// end returns the error that stopped the rows, if any.
func (t *rows) end(r *reader) error {
	switch err := t.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return r.haltf("line %d is longer than %d MB, which is the limit", t.line+1, maxLineBytes>>20)
	case err != nil:
		return r.haltf("line %d: %w", t.line+1, err)
	}
	return nil
}

// filled is the number of cells up to the last that is not empty.
func (t *rows) filled() int {
	n := len(t.cells)
	for n > 0 && strings.TrimSpace(t.cells[n-1]) == "" {
		n--
	}
	return n
}

// numeric reports whether the row is all numbers, but for a few faulty cells.
func (t *rows) numeric() bool {
	words := 0
	for _, cell := range t.cells {
		if _, err := parseNumber(cell); err != nil {
			words++
		}
	}
	return words*4 < t.filled()
}

// number reads a column of the row. It keeps the first error in *first.
func (t *rows) number(column int, first *error) float64 {
	if column < 0 || column >= len(t.cells) {
		return math.NaN()
	}
	cell := t.cells[column]
	number, err := fastfloat.Parse(cell[:enoughDigits(cell)])
	if err == nil {
		return number
	}
	if number, err = parseNumber(cell); t.separator == ',' && thousandsOrDecimals.MatchString(cell) {
		err = fmt.Errorf("%q may hold a decimal comma or a thousands separator: save the file without thousands separators", cell)
	}
	if err != nil && *first == nil {
		*first = fmt.Errorf("column %d: %w", column+1, err)
	}
	return number
}

var (
	trackFileName = regexp.MustCompile(`(?i)^(person|track|id)?[-_ ]?\d+$`)
	jsonStart     = regexp.MustCompile(`^(\{|\[\s*([{\[]|$))`)
)

// tableFormat recognises a table by its header or its first rows of numbers.
func tableFormat(head []byte, whole bool, name string) (*format, error) {
	if !whole {
		head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	var t rows
	t.reset(bytes.NewReader(head))
	cause := errors.New("it has no header that names joints' coordinates, such as nose_x and nose_y")
	for t.next() && t.line <= maxTitleRows {
		if text := strings.TrimSpace(t.scanner.Text()); jsonStart.MatchString(text) {
			return nil, fmt.Errorf("%w: line %d looks like JSON, but other text comes before it", errUnknownFormat, t.line)
		}
		if !t.numeric() {
			if c, ok := findColumns(t.cells); ok && c.inPaperOrder() && trackFileName.MatchString(stem(name)) {
				return paperFormat, nil
			} else if ok {
				return csvFormat, nil
			}
			continue
		}
		if _, ok := t.paperRow(); ok {
			return paperFormat, nil
		}
		if t.lockSeparator(); t.separator == ' ' && t.filled() >= ultralyticsBox+2*6 {
			return ultralyticsFormat, nil
		}
		cause = fmt.Errorf("line %d has %d numbers, where the paper's trajectories have %d (a frame number and 17 joints), and no header names the columns", t.line, t.filled(), paperColumns)
		if t.separator == ' ' && t.filled() >= ultralyticsBox && t.filled() <= ultralyticsBox+2 {
			cause = fmt.Errorf("line %d looks like a YOLO box without joints: run a pose model", t.line)
		}
		t.separator = 0
	}
	return nil, fmt.Errorf("%w: %w", errUnknownFormat, cause)
}

// EachRow calls row with the trimmed cells of each row that is not empty, for small tables that go with pose files.
func EachRow(text io.Reader, row func(cells []string) error) error {
	var t rows
	for t.reset(decode(text)); t.next(); {
		for i := range t.cells {
			t.cells[i] = strings.TrimSpace(t.cells[i])
		}
		if err := row(t.cells); err != nil {
			return fmt.Errorf("line %d: %w", t.line, err)
		}
	}
	return t.scanner.Err()
}
