package metrics

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Cameras hands out a capped number of per-camera series. They outlast the stream, so that an
// alert can tell that a camera has gone quiet, until a connected camera needs the room.
type Cameras struct {
	connected, lastFrame, lag, warmingUp, drift *prometheus.GaugeVec
	detections, scored                          *prometheus.CounterVec
	unlabeled                                   prometheus.Gauge
	overflow                                    Camera // what the cameras past the cap write to; never reported
	limit                                       int

	mu      sync.Mutex
	labeled map[string]*Camera
	absent  []string // labeled cameras without a stream, the longest gone first
}

// Camera is one camera's series.
type Camera struct {
	LastFrame, Lag, WarmingUp, Drift prometheus.Gauge
	Detections, ScoredDetections     prometheus.Counter

	id string
}

func newCameras(with factory, limit int) *Cameras {
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: "camera_" + name, Help: help}, []string{"camera"})
	}
	counter := func(name, help string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: "camera_" + name, Help: help}, []string{"camera"})
	}
	noGauge, noCounter := prometheus.NewGauge(prometheus.GaugeOpts{Name: "none"}), prometheus.NewCounter(prometheus.CounterOpts{Name: "none"})
	return &Cameras{
		connected:  gauge("connected", "1 while the camera has a stream on this server."),
		lastFrame:  gauge("last_frame_timestamp_seconds", "When the camera last had a frame scored, or else connected."),
		lag:        gauge("lag_seconds", "How far scoring has fallen behind the times on the camera's frames."),
		warmingUp:  gauge("warming_up", "1 while the camera's calibration is warming up."),
		drift:      gauge("drift", "How far recent movement is from the camera's calibration, 0 to 1."),
		detections: counter("detections_total", "The camera's detections."),
		scored:     counter("scored_detections_total", "The camera's detections that got a score."),
		unlabeled:  with.NewGauge(prometheus.GaugeOpts{Name: "unlabeled_cameras", Help: "Connected cameras past the cap on camera labels."}),
		overflow:   Camera{noGauge, noGauge, noGauge, noGauge, noCounter, noCounter, ""},
		limit:      limit,
		labeled:    map[string]*Camera{},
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
				return &c.overflow
			}
			c.drop(c.absent[0])
		}
		camera = &Camera{
			c.lastFrame.WithLabelValues(id), c.lag.WithLabelValues(id), c.warmingUp.WithLabelValues(id), c.drift.WithLabelValues(id),
			c.detections.WithLabelValues(id), c.scored.WithLabelValues(id), id,
		}
		camera.LastFrame.SetToCurrentTime()
		c.labeled[id] = camera
	}
	c.unlist(id)
	c.connected.WithLabelValues(id).Set(1)
	return camera
}

// Disconnect notes that a camera's stream has ended.
func (c *Cameras) Disconnect(camera *Camera) {
	if camera == &c.overflow {
		c.unlabeled.Dec()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connected.WithLabelValues(camera.id).Set(0)
	// The camera may be well on another replica, and must not keep alerts firing here.
	camera.Lag.Set(0)
	camera.WarmingUp.Set(0)
	camera.Drift.Set(0)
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
	c.unlist(id)
	delete(c.labeled, id)
	for _, vec := range []*prometheus.MetricVec{
		c.connected.MetricVec, c.lastFrame.MetricVec, c.lag.MetricVec, c.warmingUp.MetricVec, c.drift.MetricVec, c.detections.MetricVec, c.scored.MetricVec,
	} {
		vec.DeleteLabelValues(id)
	}
}

func (c *Cameras) unlist(id string) {
	if i := slices.Index(c.absent, id); i >= 0 {
		c.absent = slices.Delete(c.absent, i, i+1)
	}
}
