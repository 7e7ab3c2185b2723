// Package table reads tables as programs and spreadsheets save them, and the numbers in their cells.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

const maxLineBytes = 1 << 20

// Rows steps through a table.
type Rows struct {
	scanner *bufio.Scanner
	buffer  []byte
	// Separator is 0 until it is set or locked. Until then each row tells its own.
	Separator byte
	// Line is the number of the line in Cells, from 1.
	Line  int
	Cells []string
}

// Reset starts on a text, in the memory of the last.
func (t *Rows) Reset(text io.Reader) {
	if t.buffer == nil {
		t.buffer = make([]byte, 16<<10)
	}
	t.scanner = bufio.NewScanner(text)
	t.Line = 0
	t.Separator = 0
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

// Next moves to the next row that is not empty.
func (t *Rows) Next() bool {
	for t.scanner.Scan() {
		t.Line++
		t.split(t.scanner.Text())
		if slices.ContainsFunc(t.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			return true
		}
	}
	return false
}

// SkipTo passes over the lines before the one so numbered, so that Next moves to that one.
func (t *Rows) SkipTo(line int) {
	for t.Line < line-1 && t.scanner.Scan() {
		t.Line++
	}
}

// OwnSeparator is the separator that the current row tells, or the one that is set.
func (t *Rows) OwnSeparator() byte { return cmp.Or(t.Separator, separatorOf(t.scanner.Text())) }

// LockSeparator keeps the current row's separator for all later rows.
func (t *Rows) LockSeparator() { t.Separator = separatorOf(t.scanner.Text()) }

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

func (t *Rows) split(line string) {
	separator := t.Separator
	if separator == 0 {
		separator = separatorOf(line)
	}
	t.Cells = t.Cells[:0]
	switch {
	case separator == ' ':
		t.Cells = slices.AppendSeq(t.Cells, strings.FieldsSeq(line))
	case strings.IndexByte(line, '"') >= 0:
		line = t.withContinuation(line, separator)
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma = rune(separator)
		quoted.LazyQuotes = true
		quoted.TrimLeadingSpace = separator != '\t'
		t.Cells, _ = quoted.Read() // With lazy quotes every line is a record.
	default:
		// encoding/csv takes twice as long over lines without quotes: see BenchmarkRead in package posefile.
		t.Cells = slices.AppendSeq(t.Cells, strings.SplitSeq(line, string(separator)))
	}
}

// withContinuation adds the lines that a quoted cell goes on over. A stray quote is given up on after a few,
// or where the cell opens a list, after as many as NumPy prints the longest skeleton in.
func (t *Rows) withContinuation(line string, separator byte) string {
	mostLines := 8
	if strings.Count(line, "[") > strings.Count(line, "]") {
		mostLines = 600
	}
	if !strings.Contains(string(separator)+line, string(separator)+`"`) {
		return line
	}
	lines := []string{line}
	for quotes := strings.Count(line, `"`); quotes%2 == 1 && len(lines) <= mostLines && t.scanner.Scan(); t.Line++ {
		lines = append(lines, t.scanner.Text())
		quotes += strings.Count(t.scanner.Text(), `"`)
	}
	return strings.Join(lines, "\n")
}

// Err returns the error that stopped the rows, if any.
func (t *Rows) Err() error {
	switch err := t.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MB, which is the limit", t.Line+1, maxLineBytes>>20)
	case err != nil:
		return fmt.Errorf("line %d: %w", t.Line+1, err)
	}
	return nil
}

// Text is the row as it was written.
func (t *Rows) Text() string { return t.scanner.Text() }

// Cell returns a column of the row, trimmed, or "" if there is none.
func (t *Rows) Cell(column int) string {
	if column < 0 || column >= len(t.Cells) {
		return ""
	}
	return strings.TrimSpace(t.Cells[column])
}

// Filled is the number of cells up to the last that is not empty.
func (t *Rows) Filled() int {
	n := len(t.Cells)
	for n > 0 && strings.TrimSpace(t.Cells[n-1]) == "" {
		n--
	}
	return n
}

// Numeric reports whether the row is all numbers, but for a few faulty cells.
func (t *Rows) Numeric() bool {
	words := 0
	for _, cell := range t.Cells {
		if _, err := ParseNumber(cell); err != nil {
			words++
		}
	}
	return words*4 < t.Filled()
}

// Number reads a column of the row. It keeps the first error in *first.
func (t *Rows) Number(column int, first *error) float64 {
	if column < 0 || column >= len(t.Cells) {
		return math.NaN()
	}
	cell := t.Cells[column]
	number, err := ParsePlain(cell)
	if err == nil {
		return number
	}
	if number, err = ParseNumber(cell); t.Separator == ',' && thousandsOrDecimals.MatchString(cell) {
		err = fmt.Errorf("%q may hold a decimal comma or a thousands separator: "+
			"save the file without thousands separators", cell)
	}
	if err != nil && *first == nil {
		*first = fmt.Errorf("column %d: %w", column+1, err)
	}
	return number
}
