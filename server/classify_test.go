package server_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func TestClassify(t *testing.T) {
	s := servertest.Start(t, server.Settings{Model: classifytest.Checkpoint(t)})
	client := skelwatchv1.NewClassifyServiceClient(s.Conn)
	camera := wire.Camera("", classifytest.Resolution, 25)
	flailing, walking := classifytest.Clip(scene.Flail, 0, 99)[0], classifytest.Clip(scene.Walk, 0, 98)[0]
	glimpsed := pose.Trajectory{Frames: walking.Frames[:5], Skeletons: walking.Skeletons[:5]}
	// Another camera, of another size and rate, whose detections have no ids.
	other := scene.New(scene.Config{
		Seed: 97, Resolution: pose.Resolution{Width: 1920, Height: 1080}, FPS: 15, Actors: []scene.Actor{{Act: scene.Flail}},
	})
	var frames []*skelwatchv1.Frame
	for frame := range other.Frames(30) {
		frames = append(frames, wire.Frame(&frame))
	}
	trajectories := []*skelwatchv1.Trajectory{
		wire.Trajectory(flailing), wire.Trajectory(walking), wire.Trajectory(glimpsed),
	}
	for _, c := range []struct {
		request *skelwatchv1.ClassifyRequest
		want    []string
	}{
		{&skelwatchv1.ClassifyRequest{Camera: camera, Trajectories: trajectories}, []string{"Flailing", "Normal", "unknown"}},
		{
			&skelwatchv1.ClassifyRequest{Camera: wire.Camera("", other.Resolution(), other.FPS()), Frames: frames},
			[]string{"Flailing"},
		},
		{&skelwatchv1.ClassifyRequest{Camera: camera}, nil},
	} {
		response, err := client.Classify(t.Context(), c.request)
		var labels []string
		for _, person := range response.GetPeople() {
			labels = append(labels, person.Classification.Label)
		}
		if err != nil || !slices.Equal(labels, c.want) {
			t.Errorf("got %v, %v, want %v", response, err, c.want)
		}
	}

	notANumber := wire.Trajectory(walking)
	notANumber.Joints[0] = float32(math.Inf(1))
	for want, request := range map[string]*skelwatchv1.ClassifyRequest{
		"camera":                 {Trajectories: trajectories},
		"one or the other":       {Camera: camera, Trajectories: trajectories, Frames: frames},
		"trajectories[1]":        {Camera: camera, Trajectories: []*skelwatchv1.Trajectory{trajectories[0], notANumber}},
		"frames[2]":              {Camera: camera, Frames: []*skelwatchv1.Frame{frames[0], frames[1], frames[0]}},
		"more than 20000 frames": {Camera: camera, Frames: slices.Repeat([]*skelwatchv1.Frame{{}}, 20_001)},
	} {
		_, err := client.Classify(t.Context(), request)
		if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want INVALID_ARGUMENT with %q", err, want)
		}
	}
}

func TestEmbeddedModelCannotClassify(t *testing.T) {
	client := skelwatchv1.NewClassifyServiceClient(servertest.Start(t, server.Settings{}).Conn)
	_, err := client.Classify(t.Context(), &skelwatchv1.ClassifyRequest{})
	if status.Code(err) != codes.FailedPrecondition {
		t.Errorf("got %v", err)
	}
}
