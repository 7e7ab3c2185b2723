package corpus

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/skelwatch/skelwatch/internal/posefile"
)

// WriteLabels saves the trajectories' labels as a table for a person to correct.
func (c *Corpus) WriteLabels(path string) error {
	rows := [][]string{{"video", "track", "first_frame", "last_frame", "score", "label"}}
	for _, t := range slices.Concat(c.Training, c.Testing) {
		rows = append(rows, []string{
			t.Video, fmt.Sprint(t.ID), fmt.Sprint(t.First), fmt.Sprint(t.Last), strconv.FormatFloat(t.Score, 'f', 6, 64), asText(t.Label),
		})
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	return renameio.WriteFile(path, table.Bytes(), 0o644)
}

// asText keeps a spreadsheet from taking a class for a formula, a number or a date.
func asText(label string) string {
	if strings.ContainsAny(label[:1], "=+-@'0123456789") {
		return "'" + label
	}
	return label
}

// ReadLabels gives the trajectories that a table lists their labels from it.
// Its columns video, track and label may stand anywhere.
func (c *Corpus) ReadLabels(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	table := labelTable{unread: map[person]*Trajectory{}, labels: map[string]string{Dropped: Dropped, "normal": Normal}}
	table.others = map[string]bool{"training": true, "testing": true}
	for _, t := range slices.Concat(c.Training, c.Testing) {
		delete(table.others, setOf(t.Video))
		table.unread[person{strings.ToLower(t.Video), t.ID}] = t
	}
	for _, folder := range c.Classes {
		table.labels[strings.ToLower(folder)] = folder
	}
	if err = posefile.EachRow(file, table.read); err == nil && table.columns == nil {
		err = errors.New("no row names the columns video, track and label")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func setOf(video string) string {
	set, _, _ := strings.Cut(video, "/")
	return set
}

type person struct {
	video string
	track int64
}

type labelTable struct {
	columns []int                  // of video, track and label
	unread  map[person]*Trajectory // nil once read
	others  map[string]bool        // the sets that were not read, whose rows are passed over
	labels  map[string]string      // by their lower case
}

func (l *labelTable) read(cells []string) error {
	var header []int
	for _, name := range []string{"video", "track", "label"} {
		header = append(header, slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) }))
	}
	if !slices.Contains(header, -1) {
		l.columns = header
		return nil
	}
	if l.columns == nil {
		return nil // A title.
	}
	if len(cells) <= slices.Max(l.columns) {
		return fmt.Errorf("%d cells are too few for the columns video, track and label", len(cells))
	}
	video, name := cells[l.columns[0]], strings.TrimPrefix(cells[l.columns[2]], "'")
	track, err := strconv.ParseInt(strings.TrimSuffix(cells[l.columns[1]], ".0"), 10, 64)
	if err != nil {
		return fmt.Errorf("track %.40q is not a whole number", cells[l.columns[1]])
	}
	who := person{strings.ToLower(video), track}
	t, known := l.unread[who]
	label, valid := l.labels[strings.ToLower(name)]
	switch {
	case l.others[setOf(who.video)]:
		return nil
	case !known:
		return fmt.Errorf("the data has no video %.80q with a track %d that is long enough to classify", video, track)
	case t == nil:
		return fmt.Errorf("track %d of %s is listed twice", track, video)
	case !valid:
		return fmt.Errorf("label %.40q: want a class folder's name, %s or %s", name, Normal, Dropped)
	}
	t.Label, l.unread[who] = label, nil
	return nil
}
