package acteval

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
)

// Span is the frames of an act, both included. The last frame of a fall is its landing.
type Span struct{ First, Last int64 }

// Times says when things happen, by video and then by the act's name.
type Times map[string]map[string][]Span

// Read adds a table with the columns video, first, last and label.
func (t Times) Read(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	columns := []string{"video", "first", "last", "label"}
	rows := 0
	headed, err := table.Columns(file, columns, func(cells []string, headed bool) error {
		if !headed {
			return nil // A title.
		}
		video, act := cells[0], strings.ToLower(cells[3])
		first, firstIsFrame := table.WholeNumber(cells[1])
		last, lastIsFrame := table.WholeNumber(cells[2])
		if !firstIsFrame || !lastIsFrame || last < first {
			return fmt.Errorf("%.20q to %.20q is no range of frames", cells[1], cells[2])
		}
		if t[video] == nil {
			t[video] = map[string][]Span{}
		}
		t[video][act] = append(t[video][act], Span{first, last})
		rows++
		return nil
	})
	if err == nil && !headed {
		err = fmt.Errorf("no header names the columns %s", strings.Join(columns, ", "))
	}
	if err == nil && rows == 0 {
		err = errors.New("no times follow the header")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
