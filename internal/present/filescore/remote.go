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
	stream, err := r.Client.OpenStream(ctx, &pb.StreamRequest{Camera: camera(video), ScoreKind: method.kind(), Explain: method.Explain, Replay: true})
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
			if readErr = err; err != nil {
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
	results := decoder{clock: pose.Clock{FPS: video.FPS}}
	for frame := range sent {
		reply, err := stream.Recv()
		if err != nil {
			return err
		}
		if refusal := reply.GetRefusal(); refusal != nil {
			return fmt.Errorf("%s: the server refused frame %d: %s: %s", video.Path, frame.Number, refusal.GetField(), refusal.GetMessage())
		}
		if err := results.visit(&frame, reply.Score, reply.GetDetections(), visit); err != nil {
			return err
		}
	}
	return cmp.Or(readErr, ctx.Err())
}

func (r Remote) scoreClip(ctx context.Context, video *posefile.Video, method Method, visit pipeline.Visitor) error {
	request := &pb.ScoreClipRequest{Camera: camera(video), Stride: int32(method.Stride), ScoreKind: method.kind(), Explain: method.Explain}
	var frames []pose.Frame
	for frame, err := range video.Frames() {
		if err != nil {
			return err
		}
		frames, request.Frames = append(frames, frame), append(request.Frames, method.encode(&frame))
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
	results := decoder{clock: pose.Clock{FPS: video.FPS}}
	for i, answer := range reply.GetFrames() {
		if err := results.visit(&frames[i], answer.Score, answer.GetDetections(), visit); err != nil {
			return err
		}
	}
	return nil
}

// Classify implements Scorer.
func (r Remote) Classify(ctx context.Context, video *posefile.Video, person pose.Trajectory) (classify.Verdict, error) {
	request := &pb.ClassifyRequest{Camera: camera(video), Trajectories: []*pb.Trajectory{wire.Trajectory(person)}}
	reply, err := pb.NewClassifyServiceClient(r.Client).Classify(ctx, request)
	if status.Code(err) == codes.FailedPrecondition { // The model has no classifier.
		err = nil
	}
	if len(reply.GetPeople()) == 0 {
		return classify.Verdict{}, err
	}
	return classify.FromProto(reply.GetPeople()[0].GetClassification()), nil
}

func camera(video *posefile.Video) *pb.Camera {
	return wire.Camera(video.Camera, video.Resolution, video.FPS)
}

func (m Method) kind() pb.ScoreKind {
	if m.Plain {
		return pb.ScoreKind_SCORE_KIND_PLAIN
	}
	return pb.ScoreKind_SCORE_KIND_CALIBRATED
}

func (m Method) encode(frame *pose.Frame) *pb.Frame {
	for i := 0; m.Retrack && i < len(frame.Detections); i++ {
		frame.Detections[i].Tracked = false
	}
	return wire.Frame(frame)
}

// decoder turns one video's replies back into the pipeline's results. Of an explanation it keeps the factors.
type decoder struct {
	clock  pose.Clock
	result pipeline.Result
}

func (d *decoder) visit(frame *pose.Frame, score *float32, people []*pb.DetectionScore, visit pipeline.Visitor) error {
	if len(people) != len(frame.Detections) {
		return fmt.Errorf("frame %d: the server answered %d detections of %d", frame.Number, len(people), len(frame.Detections))
	}
	r := &d.result
	r.Time, r.Frame, r.Score, r.Scored, r.People = d.clock.Advance(frame), frame.Number, 0, score != nil, r.People[:0]
	if r.Scored {
		r.Score = *score
	}
	for _, p := range people {
		person := pipeline.Person{Track: p.GetTrack(), Tracked: p.Track != nil, Score: p.GetScore(), Scored: p.Score != nil, Static: p.GetMotionless()}
		if why := p.GetExplanation(); why != nil {
			person.Explanation = &pipeline.Explanation{}
			for _, factor := range why.GetFactors() {
				person.Explanation.Factors = append(person.Explanation.Factors, pipeline.Factor{Name: factor.GetName(), Share: factor.GetShare()})
			}
		}
		r.People = append(r.People, person)
	}
	return visit(frame, r)
}
