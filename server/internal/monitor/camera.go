package monitor

import (
	"context"
	"sync"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/event/footage"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/pose"
)

// How long a stream's start and end wait for a slow store. Frames never wait.
const (
	loadPatience   = 500 * time.Millisecond
	detachPatience = time.Second
)

// Camera is one live camera. Its methods are for one goroutine at a time, the stream's.
type Camera struct {
	monitor *Monitor
	config  pipeline.Config
	stream  *pipeline.Stream
	// leave and left stop the caretaker, and tell when it has stopped. wake has it report at once.
	leave      context.CancelFunc
	left, wake chan struct{}

	// mu guards the rest, which the caretaker and the monitor's workers share. Nobody holds it across a request to the store.
	mu          sync.Mutex
	scorer      *pipeline.Scorer
	calibration *calibration.Camera
	settings    store.Settings
	// loaded is set once the store has said what it knows of the camera. Saving before that could overwrite it.
	loaded    bool
	savedAt   time.Time
	lastFrame time.Time
	warmingUp bool
	highest   float32 // since the last report
	recent    []float32

	detector  *alarm.Detector
	tape      *footage.Tape
	eventID   string
	announced []*pb.Event

	recorder footage.Recorder
	videoID  string
}

// Attach gives a new live stream its camera's stored calibration, alarm level and settings.
// If the store is slow or down, the stream starts without them and takes them when they come.
func (m *Monitor) Attach(ctx context.Context, stream *pipeline.Stream) *Camera {
	config := stream.Config()
	c := &Camera{
		monitor: m, config: config, stream: stream, scorer: stream.Scorer(), calibration: stream.Calibration(),
		wake: make(chan struct{}, 1), tape: footage.NewTape(config.Resolution),
	}
	c.detector = alarm.NewDetector(config.Resolution, c.rules(), alarm.History{})
	c.Resume(ctx)
	return c
}

// Resume attaches a detached camera again, with its tracks.
func (c *Camera) Resume(ctx context.Context) {
	m := c.monitor
	m.mu.Lock()
	m.attached[store.Key(c.config.Camera)] = c
	m.mu.Unlock()

	attached, leave := context.WithCancel(m.running)
	previous, left, loaded := c.left, make(chan struct{}), make(chan struct{})
	c.leave, c.left = leave, left
	m.caretakers.Go(func() {
		defer close(left)
		if previous != nil {
			<-previous
		}
		c.takeCare(attached, loaded)
	})
	ctx, cancel := m.patience(ctx, loadPatience)
	defer cancel()
	select {
	case <-loaded:
	case <-ctx.Done():
		m.readsStall.Store(true)
	}
}

// Detach ends an open event and saves the camera's state. Events not yet announced wait for Resume.
func (c *Camera) Detach(ctx context.Context) {
	m, key := c.monitor, store.Key(c.config.Camera)
	m.mu.Lock()
	if m.attached[key] == c {
		delete(m.attached, key)
	}
	m.mu.Unlock()

	c.mu.Lock()
	c.raise(c.detector.End(), true)
	c.flushRecording()
	c.mu.Unlock()
	c.leave()

	ctx, cancel := m.patience(ctx, detachPatience)
	defer cancel()
	select {
	case <-c.left:
	case <-ctx.Done():
	}
}

// patience bounds a wait for the store. There is none for one that is failing and has let the last camera
// wait in vain. Failing alone is not enough: a full disk, or a cluster without a leader, still answers reads.
func (m *Monitor) patience(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if m.readsStall.Load() && m.Health() != nil {
		limit = 0
	}
	return context.WithTimeout(ctx, limit)
}

// Level is the score at which an event starts, or +Inf while there is none.
func (c *Camera) Level() float32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.detector.Level()
}

// Observe takes each frame with its result, before the stream prepares the next. It returns the events
// that the store has confirmed since the last call: an event is announced only once a crash cannot lose it.
func (c *Camera) Observe(frame *pose.Frame, result *pipeline.Result) []*pb.Event {
	now := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stream.Scorer() != c.scorer || c.stream.Calibration() != c.calibration {
		c.changeModel()
	}
	if c.lastFrame.IsZero() || c.warmingUp != result.WarmingUp {
		signal(c.wake)
	}
	c.lastFrame, c.warmingUp, c.highest = now, result.WarmingUp, max(c.highest, result.Score)

	c.tape.Add(frame, result)
	c.raise(c.detector.Observe(frame, result, now), false)
	if (c.monitor.options.Record || c.settings.GetRecord()) && c.recorder.Add(frame, result) {
		c.flushRecording()
	}
	events := c.announced
	c.announced = nil
	return events
}

// changeModel follows the stream to a reloaded model. The old model's peaks say little about its scores.
func (c *Camera) changeModel() {
	if c.stream.Scorer().ID() != c.scorer.ID() {
		c.detector.SetHistory(alarm.History{})
	}
	c.scorer, c.calibration = c.stream.Scorer(), c.stream.Calibration()
	c.calibration.Freeze(c.settings.GetFrozen())
	signal(c.wake)
}
