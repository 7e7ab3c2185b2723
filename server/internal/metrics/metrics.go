// Package metrics defines what the server reports to Prometheus about scoring and cameras.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/memory"
)

// Reason is why a frame, stream or call was refused: a pose.Reason, or one of these.
type Reason = pose.Reason

// The refusals that are not about a frame's content.
const (
	BadRequest       Reason = "bad_request"
	BatchTooLarge    Reason = "batch_too_large"
	CameraInUse      Reason = "camera_in_use"
	Idle             Reason = "idle"
	MessageTooLarge  Reason = "message_too_large"
	NotResumable     Reason = "not_resumable"
	OutOfMemory      Reason = "out_of_memory"
	TooManyBatches   Reason = "too_many_batches"
	TooManyStreams   Reason = "too_many_streams"
	Unauthenticated  Reason = "unauthenticated"
	PermissionDenied Reason = "permission_denied"
)

var reasons = []Reason{
	pose.ReasonJointCount, pose.ReasonNonFinite, pose.ReasonOutOfRange, pose.ReasonOutOfOrder,
	pose.ReasonDuplicateTrack, pose.ReasonTooManyDetections, pose.ReasonTooManyTracks,
	BadRequest, BatchTooLarge, CameraInUse, Idle, MessageTooLarge, NotResumable, OutOfMemory,
	TooManyBatches, TooManyStreams, Unauthenticated, PermissionDenied,
}

var (
	secondsBuckets = []float64{25e-6, 1e-4, 25e-5, 5e-4, 1e-3, 25e-4, 5e-3, 0.01, 0.025, 0.1, 0.25, 1, 5}
	scoreBuckets   = []float64{0.01, 0.03, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 12}
	windowBuckets  = prometheus.ExponentialBuckets(1, 2, 10)
)

// Metrics is one server's set. It is safe for concurrent use.
type Metrics struct {
	Frames, Detections, ScoredDetections, Windows prometheus.Counter
	Streams, Tracks                               prometheus.Gauge
	BatchWindows, FrameScore                      prometheus.Histogram
	QueueSeconds, ComputeSeconds, FrameSeconds    prometheus.Histogram
	Requests, Reloads                             *prometheus.CounterVec
	RequestSeconds                                *prometheus.HistogramVec
	ModelInfo, ReloadFailed                       *prometheus.GaugeVec
	Cameras                                       *Cameras

	rejections *prometheus.CounterVec
}

// New registers the metrics. At most cameraLabels cameras get series of their own.
func New(registry prometheus.Registerer, cameraLabels int, budget *memory.Budget) *Metrics {
	f := factory{promauto.With(prometheus.WrapRegistererWithPrefix("skelwatch_", registry))}
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: "memory_budget_bytes", Help: "The memory that the server stays within."},
		func() float64 { return float64(budget.Limit()) })
	f.NewGaugeFunc(prometheus.GaugeOpts{Name: "memory_reserved_bytes", Help: "Memory reserved for cameras and calls."},
		func() float64 { return float64(budget.Reserved()) })
	m := &Metrics{
		Frames:           f.counter("frames_total", "Frames scored on streams."),
		Detections:       f.counter("detections_total", "Detections in those frames."),
		ScoredDetections: f.counter("scored_detections_total", "Detections in those frames that got a score."),
		Windows:          f.counter("windows_total", "Windows that the model ran for streams."),
		Streams:          f.gauge("streams", "Open streams and channels."),
		Tracks:           f.gauge("tracks", "Tracks on open streams."),
		BatchWindows:     f.histogram("batch_windows", "Windows in one run of the model, over all cameras.", windowBuckets),
		FrameScore:       f.histogram("frame_score", "Scores of frames on streams.", scoreBuckets),
		QueueSeconds:     f.histogram("queue_seconds", "How long a batch waited for the model.", secondsBuckets),
		ComputeSeconds:   f.histogram("compute_seconds", "How long the model took for a batch.", secondsBuckets),
		FrameSeconds:     f.histogram("frame_seconds", "Time from reading a frame to having its reply.", secondsBuckets),
		Requests:         f.counters("requests_total", "Calls finished, over gRPC and HTTP.", "method", "code"),
		RequestSeconds: f.NewHistogramVec(prometheus.HistogramOpts{
			Name: "request_seconds", Help: "Duration of the calls that are not streams.", Buckets: secondsBuckets,
		}, []string{"method"}),
		Reloads:      f.counters("reloads_total", "Reloads of the model, certificates and tokens.", "what", "outcome"),
		ReloadFailed: f.gauges("reload_failed", "1 when the last reload failed, so the previous version is in use.", "what"),
		ModelInfo:    f.gauges("model_info", "The model, kernel and server version in use.", "model", "kernel", "version"),
		rejections:   f.counters("rejections_total", "Frames, streams and calls refused.", "reason"),
		Cameras:      newCameras(f, cameraLabels),
	}
	// A counter that first appears at 1 shows no increase.
	for _, reason := range reasons {
		m.rejections.WithLabelValues(string(reason))
	}
	return m
}

// Reject counts a refusal.
func (m *Metrics) Reject(reason Reason) { m.rejections.WithLabelValues(string(reason)).Inc() }

// factory makes and registers metrics that have only a name, a help text and labels.
type factory struct{ promauto.Factory }

func (f factory) counter(name, help string) prometheus.Counter {
	return f.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

func (f factory) counters(name, help string, labels ...string) *prometheus.CounterVec {
	return f.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (f factory) gauge(name, help string) prometheus.Gauge {
	return f.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}

func (f factory) gauges(name, help string, labels ...string) *prometheus.GaugeVec {
	return f.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

func (f factory) histogram(name, help string, buckets []float64) prometheus.Histogram {
	return f.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
}
