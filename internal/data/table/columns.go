package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark, and turns UTF-16 that has one into UTF-8.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Columns calls visit with the named columns of each row, in the order of names. A header may have them in any
// order and letter case. Above it headed is false, and the row's first cells stand in. A row that is too short has "".
func Columns(text io.Reader, names []string, visit func(cells []string, headed bool) error) (headed bool, _ error) {
	columns, header, cells := make([]int, len(names)), make([]int, len(names)), make([]string, len(names))
	for i := range columns {
		columns[i] = i
	}
	var t Rows
	for t.Reset(Decode(text)); t.Next(); {
		for i, name := range names {
			header[i] = slices.IndexFunc(
				t.Cells,
				func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) },
			)
			cells[i] = t.Cell(columns[i])
		}
		if !slices.Contains(header, -1) {
			headed = true
			copy(columns, header)
			t.LockSeparator()
		} else if err := visit(cells, headed); err != nil {
			return headed, fmt.Errorf("line %d: %w", t.Line, err)
		}
	}
	return headed, t.Err()
}
