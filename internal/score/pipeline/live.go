package pipeline

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
)

// liveCamera scores a stream with one model. A stream has two while it changes model.
type liveCamera struct {
	stream      *Stream
	scorer      *Scorer
	calibration *calibration.Camera
	measurer    measurer
	// waiting says that the stream's prepared frame has not been run.
	waiting      bool
	measurements []measurement
	result       Result
}

// newLiveCamera learns into known, if that is for this model.
func (s *Scorer) newLiveCamera(stream *Stream, known *calibration.Camera) *liveCamera {
	if known == nil || known.Status().Model != s.id {
		known = s.NewCalibration(stream.config.Camera)
	} else {
		s.calibrations.Adopt(known)
	}
	known.SetResolution(stream.config.Resolution)
	c := &liveCamera{stream: stream, scorer: s, calibration: known}
	c.measurer = s.newMeasurer(&stream.config, s.newMethod(&stream.config, known), network.Live, 1)
	c.result = Result{Model: s.id, live: c}
	return c
}

// adopt moves to a scorer with the same MPED-RNN, and keeps the tracks and the calibration.
func (c *liveCamera) adopt(next *Scorer) {
	c.measurer.mped = c.measurer.method.network(next, network.Live)
	c.measurer.acts = next.acts
	if next.actsID != c.scorer.actsID {
		c.measurer.restartActs()
	}
	c.scorer = next
	next.calibrations.Adopt(c.calibration)
}

// measure queues the prepared frame with a worker.
func (c *liveCamera) measure(w *worker) {
	frame := &c.stream.frame
	c.waiting = false
	c.measurements = slices.Grow(c.measurements[:0], len(frame.People))[:len(frame.People)]
	c.measurer.measure(w, c.stream.intake, frame, c.measurements)
}

// score makes the result, once the worker has run.
func (c *liveCamera) score() {
	r, frame, in := &c.result, &c.stream.frame, c.stream.intake
	r.Frame = frame.Number
	r.Time = frame.At
	r.Taught = c.scorer.taught
	r.Admitted = &frame.Frame
	r.WithholdAlarms = in.WithholdAlarms()
	wasWarmingUp := r.WarmingUp
	r.WarmingUp = c.measurer.method.warmingUp()
	r.RestartUndone = wasWarmingUp && !r.WarmingUp && c.calibration.RestartUndone()
	r.People = r.People[:0]
	for i := range frame.People {
		r.People = append(r.People, newPerson(&frame.People[i]))
		r.People[i].Acts = c.measurements[i].Acts
	}
	c.measurer.method.scoreFrame(r, c.measurements)
	if c == c.stream.current {
		in.NoteScored(slices.ContainsFunc(r.People, func(p Person) bool { return p.Scored }))
	}
	r.Problems = in.Problems()
}

func newPerson(p *intake.Person) Person {
	return Person{Track: p.Track, Tracked: p.Tracked, Static: p.Static}
}

// explain sets the explanations that are still missing among some of the frame's people.
func (c *liveCamera) explain(first, end int) {
	people, measurements := c.result.People[first:end], c.measurements[first:end]
	lacking := func(p Person) bool { return p.Scored && p.Explanation == nil }
	if !slices.ContainsFunc(people, lacking) {
		return
	}
	w := c.scorer.borrowWorker()
	expectations := make([]network.Expectation, len(people))
	for i := range people {
		if lacking(people[i]) {
			w.explain(c.scorer.model, c.measurer.tracks[measurements[i].slot].mped, &expectations[i])
		}
	}
	w.run()
	c.scorer.returnWorker(w)
	for i := range people {
		if p := &people[i]; lacking(*p) {
			p.Explanation = c.beginExplanation(first + i)
			p.Explanation.setExpected(&expectations[i], c.measurer.view)
		}
	}
}

// beginExplanation returns all of a scored detection's explanation but what the model expected.
func (c *liveCamera) beginExplanation(detection int) *Explanation {
	slot := c.measurements[detection].slot
	e := c.scorer.newExplanation(c.measurer.tracks[slot].mped)
	e.setAct(&c.result.People[detection].Acts)
	c.measurer.method.divide(e, slot)
	return e
}
