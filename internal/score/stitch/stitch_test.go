package stitch

import (
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

// body is a detection that fills a box, in an intake's slot.
type body struct {
	slot  int
	fresh bool
	box   pose.Box
}

func frameAt(at time.Duration, bodies ...body) *intake.Frame {
	frame := &intake.Frame{At: at}
	for _, b := range bodies {
		var d pose.Detection
		d.Skeleton[pose.Nose] = pose.Joint{X: b.box.Left, Y: b.box.Top, Confidence: 1}
		d.Skeleton[pose.LeftAnkle] = pose.Joint{X: b.box.Right, Y: b.box.Bottom, Confidence: 1}
		frame.Detections = append(frame.Detections, d)
		frame.People = append(frame.People, intake.Person{Slot: b.slot, Fresh: b.fresh})
	}
	return frame
}

func TestWhoResumesAChain(t *testing.T) {
	standing := pose.Box{Left: 100, Top: 100, Right: 130, Bottom: 200}
	lying := pose.Box{Left: 110, Top: 185, Right: 200, Bottom: 205}
	far := pose.Box{Left: 400, Top: 100, Right: 430, Bottom: 200}
	tiny := pose.Box{Left: 110, Top: 140, Right: 115, Bottom: 160}
	resumed, another := Link{AfterGap: true}, Link{Chain: 1, New: true}
	for name, c := range map[string]struct {
		after time.Duration
		seen  []body
		want  []Link
	}{
		"the same track":          {time.Second, []body{{0, false, far}}, []Link{{}}},
		"a faller's new track":    {time.Second, []body{{1, true, lying}}, []Link{resumed}},
		"a restart in its slot":   {time.Second, []body{{0, true, lying}}, []Link{resumed}},
		"somebody far away":       {time.Second, []body{{1, true, far}}, []Link{another}},
		"somebody far behind":     {time.Second, []body{{1, true, tiny}}, []Link{another}},
		"too late":                {3 * time.Second, []body{{1, true, lying}}, []Link{{New: true}}},
		"beside who is still in":  {time.Second, []body{{1, true, lying}, {0, false, standing}}, []Link{another, {}}},
		"only one of two":         {time.Second, []body{{1, true, lying}, {2, true, lying}}, []Link{resumed, another}},
		"a detection of no track": {time.Second, []body{{intake.NoSlot, false, lying}}, []Link{{Chain: None}}},
	} {
		var s Stitcher
		s.Update(frameAt(0, body{0, true, standing}))
		s.Update(frameAt(c.after / 2))
		if got := s.Update(frameAt(c.after, c.seen...)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestChainsStayFewAmongEndlessNewcomers(t *testing.T) {
	var s Stitcher
	for i := range 1000 {
		x := float32(100 * i)
		s.Update(frameAt(time.Duration(i)*time.Millisecond, body{0, true, pose.Box{Left: x, Right: x + 5, Bottom: 20}}))
	}
	if s.Len() > maxWaiting+2 {
		t.Errorf("%d chains: want about %d", s.Len(), maxWaiting)
	}
}
