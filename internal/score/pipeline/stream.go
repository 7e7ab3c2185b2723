package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/pose"
)

// Stream scores one camera's frames as they come. One goroutine at a time may use it.
// Once warm, it does not allocate.
type Stream struct {
	intake *gate
	lane   *lane
	// next runs beside lane, since nextSince, until it can take over.
	next      *lane
	nextSince time.Duration
}

// NewStream starts a stream. It learns into config.Calibration, if that is for this model.
func (s *Scorer) NewStream(config Config) (*Stream, error) {
	config, err := config.complete(s.model.FPS)
	if err != nil {
		return nil, err
	}
	in := newIntake(config)
	return &Stream{intake: in, lane: s.newLane(&in.config, config.Calibration)}, nil
}

// Score is Prepare, Run and Result in one.
func (s *Stream) Score(frame *pose.Frame) (*Result, error) {
	if err := s.Prepare(frame); err != nil {
		return nil, err
	}
	Run(s)
	return s.Result(), nil
}

// Prepare does all that comes before the model, and does not keep the frame.
// An error refuses the frame and leaves the stream as it was.
func (s *Stream) Prepare(frame *pose.Frame) error {
	if s.lane.waiting {
		Run(s) // Every row must be embedded, even if nobody wanted the last result.
	}
	sightings, err := s.intake.admit(frame)
	if err != nil {
		return err
	}
	if s.next != nil && s.nextIsReady() {
		s.next.calibration.Freeze(s.lane.calibration.Status().Frozen)
		s.lane, s.next = s.next, nil
	}
	for _, l := range s.lanes() {
		if l != nil {
			l.prepare(frame, s.intake, sightings)
		}
	}
	return nil
}

func (s *Stream) lanes() [2]*lane { return [...]*lane{s.lane, s.next} }

// Run scores the prepared frame of each stream, with one engine call for each model and
// kind of score among them. It returns the number of windows.
func Run(streams ...*Stream) (windows int) {
	for i, first := range streams {
		for _, lead := range first.lanes() {
			if lead == nil || !lead.waiting {
				continue
			}
			scorer, plain := lead.scorer, lead.config.Plain
			w := scorer.borrow()
			for _, stream := range streams[i:] {
				for _, l := range stream.lanes() {
					if l != nil && l.waiting && l.scorer == scorer && l.config.Plain == plain {
						w.lanes, l.waiting = append(w.lanes, l), false
					}
				}
			}
			windows += scorer.run(w, plain)
			scorer.giveBack(w)
		}
	}
	return windows
}

// Result returns the answer to the frame that was run. It is valid until the next Prepare.
func (s *Stream) Result() *Result { return &s.lane.result }

// Config returns the stream's settings, with the defaults filled in.
func (s *Stream) Config() Config { return s.intake.config }

// Tracks is the number of people in view or just lost.
func (s *Stream) Tracks() int { return len(s.intake.slots) - len(s.intake.free) }

// Scorer returns the one that answers now.
func (s *Stream) Scorer() *Scorer { return s.lane.scorer }

// Calibration returns the one that judges now. It may be used from any goroutine.
func (s *Stream) Calibration() *calibration.Camera { return s.lane.calibration }

// ChangeScorer starts to run next beside the present scorer, on the same tracks. It takes over once its
// windows are full and it is no less calibrated. Asking again for the same change costs nothing.
func (s *Stream) ChangeScorer(next *Scorer) {
	switch {
	case next == s.lane.scorer:
		s.next = nil
	case s.next != nil && next == s.next.scorer:
	case next.id == s.lane.scorer.id && (next.calibrations.Cameras[s.intake.config.Camera] == nil || !s.lane.calibration.Status().WarmingUp):
		// The same network, and no calibration that would end a warm-up: all that the stream holds stays good.
		s.lane.scorer, s.next = next, nil
		next.calibrations.Adopt(s.lane.calibration)
	default:
		s.next, s.nextSince = next.newLane(&s.intake.config, nil), s.intake.now
	}
}

func (s *Stream) nextIsReady() bool {
	next := s.next.scorer
	filled := s.intake.now-s.nextSince > seconds(float64(next.span+1)/next.model.FPS)
	calibrated := s.intake.config.Plain || !s.next.calibration.Status().WarmingUp || s.lane.calibration.Status().WarmingUp
	return filled && calibrated
}
