package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
)

// jobRows is how many rows are gathered before the model runs: enough to fill its tiles, few enough for the cache.
const jobRows = 768

// job scores whole segments, several in one engine call.
type job struct {
	Batch
	ctx         context.Context
	scorer      *Scorer
	worker      *worker
	calibration *calibration.Camera
	// collect, when set, is given the observations in place of scoring them.
	collect func(*calibration.Observation)

	// The segments that wait lie end to end in features, each after its padding.
	features []float32
	rows     []row
	answers  []answer
	segments []segment
	// ends has the index after each window's last row.
	ends   []int
	points []point
	// phase runs on through the segments, so that a stride favours no age of track.
	phase int
	// made counts the call's rows.
	made int
}

// row is what is known of one row of features.
type row struct {
	observation calibration.Observation
	measured    bool
	// sum is over the windows that score the row.
	sum     float32
	windows int
}

// answer is where an appearance's score goes, and the newest row at its time.
type answer struct {
	at     time.Duration
	person *Person
	row    int
}

// segment is a range of rows and one of answers.
type segment struct{ firstRow, endRow, firstAnswer, endAnswer int }

func (s *Scorer) newJob(ctx context.Context, batch Batch) (*job, error) {
	var err error
	if batch.Config, err = batch.complete(s.model.FPS); err != nil {
		return nil, err
	}
	if batch.Stride < 0 {
		return nil, fmt.Errorf("stride is %d: want 1 or more", batch.Stride)
	}
	batch.Stride = min(max(batch.Stride, 1), 1<<30)
	camera := s.NewCalibration(batch.Camera)
	if batch.Calibration != nil {
		_ = camera.Restore(batch.Calibration) // One that was made with another model is passed over.
	}
	w := s.borrow()
	return &job{Batch: batch, ctx: ctx, scorer: s, worker: w, calibration: camera, features: w.features[:0]}, nil
}

func (j *job) end() {
	w := j.worker
	w.rows, w.windows = emptied(w.rows), emptied(w.windows)
	if cap(j.features) <= 4*jobRows*j.scorer.rowSize {
		w.features = j.features
	}
	j.scorer.giveBack(w)
}

// span returns the features of the rows from first up to end.
func (j *job) span(first, end int) []float32 {
	return j.features[first*j.scorer.rowSize : end*j.scorer.rowSize]
}

func (j *job) grow(rows int) {
	size := (len(j.rows) + rows) * j.scorer.rowSize
	j.features = slices.Grow(j.features, size-len(j.features))[:size]
	j.rows = append(j.rows, make([]row, rows)...)
}

func (j *job) add(appearances []appearance) error {
	s := j.scorer
	// At least one row of padding, so that looking back ends at an unmeasured one.
	j.grow(max(s.span-1, 1))
	g := segment{firstRow: len(j.rows), firstAnswer: len(j.answers)}
	resampler := s.resampler(&j.Config)
	var body body
	for i := range appearances {
		a := &appearances[i]
		for skeleton := range resampler.rows(&a.skeleton, a.at, i == 0) {
			if j.made++; j.MaxRows > 0 && j.made > j.MaxRows {
				return fmt.Errorf("%w: more than %d skeletons at the model's %v frames a second", ErrTooMuchWork, j.MaxRows, s.model.FPS)
			}
			at := len(j.rows)
			j.grow(1)
			s.model.Features(j.span(at, at+1), skeleton)
			if j.Plain {
				continue
			}
			if body.add(skeleton, &s.pace); body.measured() && (j.collect == nil || !a.person.Static) {
				j.rows[at] = row{observation: body.observation(&s.pace), measured: true}
			}
		}
		j.answers = append(j.answers, answer{a.at, a.person, len(j.rows) - 1})
	}
	g.endRow, g.endAnswer = len(j.rows), len(j.answers)
	if j.segments = append(j.segments, g); len(j.rows) < jobRows {
		return nil
	}
	return j.flush()
}

