package server_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// awkwardInput is two calm walkers, as some estimator or sender gets them wrong.
type awkwardInput struct {
	// fps is the scene's rate, which is never declared. It is 25 if zero.
	fps float64
	// joint changes each joint's three numbers, and frame then the whole message.
	joint func(index int, values []float32)
	frame func(n int64, message *pb.Frame)
	// declare gives the stream, and flags the file, what their user would.
	declare func(*pb.Camera)
	flags   posefile.Options
	// timeColumn, if set, spells a frame's time for the file.
	timeColumn func(time.Time) any
	// problem is the code that the stream's last reply has, if any.
	problem string
	// settling is how many frames the stream needs to learn what the file's reader sees by looking ahead.
	settling int
}

var inputImage = pose.Resolution{Width: 856, Height: 480}

func (a awkwardInput) messages() []*pb.Frame {
	walkers := scene.New(scene.Config{Seed: 3, Walkers: 2, Resolution: inputImage, FPS: a.fps})
	messages := make([]*pb.Frame, max(20, int(6*walkers.FPS())))
	for n := range int64(len(messages)) {
		seen := walkers.Frame(n)
		for i := range seen.Detections {
			seen.Detections[i].Tracked = true
			seen.Detections[i].Skeleton.Mend(inputImage)
		}
		messages[n] = wire.Frame(&seen)
		for _, detection := range messages[n].Detections {
			for index := 0; a.joint != nil && index < pose.Joints; index++ {
				a.joint(index, detection.Joints[3*index:][:3])
			}
		}
		if a.frame != nil {
			a.frame(n, messages[n])
		}
	}
	return messages
}

// fileScores writes the messages as a table with numbered columns, and returns the scores of each frame's people.
func (a awkwardInput) fileScores(t *testing.T, messages []*pb.Frame) (scores [][]pipeline.Person, err error) {
	var text strings.Builder
	text.WriteString("frame,time,person")
	for i := range len(messages[0].Detections[0].Joints) / 3 {
		fmt.Fprintf(&text, ",x%[1]d,y%[1]d,c%[1]d", i)
	}
	for _, message := range messages {
		var at any = ""
		if a.timeColumn != nil {
			at = a.timeColumn(message.Time.AsTime())
		}
		for _, detection := range message.Detections {
			joints := strings.ReplaceAll(strings.Trim(fmt.Sprint(detection.Joints), "[]"), " ", ",")
			fmt.Fprintf(&text, "\n%d,%v,%d,%s", message.GetNumber(), at, detection.GetTrack(), joints)
		}
	}
	name := filepath.Join(t.TempDir(), "scene.csv")
	must(t, os.WriteFile(name, []byte(text.String()), 0o600))
	a.flags.Resolution = inputImage
	a.flags.Warn = func(error) {}
	input, err := posefile.Open(name, a.flags)
	must(t, err)
	defer input.Close()
	video := input.Videos[0]
	config := pipeline.Config{Resolution: inputImage, FPS: video.FPS, AxesDeclared: video.AxesDeclared}
	local, err := defaultScorer(t).NewStream(config)
	must(t, err)
	for frame, err := range video.Frames() {
		if err != nil {
			return nil, err
		}
		result, err := local.Score(&frame)
		must(t, err)
		scores = append(scores, slices.Clone(result.People))
	}
	return scores, nil
}

func (a awkwardInput) replies(t *testing.T, s *servertest.Server, messages []*pb.Frame) (replies []*pb.StreamResponse) {
	described := wire.Camera(t.Name(), inputImage, 0)
	if a.declare != nil {
		a.declare(described)
	}
	live := open(t, s.Conn, &pb.StreamRequest{Camera: described})
	for _, message := range messages {
		reply := live.ask(&pb.StreamRequest{Frame: message})
		if reply.Refusal != nil || len(reply.Events) > 0 {
			t.Fatalf("calm walkers get the reply %v", reply)
		}
		replies = append(replies, reply)
	}
	problems := replies[len(replies)-1].Problems
	if a.problem == "" && len(problems) > 0 || a.problem != "" && !hasProblem(problems, a.problem) {
		t.Errorf("problems %v, want %q", problems, a.problem)
	}
	return replies
}

func wristAs(x, y, confidence float32) func(int, []float32) {
	return func(index int, values []float32) {
		if index == pose.LeftWrist {
			copy(values, []float32{x, y, confidence})
		}
	}
}

func stampedEvery(period, rounding time.Duration) func(int64, *pb.Frame) {
	return func(n int64, message *pb.Frame) {
		message.Time = timestamppb.New(time.Unix(0, 0).Add(time.Hour + time.Duration(n)*period).Truncate(rounding))
	}
}

func swapAxes(_ int, v []float32) { v[0], v[1] = v[1], v[0] }

func withEightMorePoints(_ int64, message *pb.Frame) {
	for _, detection := range message.Detections {
		detection.Joints = append(detection.Joints, detection.Joints[3*9:]...)
	}
}

