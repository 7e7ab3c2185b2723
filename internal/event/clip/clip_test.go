package clip

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const frameTime = 40 * time.Millisecond

// newTestBuffer has a grid step of one pixel.
func newTestBuffer() *Buffer {
	return NewBuffer("a", pose.Resolution{Width: gridSteps, Height: gridSteps}, 25)
}

// addRow adds a frame of a row of people: person i stands at x = 10 i, and y is the frame's number.
func addRow(buffer *Buffer, number int64, people int) {
	frame := pose.Frame{Detections: make([]pose.Detection, people)}
	result := pipeline.Result{Frame: number, Time: time.Duration(number) * frameTime}
	for i := range people {
		frame.Detections[i].Skeleton[pose.Nose] = pose.Joint{X: float32(10 * i), Y: float32(number), Confidence: 1}
		result.People = append(result.People, pipeline.Person{Track: int64(i), Tracked: true})
	}
	buffer.Add(&frame, &result)
}

// film cuts the clip of an event from frame 200 to 1000.
func film(people int, tracks []int64, peak int64) *Clip {
	buffer := newTestBuffer()
	for number := range int64(201) {
		addRow(buffer, number, people)
	}
	highest := 200 * frameTime
	capture := buffer.Capture(highest, tracks)
	for number := int64(201); number <= 1000; number++ {
		addRow(buffer, number, people)
		if number == peak {
			highest = time.Duration(peak) * frameTime
		}
		capture.Update(highest, tracks)
	}
	return capture.Snapshot(highest, tracks).Cut(tracks)
}

func numbersOf(clip *Clip) (numbers []int64) {
	for _, frame := range clip.Frames {
		numbers = append(numbers, frame.Number)
	}
	return numbers
}

func tracksOf(frame Frame) (tracks []int64) {
	for _, person := range frame.People {
		tracks = append(tracks, person.Track)
	}
	slices.Sort(tracks)
	return tracks
}

func span(first, last int64) (numbers []int64) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func TestAClipSurroundsTheStartAndThePeak(t *testing.T) {
	for peak, want := range map[int64][]int64{
		200: span(100, 400),
		390: span(100, 490),
		450: span(100, 550),
		700: append(span(100, 400), span(600, 800)...),
	} {
		if got := numbersOf(film(1, []int64{0}, peak)); !slices.Equal(got, want) {
			t.Errorf("with its peak at %d, the clip has the frames %v", peak, got)
		}
	}
}

func TestAClipHasItsPeopleAndTheirNeighbours(t *testing.T) {
	for _, frame := range film(40, []int64{30}, 200).Frames {
		if !slices.Equal(tracksOf(frame), span(28, 32)) || frame.People[0].Skeleton[pose.Nose].Y != float32(frame.Number) {
			t.Fatalf("frame %d has %+v", frame.Number, frame.People)
		}
	}
}

func TestACrowdsClipIsBoundedAndLosesNobodyConcerned(t *testing.T) {
	concerned := span(500, 515)
	clip := film(1000, concerned, 703)
	if skeletons := len(clip.Frames) * len(concerned); skeletons > maxSkeletons+3*len(concerned) {
		t.Errorf("the clip has %d skeletons", skeletons)
	}
	if numbers := numbersOf(clip); !slices.Contains(numbers, 200) || !slices.Contains(numbers, 703) {
		t.Errorf("the start or the peak is not among %v", numbers)
	}
	for _, frame := range clip.Frames {
		if !slices.Equal(tracksOf(frame), concerned) {
			t.Fatalf("frame %d has the people %v", frame.Number, tracksOf(frame))
		}
	}
}

func randomFrame(random *rand.Rand, number int64, offset time.Duration) (*pose.Frame, *pipeline.Result, Frame) {
	frame := &pose.Frame{}
	result := &pipeline.Result{Frame: number, Time: offset}
	want := Frame{Number: number, Offset: offset}
	for _, track := range random.Perm(4)[random.IntN(5):] {
		person := Person{Track: int64(track-2) << 62, Score: random.Float32(), Scored: true}
		for _, joint := range random.Perm(pose.Joints)[random.IntN(pose.Joints):] {
			x := random.IntN(40_000) - 20_000
			y := random.IntN(50)
			person.Skeleton[joint] = pose.Joint{X: float32(x), Y: float32(y), Confidence: 1}
		}
		frame.Detections = append(frame.Detections, pose.Detection{Skeleton: person.Skeleton})
		result.People = append(result.People, pipeline.Person{
			Track: person.Track, Tracked: true, Score: person.Score, Scored: true,
		})
		want.People = append(want.People, person)
	}
	return frame, result, want
}

func TestAClipHoldsEverySkeletonAsItWas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	buffer := newTestBuffer()
	everybody := []int64{-2 << 62, -1 << 62, 0, 1 << 62}
	var added []Frame
	var capture *Capture
	var now, start time.Duration
	snapshots := map[*Snapshot][]Frame{}
	for number := range int64(2000) {
		// One gap in a hundred is longer than the buffer.
		now += time.Duration(1+random.IntN(30)+random.IntN(101)/100*5000) * time.Millisecond
		frame, result, want := randomFrame(random, number, now)
		added = append(added, want)
		buffer.Add(frame, result)
		switch {
		case number%50 == 20:
			start = now
			capture = buffer.Capture(start, everybody)
		case number%50 == 40:
			snapshots[capture.Snapshot(start, everybody)] = slices.DeleteFunc(slices.Clone(added), func(f Frame) bool {
				return f.Offset < start-bufferLength || f.Offset > start+afterStart
			})
			capture = nil
		case capture != nil:
			capture.Update(start, everybody)
		}
	}
	for snapshot, want := range snapshots {
		if got := snapshot.Cut(everybody).Frames; !reflect.DeepEqual(got, want) {
			t.Errorf("the clip from frame %d has %d frames, which are not the %d added", want[0].Number, len(got), len(want))
		}
	}
}

func TestReleasingAClipChangesNoOther(t *testing.T) {
	kept, want := film(3, []int64{0}, 300), film(3, []int64{0}, 300)
	released := film(9, []int64{7, 8}, 900)
	released.Release()
	released.Release()
	// One of these takes the released memory.
	reused, fresh := film(3, []int64{0}, 300), film(2, []int64{1}, 500)
	if !reflect.DeepEqual(kept.Frames, want.Frames) || !reflect.DeepEqual(reused.Frames, want.Frames) {
		t.Error("the same event has different clips")
	}
	if len(released.Frames) > 0 || len(fresh.Frames) == 0 {
		t.Errorf("the released clip has %d frames, and a later one %d", len(released.Frames), len(fresh.Frames))
	}
}

// The time for a person should not grow with the crowd.
func BenchmarkShuffledCrowd(b *testing.B) {
	for name, size := range map[string]int{"10": 10, "1000": 1000} {
		b.Run(name, func(b *testing.B) {
			buffer := newTestBuffer()
			frame := pose.Frame{Detections: make([]pose.Detection, size)}
			result := pipeline.Result{People: make([]pipeline.Person, size)}
			for i := range result.People {
				result.People[i] = pipeline.Person{Track: int64(i), Tracked: true}
			}
			b.ReportAllocs()
			for b.Loop() {
				result.Time += frameTime
				slices.Reverse(result.People)
				buffer.Add(&frame, &result)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/person")
		})
	}
}