// flush scores the segments that wait.
func (j *job) flush() error {
	s, w := j.scorer, j.worker
	details := model.NewestOnly
	if j.Plain {
		details = 0
	}
	engine := w.engine(s.model, details)
	for _, g := range j.segments {
		for at := g.firstRow; at < g.endRow; at++ {
			w.rows = append(w.rows, j.span(at, at+1))
		}
	}
	engine.Embed(w.rows)
	w.rows = emptied(w.rows)
	for _, g := range j.segments {
		pad(j.span(g.firstRow+1-s.span, g.firstRow+1), s.rowSize)
		j.listWindows(g)
	}
	for first := 0; first < len(w.windows); first += jobRows {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		windows := w.windows[first:min(first+jobRows, len(w.windows))]
		results := engine.Run(windows)
		for i, window := range windows {
			j.record(results, i, j.ends[first+i], len(window)/s.rowSize)
		}
	}
	w.windows = emptied(w.windows)
	if j.collect == nil {
		for _, g := range j.segments {
			j.answer(g)
		}
	}
	if j.Explain {
		if err := j.explain(); err != nil {
			return err
		}
	}
	j.features, j.rows, j.answers, j.segments, j.ends = j.features[:0], j.rows[:0], j.answers[:0], j.segments[:0], j.ends[:0]
	return nil
}

func (j *job) listWindows(g segment) {
	s := j.scorer
	add := func(first, end int) {
		j.worker.windows, j.ends = append(j.worker.windows, j.span(first, end)), append(j.ends, end)
	}
	if j.Plain {
		least := s.model.Window
		if s.model.PredictOnly {
			least++
		}
		for first := g.firstRow; first+least <= g.endRow; first += j.Stride {
			add(first, min(first+s.span, g.endRow))
		}
		return
	}
	if j.collect == nil {
		j.phase = 0
	}
	for at := g.firstRow; at < g.endRow; at++ {
		if j.rows[at].measured {
			if j.phase%j.Stride == 0 {
				add(at+1-s.span, at+1)
			}
			j.phase++
		}
	}
}

// record takes the result of a window of count rows.
func (j *job) record(results *model.Results, window, end, count int) {
	if j.Plain {
		// Equation 16: a row's score is the mean loss of the windows that hold it.
		reconstruction, prediction := results.Errors(window)
		loss := loss(reconstruction, prediction[:count-j.scorer.model.Window])
		for at := end - count; at < end; at++ {
			j.rows[at].sum += loss
			j.rows[at].windows++
		}
		return
	}
	r := &j.rows[end-1]
	r.observation.Error, r.windows = newestError(results, window), 1
	if j.collect != nil {
		j.collect(&r.observation)
	}
}

func (j *job) answer(g segment) {
	answers := j.answers[g.firstAnswer:g.endAnswer]
	if j.Plain {
		for _, a := range answers {
			if r := &j.rows[a.row]; r.windows > 0 {
				a.person.Score, a.person.Scored = r.sum/float32(r.windows), true
			}
		}
		return
	}
	rows := j.rows[g.firstRow:g.endRow]
	first := slices.IndexFunc(rows, func(r row) bool { return r.measured })
	if first < 0 {
		return
	}
	// Rows between two windows keep the earlier one's error, and the rows before the first take its score.
	for i := first; i < len(rows); i++ {
		if rows[i].windows == 0 {
			rows[i].observation.Error = rows[i-1].observation.Error
		}
		rows[i].sum = j.calibration.Evidence(&rows[i].observation)
	}
	for i := range first {
		rows[i] = rows[first]
	}
	j.points = j.points[:0]
	for _, a := range answers {
		p := point{at: a.at}
		if !a.person.Static {
			p.value = j.rows[a.row].sum
		}
		j.points = append(j.points, p)
	}
	smooth(j.points)
	for i, a := range answers {
		if a.person.Scored = true; !a.person.Static {
			a.person.Score = j.calibration.Rarity(j.points[i].value)
		}
	}
}

func (j *job) explain() error {
	scored := slices.DeleteFunc(j.answers, func(a answer) bool { return !a.person.Scored })
	movements := make([]movement, len(j.rows))
	for _, g := range j.segments {
		for at := g.firstRow; at < g.endRow; at++ {
			movements[at] = j.scorer.movementIn(j.span(0, at+1), j.scorer.rowSize)
		}
	}
	var questions []question
	var observations []calibration.Observation
	for answers := range slices.Chunk(scored, model.TileSize()) {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		questions, observations = questions[:0], observations[:0]
		for _, a := range answers {
			first := len(observations)
			for ago := 0; ago < explainedRows && j.rows[a.row-ago].measured; ago++ {
				observations = append(observations, j.rows[a.row-ago].observation)
			}
			moved := total(movements[a.row+1-j.scorer.movedRows() : a.row+1])
			questions = append(questions, question{j.span(a.row+1-j.scorer.span, a.row+1), observations[first:], moved})
		}
		explanations := j.scorer.explain(j.worker, &j.Config, j.calibration, questions...)
		for i, a := range answers {
			a.person.Explanation = &explanations[i]
		}
	}
	return nil
}
