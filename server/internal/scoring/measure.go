package scoring

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
)

// gauges is what a channel remembers from frame to frame for its metrics.
type gauges struct {
	tracks             int
	captured, received time.Time // of the last frame that had a time
	lag                time.Duration
	driftRead          time.Time
}

// measure records a scored frame, which was read at the given time.
func (ch *channel) measure(result *pipeline.Result, received time.Time) {
	m, g := ch.metrics, &ch.gauges
	scored := 0
	for i := range result.People {
		if result.People[i].Scored {
			scored++
		}
	}
	m.Frames.Inc()
	m.Detections.Add(float64(len(result.People)))
	m.ScoredDetections.Add(float64(scored))
	if result.Scored {
		m.FrameScore.Observe(float64(result.Score))
	}
	if tracks := ch.camera.stream.Tracks(); tracks != g.tracks {
		m.Tracks.Add(float64(tracks - g.tracks))
		g.tracks = tracks
	}
	m.FrameSeconds.Observe(time.Since(received).Seconds())
	if ch.series == nil {
		return
	}

	ch.series.Detections.Add(float64(len(result.People)))
	ch.series.ScoredDetections.Add(float64(scored))
	ch.series.LastFrame.Set(float64(received.UnixMilli()) / 1000)
	ch.series.Lag.Set(g.updateLag(ch.frame.Time, received).Seconds())
	ch.series.WarmingUp.Set(metrics.Bool(result.WarmingUp))
	if received.Sub(g.driftRead) >= time.Second {
		g.driftRead = received
		ch.series.Drift.Set(ch.camera.stream.Calibration().Status().Drift)
	}
}

// updateLag compares how far the two clocks have moved, so the camera's need not be set right.
// A thousandth is forgiven, for a clock that runs slow.
func (g *gauges) updateLag(captured, received time.Time) time.Duration {
	if captured.IsZero() {
		return g.lag
	}
	if !g.captured.IsZero() {
		passed := received.Sub(g.received)
		g.lag = max(0, g.lag+passed-passed/1000-captured.Sub(g.captured))
	}
	g.captured = captured
	g.received = received
	return g.lag
}
