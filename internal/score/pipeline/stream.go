package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

// Stream scores one camera's frames as they come. One goroutine at a time may use it.
// Once warm, it does not allocate.
type Stream struct {
	config Config
	intake *intake.Intake
	// frame is the prepared one, with a copy of its detections.
	frame   intake.Frame
	current *liveCamera
	// next runs beside current, since nextSince, until it can take over.
	next      *liveCamera
	nextSince time.Duration
}

// NewStream starts a stream. It learns into config.Calibration, if that is for this model.
func (s *Scorer) NewStream(config Config) (*Stream, error) {
	config, err := config.withDefaults(s.model.FPS)
	if err != nil {
		return nil, err
	}
	stream := &Stream{config: config, intake: config.newIntake()}
	stream.current = s.newLiveCamera(stream, config.Calibration)
	return stream, nil
}

// Score is Prepare, Run and Result in one.
func (s *Stream) Score(frame *pose.Frame) (*Result, error) {
	if err := s.Prepare(frame); err != nil {
		return nil, err
	}
	Run(s)
	return s.Result(), nil
}

// Prepare checks and tracks a frame, and does not keep it. An error refuses the frame and leaves the stream as it was.
func (s *Stream) Prepare(frame *pose.Frame) error {
	if s.current.waiting {
		Run(s) // The tracks need every frame, even if nobody wanted the last result.
	}
	prefetch.Slice(s.frame.Detections)
	s.current.prefetchSlots()
	admitted, err := s.intake.Admit(frame)
	if err != nil {
		return err
	}
	detections := append(s.frame.Detections[:0], admitted.Detections...)
	s.frame = *admitted
	s.frame.Detections = detections

	if s.next != nil && s.nextIsReady() {
		s.next.calibration.Freeze(s.current.calibration.Status().Frozen)
		s.current = s.next
		s.next = nil
	}
	s.current.waiting = true
	s.current.prefetchTracks()
	if s.next != nil {
		s.next.waiting = true
	}
	return nil
}

func (s *Stream) cameras() [2]*liveCamera { return [...]*liveCamera{s.current, s.next} }

// Run scores the prepared frame of each stream, with one run of the networks for each model among them.
// It returns the number of MPED-RNN's windows.
func Run(streams ...*Stream) (windows int) {
	for i, stream := range streams {
		for _, c := range stream.cameras() {
			if c != nil && c.waiting {
				windows += c.scorer.run(streams[i:])
			}
		}
	}
	return windows
}

// run scores the frames that wait for this scorer.
func (s *Scorer) run(streams []*Stream) (windows int) {
	w := s.borrowWorker()
	for _, stream := range streams {
		for _, c := range stream.cameras() {
			if c != nil && c.waiting && c.scorer == s {
				c.prefetchRows()
				c.measure(w)
				w.cameras = append(w.cameras, c)
			}
		}
	}
	windows = w.run()
	for _, c := range w.cameras {
		c.score()
	}
	clear(w.cameras) // An idle worker keeps no stream alive.
	w.cameras = w.cameras[:0]
	s.returnWorker(w)
	return windows
}

// Result returns the answer to the frame that was run. It is valid until the next Prepare.
func (s *Stream) Result() *Result { return &s.current.result }

// Config returns the stream's settings, with the defaults filled in.
func (s *Stream) Config() Config { return s.config }

// Tracks is the number of people in view or just lost.
func (s *Stream) Tracks() int { return s.intake.Tracks() }

// Scorer returns the one that answers now.
func (s *Stream) Scorer() *Scorer { return s.current.scorer }

// Calibration returns the one that serves now. It may be used from any goroutine.
func (s *Stream) Calibration() *calibration.Camera { return s.current.calibration }

// ChangeScorer starts to run next beside the present scorer, on the same tracks. It takes over once its
// windows are full and it is no less calibrated. Asking again for the same change costs nothing.
// One with the same MPED-RNN takes over at once, with its act network.
func (s *Stream) ChangeScorer(next *Scorer) {
	switch {
	case next == s.current.scorer:
		s.next = nil
	case s.next != nil && next == s.next.scorer:
	case next.id == s.current.scorer.id && !s.wouldEndWarmUp(next):
		s.current.adopt(next)
		s.next = nil
	default:
		s.next = next.newLiveCamera(s, nil)
		s.nextSince = s.intake.Now()
	}
}

func (s *Stream) wouldEndWarmUp(next *Scorer) bool {
	return s.current.calibration.WarmingUp() && next.calibrations.Cameras[s.config.Camera] != nil
}

func (s *Stream) nextIsReady() bool {
	m := s.next.scorer.model
	filled := s.intake.Now()-s.nextSince > seconds(float64(m.Span()+1)/m.FPS)
	calibrated := !s.next.measurer.method.warmingUp() || s.current.measurer.method.warmingUp()
	return filled && calibrated
}
