package convert

import (
	"reflect"
	"slices"
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/pose"
)

func TestAClipSurvivesTheWire(t *testing.T) {
	skeleton := pose.Skeleton{pose.LeftHip: {X: 3, Y: 4, Confidence: 0.5}}
	want := &clip.Clip{Camera: "a", Resolution: pose.Resolution{Width: 8, Height: 6}, FPS: 25, Frames: []clip.Frame{
		{Number: 1, Offset: 40 * time.Millisecond, People: []clip.Person{{Track: 1, Scored: true}, {Track: 2}}},
		{Number: 2, Offset: 80 * time.Millisecond, People: []clip.Person{}},
		{Number: 3, Offset: time.Hour, People: []clip.Person{{Track: 2, Skeleton: skeleton, Score: 7, Scored: true}}},
	}}
	message := ClipProto(want)
	if got := message.GetFrames()[2].GetPeople()[0].GetJoints(); !slices.Equal(got, wire.Joints(skeleton)) {
		t.Errorf("the joints are %v", got)
	}
	if got := Clip(message); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAVerdictSurvivesTheWire(t *testing.T) {
	want := classify.Verdict{Label: "Fall", Top: []classify.Guess{{Name: "Fall", Probability: 0.75}}}
	if got := Verdict(VerdictProto(&want)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestADrawingMarksTheEventsPeopleWhateverTheirScore(t *testing.T) {
	people := []clip.Person{{Track: 1, Score: 0.1, Scored: true}, {Track: 2, Score: 9, Scored: true}}
	frames := []clip.Frame{{Number: 1, People: people}, {Number: 2, People: people}, {Number: 3, People: people[1:]}}
	message := ClipProto(&clip.Clip{Resolution: pose.Resolution{Width: 80, Height: 60}, Frames: frames})
	drawing, err := Drawing(&pb.Event{Kind: "intrusion", Track: 1, StartFrame: 2, Level: 4, Clip: message}, 0, 9)
	if err != nil {
		t.Fatal(err)
	}
	before, during := drawing.Frames[0].People, drawing.Frames[1].People
	if before[0].InEvent || !during[0].InEvent || during[1].InEvent || drawing.LastOfEvent(2) != 1 {
		t.Errorf("got %+v", drawing.Frames)
	}
	// A bystander above the level must have an ink too.
	drawing.Still(1, 80)
}