func TestAFileAndAStreamGiveTheSameScores(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	nan := float32(math.NaN())
	inSeconds := func(at time.Time) any { return float64(at.UnixMicro()) / 1e6 }
	for name, a := range map[string]awkwardInput{
		"control":               {},
		"0,0 with a confidence": {joint: wristAs(0, 0, 0.37)},
		"a NaN joint":           {joint: wristAs(nan, nan, nan)},
		"a clipped joint":       {joint: wristAs(100, 480, 0.6)},
		"fractions as pixels": {
			joint: func(_ int, v []float32) { v[0], v[1] = v[0]/856, v[1]/480 }, problem: "fractions_as_pixels",
		},
		"pixels as fractions": {
			declare: func(c *pb.Camera) { c.Fractions = true }, flags: posefile.Options{Units: "fractions"},
			problem: "pixels_as_fractions",
		},
		"declared axes": {
			joint: swapAxes, declare: func(c *pb.Camera) { c.Axes = "yx" }, flags: posefile.Options{Axes: "yx"},
		},
		"BODY_25B":   {frame: withEightMorePoints, declare: func(c *pb.Camera) { c.Layout = "body25b" }},
		"5 a second": {fps: 5, frame: stampedEvery(time.Second/5, 0), timeColumn: inSeconds},
		"1.5 a second": {
			fps: 1.5, frame: stampedEvery(time.Second*2/3, time.Microsecond), timeColumn: inSeconds, settling: 10,
			problem: "slow_frames",
		},
		"every 25th frame": {
			fps: 1, frame: func(n int64, f *pb.Frame) { f.Number = new(25 * n) }, problem: "slow_frames",
		},
		"milliseconds": {
			frame: stampedEvery(40*time.Second, 0), timeColumn: inSeconds, problem: "time_in_milliseconds", settling: 110,
		},
		"whole seconds": {fps: 10, frame: stampedEvery(time.Second/10, time.Second), timeColumn: inSeconds, settling: 50},
		"a wild number": {
			frame:   func(n int64, f *pb.Frame) { f.Number = new(n + map[int64]int64{40: 1 << 32}[n]) },
			problem: "frame_numbers",
		},
		"ids that count": {problem: "unstable_ids", frame: func(n int64, f *pb.Frame) {
			for i, detection := range f.Detections {
				detection.Track = new((int64(i) + n/10) % 2)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) { a.expectSameScores(t, s) })
	}
}

func (a awkwardInput) expectSameScores(t *testing.T, s *servertest.Server) {
	messages := a.messages()
	fromFile, err := a.fileScores(t, messages)
	must(t, err)
	replies := a.replies(t, s, messages)
	if len(fromFile) != len(replies) {
		t.Fatalf("the file has %d frames, and the stream %d", len(fromFile), len(replies))
	}
	// Units are scaled there and back in float32. A track that began later has a shorter past.
	tolerance := 0.01
	if a.settling > 0 {
		tolerance = 0.1
	}
	scored := 0
	for n := a.settling; n < len(replies); n++ {
		for i, got := range replies[n].Detections {
			want := fromFile[n][i]
			if (got.Score != nil) != want.Scored || math.Abs(float64(got.GetScore()-want.Score)) > tolerance {
				t.Fatalf("frame %d, person %d: the stream has %v, and the file %+v", n, i, got, want)
			}
			if want.Scored {
				scored++
			}
		}
	}
	if scored < len(replies)-a.settling {
		t.Errorf("only %d people were scored in %d frames", scored, len(replies)-a.settling)
	}
}

func TestNonsenseRaisesNoAlarmAndHasOneCauseInAFileAndAStream(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	for name, a := range map[string]awkwardInput{
		"y before x": {joint: swapAxes, problem: "sideways"},
		"y before x, in fractions": {
			joint: func(_ int, v []float32) { v[0], v[1] = v[1]/480, v[0]/856 }, problem: "sideways",
			declare: func(c *pb.Camera) { c.Fractions = true },
		},
		"y up": {joint: func(_ int, v []float32) { v[1] = 480 - v[1] }, problem: "upside_down"},
		"z for the confidence": {
			joint: func(index int, v []float32) { v[2] = float32(index-10) / 25 }, problem: "bad_confidence",
		},
	} {
		t.Run(name, func(t *testing.T) {
			messages := a.messages()
			replies := a.replies(t, s, messages)
			cause := replies[len(replies)-1].Problems[0].Cause
			if _, err := a.fileScores(t, messages); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("the file's error is %v, want one with %q", err, cause)
			}
		})
	}
	t.Run("another layout", func(t *testing.T) {
		a := awkwardInput{frame: withEightMorePoints, problem: "implausible_bodies"}
		a.declare = func(c *pb.Camera) { c.Layout = "body25" }
		a.replies(t, s, a.messages())
	})
}
