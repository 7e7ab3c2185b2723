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

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// WriteLabels saves the trajectories' labels as a table for a person to correct.
func (c *Corpus) WriteLabels(path string) error {
	rows := [][]string{{"video", "track", "first_frame", "last_frame", "score", "label"}}
	for _, t := range slices.Concat(c.Training, c.Testing) {
		rows = append(rows, []string{
			t.Video, fmt.Sprint(t.ID), fmt.Sprint(t.First), fmt.Sprint(t.Last),
			strconv.FormatFloat(t.Score, 'f', 6, 64), asText(t.Label),
		})
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return renameio.WriteFile(path, text.Bytes(), 0o644)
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
	labels := labelTable{
		unread: map[person]*Trajectory{},
		names:  map[string]string{Dropped: Dropped, "normal": classify.Normal},
		others: map[string]bool{"training": true, "testing": true},
	}
	for _, t := range slices.Concat(c.Training, c.Testing) {
		delete(labels.others, setOf(t.Video))
		labels.unread[person{strings.ToLower(t.Video), t.ID}] = t
	}
	for _, folder := range c.Classes {
		labels.names[strings.ToLower(folder)] = folder
	}
	headed, err := table.Columns(file, []string{"video", "track", "label"}, labels.read)
	if err == nil && !headed {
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
	unread map[person]*Trajectory // nil once read
	others map[string]bool        // the sets that were not read, whose rows are passed over
	names  map[string]string      // of the labels, by their lower case
}

func (l *labelTable) read(cells []string, headed bool) error {
	if !headed {
		return nil // A title.
	}
	video := cells[0]
	name := strings.TrimPrefix(cells[2], "'")
	track, whole := table.WholeNumber(cells[1])
	if !whole {
		return fmt.Errorf("track %.40q is not a whole number", cells[1])
	}
	who := person{strings.ToLower(video), track}
	t, known := l.unread[who]
	label, valid := l.names[strings.ToLower(name)]
	switch {
	case l.others[setOf(who.video)]:
		return nil
	case !known:
		return fmt.Errorf("the data has no video %.80q with a track %d that is long enough to classify", video, track)
	case t == nil:
		return fmt.Errorf("track %d of %s is listed twice", track, video)
	case !valid:
		return fmt.Errorf("label %.40q: want a class folder's name, %s or %s", name, classify.Normal, Dropped)
	}
	t.Label, l.unread[who] = label, nil
	return nil
}
