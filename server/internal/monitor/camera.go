package monitor

import (
	"slices"
	"sync"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
)

// Camera is one live camera. Its exported methods are for one goroutine at a time, the stream's.
type Camera struct {
	monitor *Monitor
	config  pipeline.Config
	stream  *pipeline.Stream
	// attachment is the present one, or else the last.
	attachment *attachment
	// changed has the camera report its status now.
	changed chan struct{}
	ignored []bool

	// mu guards the rest, which the monitor's goroutines share. It is never held across a request to the store.
	// Unexported methods need it held, unless they take it.
	mu          sync.Mutex
	series      *metrics.Camera
	scorer      *pipeline.Scorer
	calibration *calibration.Camera
	settings    store.Settings
	activity    activity
	persistence persistence
	fallen      fallenState

	detector *event.Detector
	// now is the server's time for what the detector is doing.
	now           time.Time
	open          map[string]openEvent // by id
	announcements *announcements

	recorder clip.Recorder
	videoID  string
}

// Attach starts to monitor a new live stream. Its stored calibration, alarm level and settings come moments later.
func (m *Monitor) Attach(stream *pipeline.Stream, series *metrics.Camera) *Camera {
	c := &Camera{
		monitor:       m,
		config:        stream.Config(),
		stream:        stream,
		changed:       make(chan struct{}, 1),
		scorer:        stream.Scorer(),
		calibration:   stream.Calibration(),
		open:          map[string]openEvent{},
		announcements: new(announcements),
	}
	c.detector = event.NewDetector(event.Config{
		Camera:     c.config.Camera,
		Resolution: c.config.Resolution,
		FPS:        c.config.FPS,
		NewID:      func() string { return store.NewID(c.now) },
	}, c.rules(), event.History{})
	c.attach(series)
	return c
}

// Resume attaches a detached camera again. Unless the sender is the same,
// it gets none of the earlier sender's events or skeletons.
func (c *Camera) Resume(series *metrics.Camera, sameSender bool) {
	c.mu.Lock()
	c.activity.problems = nil
	c.activity.resumed = true
	if !sameSender {
		c.announcements = new(announcements)
		fallen := c.detector.Fallen()
		c.detector.Discard()
		c.detector.WatchFallen(fallen, time.Now())
	}
	c.mu.Unlock()
	c.attach(series)
}

// Detach ends the camera's open events, and begins to save its state.
func (c *Camera) Detach() {
	m, key := c.monitor, store.Key(c.config.Camera)
	m.mu.Lock()
	if m.attached[key] == c {
		delete(m.attached, key)
	}
	m.mu.Unlock()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = time.Now()
	c.detector.End()
	c.publish(c.detector.Changes())
	c.flushRecording()
	c.announcements.leaveTaken()
	c.attachment.end()
}

// Prefetch starts to bring what Observe needs into the processor's cache.
func (c *Camera) Prefetch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.detector.Prefetch()
}

// Observe takes each scored frame, before the stream prepares the next. captured is the time that the frame came with.
// It returns the events that the store has confirmed since the last call: an event is announced only once a crash
// cannot lose it. Their clips are valid until the next call.
func (c *Camera) Observe(result *pipeline.Result, captured, now time.Time) []*pb.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stream.Scorer() != c.scorer || c.stream.Calibration() != c.calibration {
		c.changeModel()
	}
	c.now = now
	if c.activity.scored(result, captured, now) {
		c.reportSoon()
	}
	frame := result.Admitted
	c.publish(c.detector.Step(frame, result, now))
	c.record(frame, result)
	c.ignored = c.ignored[:0]
	if len(c.settings.GetIgnoreZones()) > 0 || slices.ContainsFunc(c.settings.GetZones(), (*pb.Zone).GetIgnore) {
		for i := range frame.Detections {
			c.ignored = append(c.ignored, c.detector.Ignores(&frame.Detections[i].Skeleton))
		}
	}
	return c.announcements.take()
}

// Ignored tells, for each detection of the frame observed last, whether it is in an ignored zone.
// It is nil when the camera has no such zone.
func (c *Camera) Ignored() []bool {
	if len(c.ignored) == 0 {
		return nil
	}
	return c.ignored
}

// HasOpenEvents may be called from any goroutine.
func (c *Camera) HasOpenEvents() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.open) > 0
}

// tick lets time pass for a camera that has fallen silent, and updates its gauges.
func (c *Camera) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.Sub(c.activity.lastScored) >= tickInterval {
		c.now = now
		c.detector.Tick(now)
		c.publish(c.detector.Changes())
	}
	noisy := c.detector.Status().Noisy
	if noisy != c.activity.noisy {
		c.activity.noisy = noisy
		c.reportSoon()
	}
	c.series.Noisy.Set(metrics.Bool(noisy))
	c.series.ClockSkew.Set(c.activity.clockSkew.Seconds())
}
