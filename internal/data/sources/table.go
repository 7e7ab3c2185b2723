package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
)

// readTable calls visit with the named columns of each row of a CSV file, which must start with a header.
func readTable(path string, columns []string, visit func(cells []string) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = table.Columns(file, columns, func(cells []string, headed bool) error {
		if !headed {
			return fmt.Errorf("want a header with the columns %s", strings.Join(columns, ", "))
		}
		return visit(cells)
	})
	return err
}

func parseFrame(cell string) (int64, error) {
	number, whole := table.WholeNumber(cell)
	if !whole {
		return 0, fmt.Errorf("frame %q: want a whole number", cell)
	}
	return number, nil
}

// parseNumbers reads cells, and names a bad one by its column.
func parseNumbers(cells, columns []string) ([]float64, error) {
	numbers := make([]float64, len(cells))
	for i, cell := range cells {
		var err error
		if numbers[i], err = table.ParseNumber(cell); err != nil {
			return nil, fmt.Errorf("%s: %w", columns[i], err)
		}
	}
	return numbers, nil
}
