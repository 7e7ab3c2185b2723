package server_test

import (
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func TestRepliesSayWhoFellAndWhoRuns(t *testing.T) {
	const faller, runner, walker = 0, 1, 2
	acted := scene.New(scene.Config{Seed: 1, Walkers: 1, Actors: []scene.Actor{
		faller: {Act: scene.Collapse, From: 3 * time.Second}, runner: {Act: scene.Run, From: 3 * time.Second},
	}})
	s := servertest.Start(t, server.Settings{})
	stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	clip := &pb.ScoreClipRequest{Camera: camera("a")}
	replies := map[string][][]*pb.DetectionScore{}
	for frame := range acted.Frames(200) {
		clip.Frames = append(clip.Frames, wire.Frame(&frame))
		replies["Stream"] = append(replies["Stream"], stream.ask(&pb.StreamRequest{Frame: wire.Frame(&frame)}).Detections)
	}
	scored, err := pb.NewScoringServiceClient(s.Conn).ScoreClip(t.Context(), clip)
	must(t, err)
	for _, frame := range scored.Frames {
		replies["ScoreClip"] = append(replies["ScoreClip"], frame.Detections)
	}

	for method, frames := range replies {
		var fall, lying, run [3]float32
		for _, people := range frames {
			for i, person := range people {
				fall[i] = max(fall[i], person.GetActs().GetFall())
				lying[i] = max(lying[i], person.GetActs().GetLying())
				run[i] = max(run[i], person.GetActs().GetRun())
			}
		}
		done := min(fall[faller], lying[faller], run[runner])
		notDone := max(fall[runner], lying[runner], fall[walker], lying[walker], run[walker])
		if done < 0.5 || notDone >= 0.5 {
			t.Errorf("%s: the faller, the runner and the walker have fall %v, lying %v, run %v", method, fall, lying, run)
		}
	}
}
