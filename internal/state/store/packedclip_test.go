package store

import (
	"math"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/pose"
)

// walkersClip has people who wander on the grid, come and go, change places in the frame and lose joints.
func walkersClip(random *rand.Rand) *pb.Clip {
	size := pose.Resolution{Width: 1 + random.IntN(4000), Height: 1 + random.IntN(3000)}
	c := &pb.Clip{Camera: "hall", Width: int32(size.Width), Height: int32(size.Height), Fps: 30 * random.Float64()}
	tracks := []int64{math.MinInt64, -1, 0, 7, math.MaxInt64}
	var places [5][2]int
	for n := range int64(100) {
		frame := &pb.ClipFrame{Number: n * (1 + random.Int64N(3)), Seconds: random.Float64()}
		for _, who := range random.Perm(len(tracks))[random.IntN(len(tracks)+1):] {
			person := &pb.ClipPerson{Track: tracks[who], Joints: make([]float32, 3*pose.Joints)}
			if random.IntN(4) > 0 {
				person.Score = new(random.Float32())
			}
			places[who][0] += random.IntN(21) - 10
			places[who][1] += random.IntN(21) - 10
			for _, j := range random.Perm(pose.Joints)[random.IntN(pose.Joints):] {
				person.Joints[3*j] = float32(places[who][0]+1900*j) * clip.GridStep(size)
				person.Joints[3*j+1] = float32(places[who][1]-1900*j) * clip.GridStep(size)
				person.Joints[3*j+2] = 1
			}
			frame.People = append(frame.People, person)
		}
		c.Frames = append(c.Frames, frame)
	}
	return c
}

func TestAClipComesBackFromTheStoreAsItWas(t *testing.T) {
	t.Parallel()
	s, random := open(t, Options{}), rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		joints []float32
		packed bool
	}{
		"on the grid":       {make([]float32, 3*pose.Joints), true},
		"off the grid":      {append([]float32{1e-7, 2, 1}, make([]float32, 48)...), false},
		"with a confidence": {append([]float32{0, 0, 0.5}, make([]float32, 48)...), false},
		"missing somewhere": {append([]float32{8, 8, 0}, make([]float32, 48)...), false},
		"not a number":      {append([]float32{float32(math.NaN()), 0, 1}, make([]float32, 48)...), false},
		"too few joints":    {make([]float32, 3), false},
	} {
		for range 5 {
			event, want := newEvent("hall", noon), walkersClip(random)
			want.Frames[50].People = append(want.Frames[50].People, &pb.ClipPerson{Joints: c.joints})
			check(s.PutEvent(t.Context(), event, want))
			if got := must(s.Clip(t.Context(), event)); !proto.Equal(got, want) {
				t.Errorf("%s: the clip has changed", name)
			}
			stored := must(s.clips.last(t.Context(), eventKey{token("hall"), event.Id}.String()))
			if packed := len(stored.data) < proto.Size(want)/4; packed != c.packed {
				t.Errorf("%s: a message of %d bytes is stored in %d", name, proto.Size(want), len(stored.data))
			}
		}
	}
}

// These bytes are written out from the description of the format, which stored clips rely on.
func TestThePackedFormatStaysAsItIs(t *testing.T) {
	data := []byte{
		4, 8, 64, 16, 32, // a clip of 64 by 32 pixels
		0, 0, 0, 0x3f, // steps of 0.5
		20, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f, 1, // frame 10, at 1 second, with one person:
		6, 0x82, 0x80, 0x08, 0, 0, 0, 0x40, 8, 12, // track 3, scored 2, has joint 1 at 4,6
		2, 0, 0, 0, 0, 0, 0, 0, 0x40, 1, // frame 11, at 2 seconds:
		6, 2, 1, 2, // that joint has moved by -1,1
	}
	joints := func(x, y float32) []float32 { return append([]float32{0, 0, 0, x, y, 1}, make([]float32, 45)...) }
	want := &pb.Clip{Width: 64, Height: 32, Frames: []*pb.ClipFrame{
		{Number: 10, Seconds: 1, People: []*pb.ClipPerson{{Track: 3, Score: new(float32(2)), Joints: joints(2, 3)}}},
		{Number: 11, Seconds: 2, People: []*pb.ClipPerson{{Track: 3, Joints: joints(1.5, 3.5)}}},
	}}
	if got, err := unpackClip(data); err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for length := range data {
		atFrameEnd := length == 9 || length == 29
		if _, err := unpackClip(data[:length]); err == nil && !atFrameEnd {
			t.Errorf("the first %d bytes were taken for a clip", length)
		}
	}
}
