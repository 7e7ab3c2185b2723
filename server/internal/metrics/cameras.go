package metrics

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
)

// Cameras hands out a capped number of per-camera series. They outlast the stream, so that an
// alert can tell that a camera has gone quiet, until a connected camera needs the room.
type Cameras struct {
	connected, lastFrame, lag, warmingUp, drift *prometheus.GaugeVec
	noisy, clockSkew, openEvents, problems      *prometheus.GaugeVec
	detections, scored, events                  *prometheus.CounterVec
	unlabeled                                   prometheus.Gauge
	// overflow is what the cameras past the cap share. Only its events are reported, under an empty camera label.
	overflow *Camera
	limit    int

	mu      sync.Mutex
	labeled map[string]*Camera
	absent  []string // labeled cameras without a stream, the longest gone first
}

// Camera is one camera's series.
type Camera struct {
	LastFrame, Lag, WarmingUp, Drift prometheus.Gauge
	Noisy, ClockSkew, OpenEvents     prometheus.Gauge
	Detections, ScoredDetections     prometheus.Counter

	all *Cameras
	id  string
}

func newCameras(f factory, limit int) *Cameras {
	gauges := func(name, help string) *prometheus.GaugeVec { return f.gauges("camera_"+name, help, "camera") }
	counters := func(name, help string) *prometheus.CounterVec { return f.counters("camera_"+name, help, "camera") }
	c := &Cameras{
		connected:  gauges("connected", "1 while the camera has a stream on this server."),
		lastFrame:  gauges("last_frame_timestamp_seconds", "When the camera last had a frame scored, or else connected."),
		lag:        gauges("lag_seconds", "How far scoring has fallen behind the times on the camera's frames."),
		warmingUp:  gauges("warming_up", "1 while the camera's calibration is warming up."),
		drift:      gauges("drift", "How far recent movement is from the camera's calibration, 0 to 1."),
		noisy:      gauges("noisy", "1 while the camera raises more false alarms than were asked for."),
		clockSkew:  gauges("clock_skew_seconds", "How far the times on the camera's frames are ahead of the server's."),
		openEvents: gauges("open_events", "The camera's events that are going on."),
		problems: f.gauges("camera_input_problem", "1 while something is wrong with what the camera sends.",
			"camera", "code", "severity"),
		detections: counters("detections_total", "The camera's detections."),
		scored:     counters("scored_detections_total", "The camera's detections that got a score."),
		events: f.counters("events_total", "Events started. The camera is empty past the cap on camera labels.",
			"camera", "kind"),
		unlabeled: f.gauge("unlabeled_cameras", "Connected cameras past the cap on camera labels."),
		limit:     limit,
		labeled:   map[string]*Camera{},
	}
	gauge := prometheus.NewGauge(prometheus.GaugeOpts{Name: "unreported"})
	counter := prometheus.NewCounter(prometheus.CounterOpts{Name: "unreported"})
	c.overflow = &Camera{
		LastFrame: gauge, Lag: gauge, WarmingUp: gauge, Drift: gauge, Noisy: gauge, ClockSkew: gauge, OpenEvents: gauge,
		Detections: counter, ScoredDetections: counter, all: c,
	}
	c.startEventCounters("")
	return c
}

// startEventCounters reports each kind at 0, because a counter that first appears at 1 shows no increase.
func (c *Cameras) startEventCounters(id string) {
	for _, kind := range event.Kinds() {
		c.events.WithLabelValues(id, string(kind))
	}
}

// Connect returns the series of a camera that has no other stream. Disconnect must follow.
func (c *Cameras) Connect(id string) *Camera {
	c.mu.Lock()
	defer c.mu.Unlock()
	camera := c.labeled[id]
	if camera == nil {
		if len(c.labeled) == c.limit {
			if len(c.absent) == 0 {
				c.unlabeled.Inc()
				return c.overflow
			}
			c.drop(c.absent[0])
		}
		camera = c.add(id)
	}
	c.markPresent(id)
	c.connected.WithLabelValues(id).Set(1)
	return camera
}

func (c *Cameras) add(id string) *Camera {
	camera := &Camera{
		LastFrame:        c.lastFrame.WithLabelValues(id),
		Lag:              c.lag.WithLabelValues(id),
		WarmingUp:        c.warmingUp.WithLabelValues(id),
		Drift:            c.drift.WithLabelValues(id),
		Noisy:            c.noisy.WithLabelValues(id),
		ClockSkew:        c.clockSkew.WithLabelValues(id),
		OpenEvents:       c.openEvents.WithLabelValues(id),
		Detections:       c.detections.WithLabelValues(id),
		ScoredDetections: c.scored.WithLabelValues(id),
		all:              c,
		id:               id,
	}
	camera.LastFrame.SetToCurrentTime()
	c.startEventCounters(id)
	c.labeled[id] = camera
	return camera
}

// Disconnect notes that a camera's stream has ended.
func (c *Cameras) Disconnect(camera *Camera) {
	if camera == c.overflow {
		c.unlabeled.Dec()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connected.WithLabelValues(camera.id).Set(0)
	// The camera may be well on another replica, and must not keep alerts firing here.
	for _, gauge := range []prometheus.Gauge{
		camera.Lag, camera.WarmingUp, camera.Drift, camera.Noisy, camera.ClockSkew, camera.OpenEvents,
	} {
		gauge.Set(0)
	}
	camera.SetProblems(nil)
	c.absent = append(c.absent, camera.id)
}

// Forget removes the series of a camera, unless it is connected.
func (c *Cameras) Forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.absent, id) {
		c.drop(id)
	}
}

func (c *Cameras) drop(id string) {
	c.markPresent(id)
	delete(c.labeled, id)
	for _, vec := range []interface{ DeletePartialMatch(prometheus.Labels) int }{
		c.connected, c.lastFrame, c.lag, c.warmingUp, c.drift, c.noisy, c.clockSkew, c.openEvents,
		c.detections, c.scored, c.events,
	} {
		vec.DeletePartialMatch(prometheus.Labels{"camera": id})
	}
}

func (c *Cameras) markPresent(id string) {
	if i := slices.Index(c.absent, id); i >= 0 {
		c.absent = slices.Delete(c.absent, i, i+1)
	}
}

// CountEvent counts an event that has started.
func (c *Camera) CountEvent(kind event.Kind) { c.all.events.WithLabelValues(c.id, string(kind)).Inc() }

// SetProblems replaces the camera's input problems.
func (c *Camera) SetProblems(problems []*skelwatchv1.InputProblem) {
	if c == c.all.overflow {
		return
	}
	c.all.problems.DeletePartialMatch(prometheus.Labels{"camera": c.id})
	for _, problem := range problems {
		c.all.problems.WithLabelValues(c.id, problem.GetCode(), problem.GetSeverity()).Set(1)
	}
}

// Bool is a condition as a gauge's value.
func Bool(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
