package load

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Report is what a run measured. Rates and latencies leave out the time to settle.
type Report struct {
	Cameras     int     `json:"cameras"`
	People      int     `json:"people"` // in a frame
	Connections int     `json:"connections"`
	Seconds     float64 `json:"seconds"`
	Frames      int64   `json:"frames"` // answered in those seconds

	FramesPerSecond       float64 `json:"frames_per_second"`
	ScoredPeoplePerSecond float64 `json:"scored_people_per_second"`
	// RealTimeCameras is how many cameras send FramesPerSecond at the footage's own frame rate.
	RealTimeCameras float64 `json:"real_time_cameras"`
	Latency         Latency `json:"latency_ms"`

	// LongestGapSeconds is the longest that any camera went from one score to its next.
	LongestGapSeconds float64 `json:"longest_gap_seconds"`
	Refused           int64   `json:"refused"` // frames, over the whole run
	LastRefusal       string  `json:"last_refusal,omitempty"`
	Reconnects        int     `json:"reconnects"`
}

// Latency is the milliseconds from when a frame was due until its reply.
type Latency struct {
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p99_9"`
	Max  float64 `json:"max"`
}

func (r Report) String() string {
	refused := "0"
	if r.Refused > 0 {
		refused = fmt.Sprintf("%d, the last for %s", r.Refused, r.LastRefusal)
	}
	return fmt.Sprintf(`Measured for %.1f s:
  cameras          %d, each with a crowd of %d
  connections      %d
  frames answered  %.0f a second, as much as %.0f cameras send in real time
  people scored    %.0f a second
  latency          median %.2f ms, 99%% within %.2f ms, 99.9%% within %.2f ms, longest %.2f ms
  longest gap      %.2f s between two scores of one camera
  refused frames   %s
  reconnections    %d`,
		r.Seconds, r.Cameras, r.People, r.Connections, r.FramesPerSecond, r.RealTimeCameras, r.ScoredPeoplePerSecond,
		r.Latency.P50, r.Latency.P99, r.Latency.P999, r.Latency.Max, r.LongestGapSeconds, refused, r.Reconnects)
}

// tally counts all cameras' replies.
type tally struct {
	mu           sync.Mutex
	from, until  time.Time // until is zero while the run goes on
	microseconds *hdrhistogram.Histogram
	scored       int64
	refused      int64
	lastRefusal  string
	longestGap   time.Duration
}

const longestLatency = time.Hour

func newTally(from time.Time) *tally {
	return &tally{from: from, microseconds: hdrhistogram.New(1, longestLatency.Microseconds(), 3)}
}

func (t *tally) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.until = time.Now()
}

func (t *tally) count(c *camera, reply *skelwatchv1.StreamResponse, due time.Time) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if reply.Refusal != nil {
		t.refused++
		t.lastRefusal = reply.Refusal.Field + ": " + reply.Refusal.Message
		return
	}
	if reply.Score != nil {
		if !c.lastScored.IsZero() {
			t.longestGap = max(t.longestGap, now.Sub(c.lastScored))
		}
		c.lastScored = now
	}
	if now.Before(t.from) || !t.until.IsZero() {
		return
	}
	_ = t.microseconds.RecordValue(min(now.Sub(due), longestLatency).Microseconds()) // it is within range
	for _, detection := range reply.Detections {
		if detection.Score != nil {
			t.scored++
		}
	}
}

func (t *tally) report(config Config, footage *Footage, players []player) (Report, error) {
	frames, seconds := t.microseconds.TotalCount(), t.until.Sub(t.from).Seconds()
	if frames == 0 && t.refused > 0 {
		return Report{}, fmt.Errorf("the server refused the frames: %s", t.lastRefusal)
	}
	if frames == 0 {
		return Report{}, errors.New("no reply came between the time to settle and the end")
	}
	milliseconds := func(percentile float64) float64 {
		return float64(t.microseconds.ValueAtPercentile(percentile)) / 1000
	}
	report := Report{
		Cameras: config.Cameras, People: len(footage.frames[0]), Connections: config.Connections,
		Seconds: seconds, Frames: frames,
		FramesPerSecond:       float64(frames) / seconds,
		ScoredPeoplePerSecond: float64(t.scored) / seconds,
		RealTimeCameras:       float64(frames) / seconds / footage.fps,
		Latency:               Latency{milliseconds(50), milliseconds(99), milliseconds(99.9), milliseconds(100)},
		LongestGapSeconds:     t.longestGap.Seconds(),
		Refused:               t.refused,
		LastRefusal:           t.lastRefusal,
	}
	for _, p := range players {
		report.Reconnects += p.reconnects()
	}
	return report, nil
}
