package wire_test

import (
	"errors"
	"math"
	"reflect"
	"testing"
	"time"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

func decoder(t testing.TB, camera *pb.Camera) *wire.Decoder {
	t.Helper()
	camera.Width, camera.Height = 200, 100
	d, err := wire.NewDecoder(camera)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestFrameSurvivesTheStockProtobufLibrary(t *testing.T) {
	want := pose.Frame{Number: 7, Time: time.Unix(1e9, 5).UTC(), Detections: make([]pose.Detection, 2)}
	want.Detections[0] = pose.Detection{Track: 0, Tracked: true, Flow: []pose.Vector{{X: 1, Y: -2}}}
	want.Detections[0].Skeleton[pose.Nose] = pose.Joint{X: 0, Y: 0, Confidence: 0.5}
	want.Detections[1].Skeleton[pose.RightAnkle] = pose.Joint{X: -3, Y: 900, Confidence: 1}
	data, err := wire.Codec{}.Marshal(wire.Frame(&want))
	if err != nil {
		t.Fatal(err)
	}
	var message pb.Frame
	if err := proto.Unmarshal(data.Materialize(), &message); err != nil {
		t.Fatal(err)
	}
	var got pose.Frame
	if err := decoder(t, &pb.Camera{}).Frame(&got, &message, 0); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestLayoutsUnitsAndMissingJoints(t *testing.T) {
	nan := float32(math.NaN())
	body25 := make([]float32, 75)
	copy(body25[3*7:], []float32{0.5, 0.25, 0.9}) // OpenPose's LWrist
	for name, c := range map[string]struct {
		camera *pb.Camera
		joints []float32
	}{
		"fractions of BODY_25": {&pb.Camera{Layout: "BODY_25", Fractions: true}, body25},
		"names, a floor and NaN where missing": {
			&pb.Camera{JointNames: []string{"neck", "left_wrist", "nose", "left_hip", "right_hip", "left_knee", "right_knee"},
				MinConfidence: 0.3},
			[]float32{1, 1, 1, 100, 25, 0.9, 5, 5, 0.2, nan, nan, 0, 1, 1, -1, 0, 0, 0, 0, 0, 0},
		},
	} {
		var frame pose.Frame
		if err := decoder(
			t,
			c.camera,
		).Frame(&frame, &pb.Frame{Detections: []*pb.Detection{{Joints: c.joints}}}, 3); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want := pose.Skeleton{pose.LeftWrist: {X: 100, Y: 25, Confidence: 0.9}}
		if got := frame.Detections[0].Skeleton; got != want || frame.Number != 3 {
			t.Errorf("%s: frame %d has %v, want frame 3 with %v", name, frame.Number, got, want)
		}
	}
}

func TestFaultsNameTheirField(t *testing.T) {
	check := func(field string, err error) {
		t.Helper()
		if fault, ok := errors.AsType[*pose.FieldError](err); !ok || fault.Field != field {
			t.Errorf("got %v, want a fault in %s", err, field)
		}
	}
	for field, camera := range map[string]*pb.Camera{
		"camera":                nil,
		"camera.id":             {Id: "\xff", Width: 1, Height: 1},
		"camera.width":          {Height: 1},
		"camera.height":         {Width: 1, Height: -1},
		"camera.fps":            {Width: 1, Height: 1, Fps: math.NaN()},
		"camera.layout":         {Width: 1, Height: 1, Layout: "horse"},
		"camera.joint_names":    {Width: 1, Height: 1, JointNames: []string{"hoof"}},
		"camera.min_confidence": {Width: 1, Height: 1, MinConfidence: -1},
	} {
		_, err := wire.NewDecoder(camera)
		check(field, err)
	}
	for field, trajectory := range map[string]*pb.Trajectory{
		"joints":    {Joints: make([]float32, 52)},
		"frames":    {Joints: make([]float32, 51), Frames: []int64{1, 2}},
		"frames[1]": {Joints: make([]float32, 102), Frames: []int64{2, 2}},
	} {
		_, err := decoder(t, &pb.Camera{}).Trajectory(trajectory)
		check(field, err)
	}
}

// Whatever the generated decoder accepts must convert without a panic.
func FuzzFrame(f *testing.F) {
	frame := scene.New(scene.Config{Walkers: 2}).Frame(0)
	seed, _ := proto.Marshal(
		&pb.StreamRequest{Camera: &pb.Camera{Width: 9, Height: 9, Layout: "coco17"}, Frame: wire.Frame(&frame)},
	)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var request pb.StreamRequest
		if (wire.Codec{}).Unmarshal(mem.BufferSlice{mem.SliceBuffer(data)}, &request) != nil || request.Frame == nil {
			return
		}
		d, err := wire.NewDecoder(request.Camera)
		var frame pose.Frame
		if err == nil && d.Frame(&frame, request.Frame, 0) == nil && len(frame.Detections) != len(request.Frame.Detections) {
			t.Errorf("%d detections became %d", len(request.Frame.Detections), len(frame.Detections))
		}
	})
}
