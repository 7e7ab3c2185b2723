package trial

import (
	"math"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// scripted is a minute at 10 frames a second whose score is high for one frame at each of the given ones.
func scripted(fold int, high ...int) trace {
	video := &posefile.Video{Camera: "a", FPS: 10, Resolution: pose.Resolution{Width: 1, Height: 1}}
	t := trace{fold: fold, Video: &dataset.Video{Video: video}}
	for frame := range int64(600) {
		t.frames = append(t.frames, pose.Frame{Number: frame, Detections: make([]pose.Detection, 1)})
		t.results = append(t.results, pipeline.Result{
			Frame: frame, Time: time.Duration(frame) * 100 * time.Millisecond,
			People: []pipeline.Person{{Tracked: true, Scored: true, Score: 0.1}},
		})
	}
	for _, frame := range high {
		t.results[frame].People[0].Score = 99
	}
	return t
}

func TestEachAlarmAndIncidentIsCountedOnce(t *testing.T) {
	labelled := scripted(0, 115, 116, 500)
	labelled.Mask = make([]bool, 600)
	for frame := range 50 {
		labelled.Mask[100+frame], labelled.Mask[300+frame] = true, true
	}
	outcomes := newOutcomes([]float64{1})
	outcomes[0].measure([]trace{scripted(0, 10, 20, 300), scripted(1, 50)}, []trace{labelled}, 2)
	o := summarize(outcomes)[0]
	if o.Alarms != 3 || o.Incidents != 2 || o.Caught != 1 || o.MedianDelay != 2.5 {
		t.Errorf("got %+v, want 3 alarms, and 1 of 2 incidents caught 1.5 s in and told a second later", o)
	}
	// Garwood's limits for a count of 3 are 0.6187 and 8.767, and two minutes are a thirtieth of an hour.
	if math.Abs(o.Low/30-0.6187) > 1e-3 || math.Abs(o.High/30-8.767) > 1e-3 {
		t.Errorf("the interval is %v to %v an hour", o.Low, o.High)
	}
}
