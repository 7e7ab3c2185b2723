package footage

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// film adds frames, 25 a second, of a row of people: person i stands at x = 10 i, and y is the frame's number.
func film(tape *Tape, from, until int64, people int) {
	frame, result := pose.Frame{Detections: make([]pose.Detection, people)}, pipeline.Result{People: make([]pipeline.Person, people)}
	for result.Frame = from; result.Frame < until; result.Frame++ {
		result.Time = time.Duration(result.Frame) * 40 * time.Millisecond
		for i := range people {
			frame.Detections[i].Skeleton[pose.Nose] = pose.Joint{X: float32(10 * i), Y: float32(result.Frame), Confidence: 1}
			result.People[i] = pipeline.Person{Track: int64(i), Tracked: true}
		}
		tape.Add(&frame, &result)
	}
}

func TestAClipHasItsLeadItsPeopleAndTheirNeighbours(t *testing.T) {
	tape := NewTape(pose.Resolution{Width: steps, Height: steps})
	for _, start := range []int64{200, 1200} {
		film(tape, start-200, start+1, 20)
		tape.StartEvent()
		film(tape, start+1, start+800, 20)
		frames := tape.Take().Cut([]int64{10})
		tape.EndEvent()

		if first, last := frames[0].GetNumber(), frames[len(frames)-1].GetNumber(); first != start-75 || last != start+300 {
			t.Errorf("the clip of an event from frame %d runs from %d to %d, want 3 s before to 12 s after", start, first, last)
		}
		for _, frame := range frames {
			var tracks []int64
			for _, person := range frame.GetPeople() {
				if tracks = append(tracks, person.GetTrack()); person.GetJoints()[1] != float32(frame.GetNumber()) {
					t.Fatalf("frame %d has a skeleton from frame %v", frame.GetNumber(), person.GetJoints()[1])
				}
			}
			if !slices.Equal(tracks, []int64{8, 9, 10, 11, 12}) {
				t.Fatalf("frame %d has the people %v", frame.GetNumber(), tracks)
			}
		}
	}
}

func TestACrowdsClipFitsOneMessageOfTheStore(t *testing.T) {
	tape := NewTape(pose.Resolution{Width: steps, Height: steps})
	film(tape, 0, 100, 100)
	tape.StartEvent()
	film(tape, 100, 500, 100)
	everybody := make([]int64, 100)
	for i := range everybody {
		everybody[i] = int64(i)
	}
	if size := proto.Size(&pb.Clip{Frames: tape.Take().Cut(everybody)}); size < 100_000 || size > 500_000 {
		t.Errorf("the clip has %d bytes, want it full and at most 500 KB", size)
	}
}

func TestTheFrameRateIsTheOneSeen(t *testing.T) {
	for want, seconds := range map[float64][]float64{25: {0, 0.04, 0.081, 0.12, 5}, 10: {0, 0.1, 0.199, 0.3}} {
		clip := &pb.Clip{Fps: 25}
		for _, s := range seconds {
			clip.Frames = append(clip.Frames, &pb.ClipFrame{Seconds: s})
		}
		if got := frameRate(clip); got != want {
			t.Errorf("frames at %v s: got %v a second, want %v", seconds, got, want)
		}
	}
}

func TestAClipHoldsEverySightingAsItWas(t *testing.T) {
	random, tape := rand.New(rand.NewPCG(1, 2)), NewTape(pose.Resolution{Width: steps, Height: steps})
	var want []*pb.ClipFrame
	var at time.Duration
	takes := map[*Take][]*pb.ClipFrame{}
	for number := range int64(400) {
		at += time.Duration(random.IntN(30)+random.IntN(101)/100*4000) * time.Millisecond
		frame, result := pose.Frame{}, pipeline.Result{Frame: number, Time: at}
		sent := &pb.ClipFrame{Number: number, Seconds: at.Seconds()}
		for _, track := range random.Perm(4)[random.IntN(5):] {
			var skeleton pose.Skeleton
			for _, joint := range random.Perm(pose.Joints)[random.IntN(pose.Joints):] {
				skeleton[joint] = pose.Joint{X: float32(random.IntN(40_000) - 20_000), Y: float32(random.IntN(50)), Confidence: 1}
			}
			person := pipeline.Person{Track: int64(track-2) << 62, Tracked: true, Score: random.Float32(), Scored: true}
			frame.Detections, result.People = append(frame.Detections, pose.Detection{Skeleton: skeleton}), append(result.People, person)
			sent.People = append(sent.People, &pb.ClipPerson{Track: person.Track, Score: &person.Score, Joints: wire.Joints(skeleton)})
		}
		tape.Add(&frame, &result)
		want = append(want, sent)
		switch number % 50 {
		case 20:
			tape.StartEvent()
			want = slices.DeleteFunc(want, func(f *pb.ClipFrame) bool { return f.GetSeconds() < (at - lead).Seconds() })
		case 40:
			takes[tape.Take()] = slices.Clone(want)
			tape.EndEvent()
		}
	}
	for take, want := range takes {
		if got := take.Cut([]int64{-2 << 62, -1 << 62, 0, 1 << 62}); !proto.Equal(&pb.Clip{Frames: got}, &pb.Clip{Frames: want}) {
			t.Errorf("the clip from frame %d has %d frames, which are not the %d that were added", want[0].GetNumber(), len(got), len(want))
		}
	}
}
