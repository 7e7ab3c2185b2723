package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// track is what a live stream keeps of one person for one model.
type track struct {
	resampler resampler
	body      body
	// rows ends with the newest. A track starts with a span of copies of its first row,
	// so that the default score need not wait for a window to fill: fast people make short tracks.
	rows    []float32
	rowSize int
	// count is the number of rows since the start, of which the last pending came with this frame.
	count, pending int

	// observations and movements are rings of the last few, for explanations. observation is the newest.
	observations [explainedRows]calibration.Observation
	observation  *calibration.Observation
	observed     int
	movements    [explainedRows]movement
	subject      calibration.Subject
	// predictions is the plain score's ring of what the last windows expect.
	predictions []float32
	// raw is the newest row's plain score or evidence, and smoothed its average over time.
	raw, smoothed float32
	scored        bool
}

// feed turns a skeleton into rows of features.
func (t *track) feed(l *lane, skeleton *pose.Skeleton, at time.Duration, fresh bool) {
	s := l.scorer
	kept := (s.span - 1) * t.rowSize
	if fresh = fresh || t.count == 0; fresh {
		*t = track{resampler: s.resampler(l.config), rowSize: t.rowSize, rows: t.rows[:kept], predictions: t.predictions}
	}
	t.pending = 0
	for row := range t.resampler.rows(skeleton, at, fresh) {
		if len(t.rows) == cap(t.rows) {
			t.rows = t.rows[:copy(t.rows, t.rows[len(t.rows)-kept:])]
		}
		t.rows = t.rows[:len(t.rows)+t.rowSize]
		s.model.Features(t.newest(0, 1), row)
		if t.pending = min(t.pending+1, s.span); t.count == 0 {
			pad(t.rows, t.rowSize)
			t.pending = s.span
		}
		if !l.config.Plain {
			t.body.add(row, &s.pace)
		}
		t.movements[t.count%s.movedRows()] = s.movementIn(t.rows, t.rowSize)
		t.count++
	}
}

// newest returns count rows that end so many rows ago.
func (t *track) newest(ago, count int) []float32 {
	end := len(t.rows) - ago*t.rowSize
	return t.rows[end-count*t.rowSize : end]
}

// pad fills rows with copies of their last.
func pad(rows []float32, rowSize int) {
	last := len(rows) - rowSize
	for at := 0; at < last; at += rowSize {
		copy(rows[at:], rows[last:])
	}
}

// plainWindows is how many windows the plain score needs run: the newest, and those of
// this frame's other rows that predict the newest row.
func (t *track) plainWindows(s *Scorer) int {
	return max(0, min(t.pending, t.count-s.model.Window+1, s.model.Horizon+1))
}

// scorePlain takes the results of plainWindows, oldest first, from index first on.
func (t *track) scorePlain(s *Scorer, results *model.Results, first int) {
	m, windows := s.model, t.plainWindows(s)
	if windows == 0 {
		return
	}
	row := m.Scored().Of(t.newest(0, 1))
	size := m.Horizon * len(row)
	if t.predictions == nil {
		t.predictions = make([]float32, (m.Horizon+1)*size)
	}
	madeAt := func(count int) []float32 { return t.predictions[count%(m.Horizon+1)*size:][:size] }
	for i := range windows {
		copy(madeAt(t.count-windows+1+i), results.Predicted(first+i, m.Scored()))
	}
	var sum float32
	earlier := min(m.Horizon, t.count-m.Window)
	for step := range earlier {
		sum += stepError(row, madeAt(t.count - 1 - step)[step*len(row):])
	}
	reconstruction, _ := results.Errors(first + windows - 1)
	prediction := []float32{sum / float32(max(earlier, 1))}[:min(earlier, 1)]
	t.raw, t.scored = loss(reconstruction, prediction), len(reconstruction)+earlier > 0
}
