package monitor

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// recentScores is how many reports' highest scores a status holds.
const recentScores = 24

// activity is what a camera's status tells of its frames.
type activity struct {
	// lastFrame is when the latest frame arrived, and lastScored when the latest that was not refused did.
	lastFrame, lastScored time.Time
	// reportedOpen says that the latest status had an open event.
	reportedOpen bool
	// resumed is set from a reconnection until the next frame.
	resumed          bool
	warmingUp, noisy bool
	problems         []*pb.InputProblem
	// clockSkew counts only if the frames are timed.
	clockSkew time.Duration
	timed     bool

	// frames and highest cover the period since the frame that arrived at periodStart.
	periodStart time.Time
	frames      int
	highest     float32
	// These tell of the periods that are over.
	framesPerSecond float64
	recent          []float32
}

// arrived counts a frame, and reports whether it ends a silence.
func (a *activity) arrived(now time.Time) (news bool) {
	news = a.resumed || now.Sub(a.lastFrame) > store.Silence
	a.resumed = false
	if a.periodStart.IsZero() {
		a.periodStart = now
	} else {
		a.frames++
	}
	a.lastFrame = now
	return news
}

// scored counts a frame that was not refused, and reports whether the status has changed notably.
func (a *activity) scored(result *pipeline.Result, captured, now time.Time) (news bool) {
	news = a.arrived(now) || a.warmingUp != result.WarmingUp
	a.lastScored = now
	a.warmingUp = result.WarmingUp
	a.highest = max(a.highest, result.Score)
	a.timed = !captured.IsZero()
	a.clockSkew = 0
	if a.timed {
		a.clockSkew = captured.Sub(now)
	}
	return news
}

// endPeriod sums up the frames since its last call, and reports whether there were any.
func (a *activity) endPeriod() bool {
	if a.frames == 0 {
		return false
	}
	a.framesPerSecond = float64(a.frames) / max(a.lastFrame.Sub(a.periodStart), time.Millisecond).Seconds()
	if len(a.recent) == recentScores {
		a.recent = slices.Delete(a.recent, 0, 1)
	}
	a.recent = append(a.recent, a.highest)
	a.periodStart = a.lastFrame
	a.frames = 0
	a.highest = 0
	return true
}

// Refused notes a frame that was not scored. The camera still counts as streaming, so that its problem is seen.
func (c *Camera) Refused(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.activity.arrived(now) {
		c.reportSoon()
	}
}

// SetProblems replaces what the camera's status says is wrong with its input. The messages must not change.
func (c *Camera) SetProblems(problems []*pb.InputProblem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity.problems = problems
	c.reportSoon()
}

func (c *Camera) reportSoon() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// report stores the status of a camera that is sending frames. It takes the lock.
func (c *Camera) report(periodic bool) {
	c.mu.Lock()
	due := true
	if periodic {
		due = c.activity.endPeriod() || len(c.open) > 0
		c.flushRecording()
	}
	c.mu.Unlock()
	if due {
		c.putStatus(true)
	}
}

// reportStopped stores the last status of a stream. It takes the lock.
func (c *Camera) reportStopped() {
	c.mu.Lock()
	c.activity.endPeriod()
	c.mu.Unlock()
	c.putStatus(false)
}

func (c *Camera) putStatus(streaming bool) {
	if status := c.status(streaming); status != nil {
		// The store's health reports a failure, and the next report makes up for it.
		_ = c.monitor.store.PutStatus(c.monitor.running, c.config.Camera, status)
	}
}

// status takes the lock. It returns nil for a camera that is silent, which may well stream to another replica by now,
// unless there is an open event to tell of, or the end of one: many pipelines send nothing while they see nobody.
func (c *Camera) status(streaming bool) *pb.CameraStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, activity := time.Now(), &c.activity
	if now.Sub(activity.lastFrame) > store.Silence && len(c.open) == 0 && !activity.reportedOpen {
		return nil
	}
	activity.reportedOpen = len(c.open) > 0
	calibrated, level, rules := c.calibration.Status(), c.detector.Status(), c.detector.Rules()
	status := &pb.CameraStatus{
		Streaming: streaming, ReportTime: timestamppb.New(now), Replica: c.monitor.replica,
		LastFrameTime: timestamppb.New(activity.lastFrame), FramesPerSecond: activity.framesPerSecond,
		Width: int32(c.config.Resolution.Width), Height: int32(c.config.Resolution.Height),
		Problems: activity.problems, RecentScores: slices.Clone(activity.recent),

		Model: calibrated.Model, WarmingUp: calibrated.WarmingUp, WarmUpProgress: calibrated.Progress,
		ObservedSeconds: calibrated.Observed.Seconds(), Drift: calibrated.Drift,

		FalseAlarmsPerHour: level.PerHour, SupportedFalseAlarmsPerHour: level.SupportedPerHour,
		WatchedHours: level.WatchedHours, Noisy: level.Noisy, Armed: rules.Armed(now),
	}
	if !math.IsInf(float64(level.Level), 1) {
		status.AlarmLevel = new(level.Level)
	}
	if activity.timed {
		status.ClockSkewSeconds = new(activity.clockSkew.Seconds())
	}
	for _, e := range c.detector.Open() {
		if state, published := c.open[e.ID]; published {
			status.OpenEvents = append(status.OpenEvents, c.message(&e, state.raised))
		}
	}
	if len(status.OpenEvents) > 0 {
		status.OpenEvent = status.OpenEvents[0].GetId()
	}
	return status
}
