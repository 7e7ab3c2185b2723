// Package metrics defines what the server reports to Prometheus about scoring.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skelwatch/skelwatch/pose"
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
	TooManyBatches   Reason = "too_many_batches"
	TooManyStreams   Reason = "too_many_streams"
	Unauthenticated  Reason = "unauthenticated"
	PermissionDenied Reason = "permission_denied"
)

var reasons = []Reason{
	pose.ReasonJointCount, pose.ReasonNonFinite, pose.ReasonOutOfRange, pose.ReasonOutOfOrder, pose.ReasonDuplicateTrack,
	pose.ReasonTooManyDetections, pose.ReasonTooManyTracks,
	BadRequest, BatchTooLarge, CameraInUse, Idle, MessageTooLarge, NotResumable, TooManyBatches, TooManyStreams, Unauthenticated, PermissionDenied,
}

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
func New(registry prometheus.Registerer, cameraLabels int) *Metrics {
	with := promauto.With(prometheus.WrapRegistererWithPrefix("skelwatch_", registry))
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	seconds := []float64{25e-6, 1e-4, 25e-5, 5e-4, 1e-3, 25e-4, 5e-3, 0.01, 0.025, 0.1, 0.25, 1, 5}
	m := &Metrics{
		Frames:           counter("frames_total", "Frames scored on streams."),
		Detections:       counter("detections_total", "Detections in those frames."),
		ScoredDetections: counter("scored_detections_total", "Detections in those frames that got a score."),
		Windows:          counter("windows_total", "Windows that the model ran for streams."),
		Streams:          with.NewGauge(prometheus.GaugeOpts{Name: "streams", Help: "Open streams."}),
		Tracks:           with.NewGauge(prometheus.GaugeOpts{Name: "tracks", Help: "Tracks on open streams."}),
		BatchWindows:     histogram("batch_windows", "Windows in one run of the model, over all cameras.", prometheus.ExponentialBuckets(1, 2, 10)),
		FrameScore:       histogram("frame_score", "Scores of frames on streams.", []float64{0.01, 0.03, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 12}),
		QueueSeconds:     histogram("queue_seconds", "How long the first frame of a batch waited for the model.", seconds),
		ComputeSeconds:   histogram("compute_seconds", "How long the model took for a batch.", seconds),
		FrameSeconds:     histogram("frame_seconds", "Time from reading a frame to having its reply.", seconds),
		Requests:         with.NewCounterVec(prometheus.CounterOpts{Name: "requests_total", Help: "Calls finished, over gRPC and HTTP."}, []string{"method", "code"}),
		RequestSeconds:   with.NewHistogramVec(prometheus.HistogramOpts{Name: "request_seconds", Help: "Duration of the calls that are not streams.", Buckets: seconds}, []string{"method"}),
		Reloads:          with.NewCounterVec(prometheus.CounterOpts{Name: "reloads_total", Help: "Reloads of the model, the certificates and the tokens."}, []string{"what", "outcome"}),
		ReloadFailed:     with.NewGaugeVec(prometheus.GaugeOpts{Name: "reload_failed", Help: "1 when the last reload failed, so that the previous version is in use."}, []string{"what"}),
		ModelInfo:        with.NewGaugeVec(prometheus.GaugeOpts{Name: "model_info", Help: "The model, kernel and server version in use."}, []string{"model", "kernel", "version"}),
		rejections:       with.NewCounterVec(prometheus.CounterOpts{Name: "rejections_total", Help: "Frames, streams and calls refused."}, []string{"reason"}),
		Cameras:          newCameras(with, cameraLabels),
	}
	// A counter that first appears at 1 shows no increase.
	for _, reason := range reasons {
		m.rejections.WithLabelValues(string(reason))
	}
	return m
}

// Reject counts a refusal.
func (m *Metrics) Reject(reason Reason) { m.rejections.WithLabelValues(string(reason)).Inc() }
