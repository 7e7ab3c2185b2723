package web

import (
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

const (
	// watchTime is how long a camera counts as watched after a browser has asked for its frame.
	watchTime = 3 * time.Second
	// snapshotInterval keeps a stream that runs faster than real time from copying frames that nobody could see.
	snapshotInterval = 25 * time.Millisecond
)

// Feed shows one stream on the page. Observe and Close are for the stream's goroutine.
//
// A stream only ever overwrites what browsers may read, so no browser can hold it up.
type Feed struct {
	feeds      *feeds
	camera     string
	resolution pose.Resolution
	history    *history
	// pending is the highest score that the timeline does not have yet.
	pending float32

	// lastFrameAt and askedAt are in Unix milliseconds, and 0 for never.
	lastFrameAt, askedAt atomic.Int64
	closed               atomic.Bool
	latest               atomic.Pointer[snapshot]
}

// frameJSON is the answer of live/frame.
type frameJSON struct {
	// Streaming says that the camera has a stream open.
	Streaming bool `json:"streaming"`
	// StalledSeconds is set once a frame is overdue, to the time since the last one.
	StalledSeconds float64 `json:"stalledSeconds,omitempty"`
	// Frame is unset while the camera is stalled, and until the first frame after a browser has asked.
	Frame *snapshot `json:"frame,omitempty"`
}

// snapshot is a copy of one frame. It never changes.
type snapshot struct {
	Number  int64        `json:"number"`
	Width   int          `json:"width"`
	Height  int          `json:"height"`
	People  []personJSON `json:"people"`
	takenAt time.Time
}

type personJSON struct {
	Track  int64     `json:"track,string"`
	Joints []float32 `json:"joints"`
	Score  *float32  `json:"score,omitempty"`
	// Still marks a figure that never moves, and Ignored a person in an ignored zone.
	Still   bool `json:"still,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
	// Act is the likeliest act, if it is more likely than not.
	Act string `json:"act,omitempty"`
	// Explanation is set for the person with the highest score that counts.
	Explanation *explanationJSON `json:"explanation,omitempty"`
}

// explanationJSON has the API's form, as the page also gets explanations from events.
type explanationJSON pipeline.Explanation

func (e *explanationJSON) MarshalJSON() ([]byte, error) {
	return protojson.Marshal(reply.Explanation((*pipeline.Explanation)(e)))
}

// Observe takes the frame that the stream has just scored. Where ignored is true, the person of that index is in an
// ignored zone; it may be nil. Observe never waits and keeps no argument. While nobody watches the camera, it
// allocates nothing and asks for no explanation.
func (f *Feed) Observe(frame *pose.Frame, result *pipeline.Result, ignored []bool) {
	now := time.Now()
	f.lastFrameAt.Store(now.UnixMilli())
	highest := highestPerson(result, ignored)
	if highest >= 0 {
		f.pending = max(f.pending, result.People[highest].Score)
	}
	if f.history.tryAdd(now, f.pending, frame, result, f.resolution) {
		f.pending = unscored
	}

	latest := f.latest.Load()
	watched := now.Sub(time.UnixMilli(f.askedAt.Load())) <= watchTime
	switch {
	case watched && (latest == nil || now.Sub(latest.takenAt) >= snapshotInterval):
		people := copyPeople(frame, result, ignored, highest)
		f.latest.Store(&snapshot{frame.Number, f.resolution.Width, f.resolution.Height, people, now})
	case !watched && latest != nil:
		f.latest.Store(nil)
	}
}

// highestPerson returns the index of the highest score among the people who can raise an alarm, or -1.
func highestPerson(result *pipeline.Result, ignored []bool) int {
	highest := -1
	for i := range result.People {
		person := &result.People[i]
		if !person.Scored || person.Static || isSet(ignored, i) {
			continue
		}
		if highest < 0 || person.Score > result.People[highest].Score {
			highest = i
		}
	}
	return highest
}

func isSet(flags []bool, i int) bool { return i < len(flags) && flags[i] }

func copyPeople(frame *pose.Frame, result *pipeline.Result, ignored []bool, explained int) []personJSON {
	people := make([]personJSON, 0, len(result.People))
	for i := range result.People {
		person := &result.People[i]
		if !person.Tracked {
			continue
		}
		copied := personJSON{
			Track:   person.Track,
			Joints:  wire.Joints(frame.Detections[i].Skeleton),
			Score:   optional(person.Score, person.Scored),
			Still:   person.Static,
			Ignored: isSet(ignored, i),
			Act:     likelyAct(&person.Acts),
		}
		if i == explained {
			copied.Explanation = (*explanationJSON)(result.Explain(i))
		}
		people = append(people, copied)
	}
	return people
}

func likelyAct(probabilities *acts.Probabilities) string {
	if act, probability := probabilities.Likeliest(); probability > 0.5 {
		return act.String()
	}
	return ""
}

// Close ends the live view. The camera's timeline and map stay.
func (f *Feed) Close() {
	f.closed.Store(true)
	f.latest.Store(nil)
	f.feeds.retire(f)
}

// silence is the time since the last frame.
func (f *Feed) silence() time.Duration { return time.Since(time.UnixMilli(f.lastFrameAt.Load())) }

// frame returns the latest frame, and has the stream keep its frames for a while. The feed may be nil.
func (f *Feed) frame() frameJSON {
	if f == nil || f.closed.Load() {
		return frameJSON{}
	}
	f.askedAt.Store(time.Now().UnixMilli())
	// The first test spares a lively camera the look at its timeline.
	if silence := f.silence(); silence > minStallTime && silence > f.history.copy().stallTime() {
		return frameJSON{Streaming: true, StalledSeconds: silence.Seconds()}
	}
	return frameJSON{Streaming: true, Frame: f.latest.Load()}
}

// recent returns the timeline and the map. The feed may be nil.
func (f *Feed) recent() historyJSON {
	if f == nil {
		return new(records).json()
	}
	return f.history.copy().json()
}
