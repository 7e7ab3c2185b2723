package monitor

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	// saveInterval bounds the learning that a crash loses.
	saveInterval = time.Minute
	recentScores = 24
)

// takeCare does a camera's dealings with the store while it is attached: it loads, and then reports and saves.
// It writes only while frames arrive, so a stream that hangs on here does not overwrite its successor on another replica.
func (c *Camera) takeCare(attached context.Context, loaded chan<- struct{}) {
	m := c.monitor
	if err := persist(attached, c.load); store.IsPermanent(err) {
		m.log.Error("the camera's stored state cannot be read, so it is neither used nor replaced", "camera", c.config.Camera, "error", err)
	}
	before := c.calibrationStatus()
	close(loaded)
	// The store's health reports a failure of these requests and the ones below.
	_ = m.store.EndAbandonedEvent(attached, c.config.Camera, c.isLatestEvent)

	var reportedAt time.Time
	// Cameras that connect together should not report or save together.
	timer := time.NewTimer(rand.N(store.ReportInterval))
	defer timer.Stop()
	nextSave := time.Now().Add(saveInterval/2 + rand.N(saveInterval/2))
	for {
		select {
		case <-attached.Done():
			if time.Since(c.lastFrameTime()) < store.Silence {
				_ = m.store.PutStatus(m.running, c.config.Camera, c.status(false))
			}
			c.save()
			return
		case <-c.wake:
		case <-timer.C:
			timer.Reset(store.ReportInterval)
			c.tidy()
		}
		if c.lastFrameTime().After(reportedAt) {
			reportedAt = time.Now()
			_ = m.store.PutStatus(m.running, c.config.Camera, c.status(true))
		}
		// After a crash, a camera that had become warm under a model must not warm up again.
		if now := c.calibrationStatus(); now.WarmingUp != before.WarmingUp || now.Model != before.Model {
			nextSave, before = time.Now(), now
		}
		if !time.Now().Before(nextSave) {
			c.save()
			nextSave = time.Now().Add(saveInterval)
		}
	}
}

func (c *Camera) lastFrameTime() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastFrame
}

func (c *Camera) calibrationStatus() calibration.Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calibration.Status()
}

// tidy finishes what would otherwise wait for a frame that may not come.
func (c *Camera) tidy() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.lastFrame) > alarm.Pause {
		c.raise(c.detector.End(), false)
	}
	c.flushRecording()
}

func (c *Camera) status(streaming bool) *pb.CameraStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent, c.highest = append(c.recent[max(0, len(c.recent)+1-recentScores):], c.highest), 0
	calibrated, history, rules := c.calibration.Status(), c.detector.History(), c.detector.Rules()
	status := &pb.CameraStatus{
		Streaming: streaming, ReportTime: timestamppb.Now(), LastFrameTime: timestamppb.New(c.lastFrame), Replica: c.monitor.replica,
		Width: int32(c.config.Resolution.Width), Height: int32(c.config.Resolution.Height), Model: calibrated.Model,
		WarmingUp: calibrated.WarmingUp, WarmUpProgress: calibrated.Progress, ObservedSeconds: calibrated.Observed.Seconds(), Drift: calibrated.Drift,
		FalseAlarmsPerHour: rules.PerHour, SupportedFalseAlarmsPerHour: history.SupportedPerHour(), WatchedHours: history.Watched.Hours(),
		Armed: rules.Armed(time.Now()), RecentScores: slices.Clone(c.recent),
	}
	if level := c.detector.Level(); !math.IsInf(float64(level), 1) {
		status.AlarmLevel = &level
	}
	if c.detector.Open() != nil {
		status.OpenEvent = c.eventID
	}
	return status
}
