package filescore

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// inFlight frames may be on their way, so that the network's delay is paid once and not for each.
const inFlight = 256

// Remote scores on a server, as a replay: the server keeps nothing of it.
type Remote struct{ Client *client.Client }

// Score implements Scorer.
func (r Remote) Score(ctx context.Context, video *posefile.Video, method Method, visit pipeline.Visitor) error {
	if method.Batch {
		return r.scoreClip(ctx, video, method, visit)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := &pb.StreamRequest{Camera: camera(video), ScoreKind: method.kind(), Explain: method.Explain, Replay: true}
	stream, err := r.Client.OpenStream(ctx, first)
	if err != nil {
		return err
	}
	defer stream.Close()
	sent := make(chan pose.Frame, inFlight)
	var readErr error
	// After an error nobody waits for this goroutine, which may itself be waiting for standard input.
	go func() {
		defer close(sent)
		defer stream.CloseSend()
		for frame, err := range video.Frames() {
			if err != nil {
				readErr = err
				return
			}
			message := method.encode(&frame)
			select {
			case sent <- frame:
			case <-ctx.Done():
				return
			}
			if stream.Send(message) != nil {
				return // Recv gives the cause.
			}
		}
	}()
	results := replyDecoder{clock: pose.Clock{FPS: video.FPS}}
	for frame := range sent {
		reply, err := stream.Recv()
		if err != nil {
			return err
		}
		if refusal := reply.GetRefusal(); refusal != nil {
			return fmt.Errorf("%s: the server refused frame %d: %s: %s",
				video.Path, frame.Number, refusal.GetField(), refusal.GetMessage())
		}
		results.setState(reply.GetModel(), reply.GetWarmingUp(), reply.GetProblems())
		if err := results.visit(&frame, reply.Score, reply.GetDetections(), visit); err != nil {
			return err
		}
	}
	return cmp.Or(readErr, ctx.Err())
}

func (r Remote) scoreClip(ctx context.Context, video *posefile.Video, method Method, visit pipeline.Visitor) error {
	request := &pb.ScoreClipRequest{
		Camera: camera(video), Stride: int32(method.Stride), ScoreKind: method.kind(), Explain: method.Explain,
	}
	var frames []pose.Frame
	for frame, err := range video.Frames() {
		if err != nil {
			return err
		}
		frames = append(frames, frame)
		request.Frames = append(request.Frames, method.encode(&frame))
	}
	if len(frames) == 0 {
		return nil
	}
	reply, err := r.Client.ScoreClip(ctx, request)
	if err != nil {
		return err
	}
	if len(reply.GetFrames()) != len(frames) {
		return fmt.Errorf("the server answered %d frames of %d", len(reply.GetFrames()), len(frames))
	}
	results := replyDecoder{clock: pose.Clock{FPS: video.FPS}}
	results.setState(reply.GetModel(), reply.GetWarmingUp(), reply.GetProblems())
	for i, answer := range reply.GetFrames() {
		if err := results.visit(&frames[i], answer.Score, answer.GetDetections(), visit); err != nil {
			return err
		}
	}
	return nil
}

// Classify implements Scorer.
func (r Remote) Classify(
	ctx context.Context, video *posefile.Video, fps float64, people []pose.Trajectory,
) (*classify.Verdict, error) {
	if len(people) == 0 {
		return nil, nil
	}
	request := &pb.ClassifyRequest{
		Camera:       wire.Camera(video.Camera, video.Resolution, fps),
		Trajectories: []*pb.Trajectory{wire.Trajectory(oneAfterAnother(people, fps))},
	}
	reply, err := pb.NewClassifyServiceClient(r.Client).Classify(ctx, request)
	if status.Code(err) == codes.FailedPrecondition { // The model has no classifier.
		return nil, nil
	}
	if err != nil || len(reply.GetPeople()) == 0 {
		return nil, err
	}
	return new(convert.Verdict(reply.GetPeople()[0].GetClassification())), nil
}

// oneAfterAnother joins people into one trajectory, with gaps too long to be filled in. The server gives a verdict
// for each trajectory, pooled over its unbroken stretches, so this gets the one on all the people together.
func oneAfterAnother(people []pose.Trajectory, fps float64) pose.Trajectory {
	const gapSeconds = 10
	var joined pose.Trajectory
	var start int64
	for _, person := range people {
		for _, frame := range person.Frames {
			joined.Frames = append(joined.Frames, start+frame-person.Frames[0])
		}
		joined.Skeletons = append(joined.Skeletons, person.Skeletons...)
		start = joined.Frames[len(joined.Frames)-1] + int64(gapSeconds*fps) + 1
	}
	return joined
}

func camera(video *posefile.Video) *pb.Camera {
	message := wire.Camera(video.Camera, video.Resolution, video.FPS)
	if video.AxesDeclared {
		message.Axes = "xy" // The reader has already swapped them if they were not.
	}
	return message
}

func (m Method) kind() pb.ScoreKind {
	if m.Plain {
		return pb.ScoreKind_SCORE_KIND_PLAIN
	}
	return pb.ScoreKind_SCORE_KIND_CALIBRATED
}

func (m Method) encode(frame *pose.Frame) *pb.Frame {
	if m.Retrack {
		for i := range frame.Detections {
			frame.Detections[i].Tracked = false
		}
	}
	return wire.Frame(frame)
}
