package web

import (
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

const (
	// attention is how long a camera counts as watched after a browser has asked for its frame.
	attention = 2 * time.Second
	// snapshotGap keeps a stream that runs faster than real time from copying frames that nobody could see.
	snapshotGap = 25 * time.Millisecond
)

// Feed shows one stream on the page. Observe and Close are for the stream's goroutine.
type Feed struct {
	page       *Page
	camera     string
	resolution pose.Resolution
	history    *history
	// highest is the highest score since the timeline's last entry.
	highest point
	// askedAt is when a browser last asked for a frame, or nil when that was long ago.
	askedAt atomic.Pointer[time.Time]
	latest  atomic.Pointer[snapshot]
}

// snapshot is a frame as live/frame gives it. It never changes.
type snapshot struct {
	Number  int64        `json:"number"`
	Width   int          `json:"width"`
	Height  int          `json:"height"`
	People  []personJSON `json:"people"`
	takenAt time.Time
}

type personJSON struct {
	Track       int64            `json:"track,string"`
	Joints      []float32        `json:"joints"`
	Score       *float32         `json:"score,omitempty"`
	Still       bool             `json:"still,omitempty"`
	Explanation *explanationJSON `json:"explanation,omitempty"`
}

// explanationJSON has the API's form, as the page also gets explanations from events.
type explanationJSON pipeline.Explanation

func (e *explanationJSON) MarshalJSON() ([]byte, error) {
	return protojson.Marshal(reply.Explanation((*pipeline.Explanation)(e)))
}

// Observe takes the frame that the stream has just scored. It never waits, and keeps neither argument.
// While nobody watches the camera it allocates nothing and asks for no explanation.
func (f *Feed) Observe(frame *pose.Frame, result *pipeline.Result) {
	if result.Scored {
		f.highest.score = max(f.highest.score, result.Score)
	}
	if now := uint32(result.Time / step); now != f.highest.step && f.history.add(f.highest, frame, result, f.resolution) {
		f.highest = point{now, unscored}
	}
	askedAt := f.askedAt.Load()
	if askedAt == nil {
		return
	}
	if time.Since(*askedAt) > attention {
		f.askedAt.CompareAndSwap(askedAt, nil)
		f.latest.Store(nil)
	} else if latest := f.latest.Load(); latest == nil || time.Since(latest.takenAt) >= snapshotGap {
		f.latest.Store(f.snapshot(frame, result))
	}
}

func (f *Feed) snapshot(frame *pose.Frame, result *pipeline.Result) *snapshot {
	result.ExplainAll()
	people := make([]personJSON, 0, len(result.People))
	for i, p := range result.People {
		if p.Tracked {
			joints := wire.Joints(frame.Detections[i].Skeleton)
			people = append(people, personJSON{p.Track, joints, optional(p.Score, p.Scored), p.Static, (*explanationJSON)(p.Explanation)})
		}
	}
	return &snapshot{frame.Number, f.resolution.Width, f.resolution.Height, people, time.Now()}
}

// Close ends the live view. The camera's timeline and map stay.
func (f *Feed) Close() {
	f.latest.Store(nil)
	f.page.close(f)
}

// frame returns the latest frame, if any, and has the stream keep its frames for a while.
func (f *Feed) frame() *snapshot {
	if f == nil {
		return nil
	}
	f.askedAt.Store(new(time.Now()))
	return f.latest.Load()
}

func (f *Feed) past() historyJSON {
	var past records
	if f != nil {
		past = f.history.copy()
	}
	return past.json()
}
