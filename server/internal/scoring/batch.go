package scoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// batchRequest is what the requests of the batch calls have in common.
type batchRequest interface {
	GetCamera() *pb.Camera
	GetScoreKind() pb.ScoreKind
	GetStride() int32
}

// What a batch call is reckoned to hold for each skeleton, from scoring it until the reply is encoded.
const (
	skeletonBytes          = 600
	explainedSkeletonBytes = 4000
)

// job is a batch call that has its turn.
type job struct {
	source
	*served
	batch pipeline.Batch
	at    int // the index of the frame that frames yielded last
}

// begin checks a request, reserves so many bytes for it until the call ends, and waits for its turn.
// finish gives the turn back.
func (s *Service) begin(ctx context.Context, request batchRequest, bytes int) (*job, error) {
	source, err := s.newSource(request.GetCamera(), request.GetScoreKind())
	if err != nil {
		return nil, err
	}
	if request.GetStride() < 0 {
		return nil, s.invalid("stride", errors.New("must not be negative"))
	}
	reservation := s.budget.NewReservation()
	context.AfterFunc(ctx, reservation.Release)
	if !reservation.Resize(int64(bytes), memory.Batch) {
		return nil, s.outOfMemory()
	}
	j := &job{
		source: source,
		served: s.served.Load(),
		batch:  pipeline.Batch{Config: source.config, Stride: int(request.GetStride()), MaxRows: s.settings.MaxBatchRows},
	}
	if id := j.batch.Camera; id != "" && !j.batch.Plain {
		j.batch.Calibration = s.monitor.Calibration(ctx, id, j.scorer)
	}
	select {
	case s.batchTurns <- struct{}{}:
		return j, nil
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

func (s *Service) finish() { <-s.batchTurns }

// countSkeletons counts a frame as a skeleton more, and a trajectory's as if they had the smallest layout.
func countSkeletons(frames []*pb.Frame, trajectories []*pb.Trajectory) (count int) {
	const fewestValues = 13 * 3
	for _, frame := range frames {
		count += 1 + len(frame.GetDetections())
	}
	for _, trajectory := range trajectories {
		count += 1 + len(trajectory.GetJoints())/fewestValues
	}
	return count
}

// frames decodes a clip as it is read. Each frame is valid until the next.
func (j *job) frames(messages []*pb.Frame) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		frame := pose.Frame{Number: -1}
		for i, message := range messages {
			j.at = i
			if err := j.decode(&frame, message, frame.Number+1); !yield(frame, err) {
				return
			}
		}
	}
}

// failed is the status of a batch that the pipeline gave up at field.
func (s *Service) failed(ctx context.Context, field string, err error) error {
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	if errors.Is(err, pipeline.ErrTooMuchWork) {
		s.metrics.Reject(metrics.BatchTooLarge)
		return reply.Exhausted("max-batch-rows", s.settings.MaxBatchRows)
	}
	return s.invalid(field, err)
}

// ScoreClip scores frames with the whole clip known.
func (s *Service) ScoreClip(ctx context.Context, request *pb.ScoreClipRequest) (*pb.ScoreClipResponse, error) {
	bytesEach := skeletonBytes
	if request.Explain {
		bytesEach = explainedSkeletonBytes
	}
	j, err := s.begin(ctx, request, bytesEach*countSkeletons(request.Frames, nil))
	if err != nil {
		return nil, err
	}
	defer s.finish()
	j.batch.Explain = request.Explain
	results, err := j.scorer.ScoreClip(ctx, j.batch, j.frames(request.Frames))
	if err != nil {
		return nil, s.failed(ctx, fmt.Sprintf("frames[%d]", j.at), err)
	}
	response := &pb.ScoreClipResponse{Model: j.info.Id, Frames: make([]*pb.FrameScore, len(results))}
	var problems []intake.Problem
	for i := range results {
		result := &results[i]
		response.Frames[i] = &pb.FrameScore{
			Frame:      result.Frame,
			Score:      reply.Score(result),
			Detections: new(reply.Detections).Fill(result),
		}
		response.WarmingUp = response.WarmingUp || result.WarmingUp
		for _, problem := range result.Problems {
			if !slices.ContainsFunc(problems, func(p intake.Problem) bool { return p.Code == problem.Code }) {
				problems = append(problems, problem)
			}
		}
	}
	response.Problems = reply.Problems(problems)
	return response, nil
}

// ScoreTrajectories scores people whose whole trajectories are known.
func (s *Service) ScoreTrajectories(
	ctx context.Context, request *pb.ScoreTrajectoriesRequest,
) (*pb.ScoreTrajectoriesResponse, error) {
	j, err := s.begin(ctx, request, skeletonBytes*countSkeletons(nil, request.Trajectories))
	if err != nil {
		return nil, err
	}
	defer s.finish()
	trajectories := make([]pose.Trajectory, len(request.Trajectories))
	for i, message := range request.Trajectories {
		if trajectories[i], err = j.Trajectory(message); err != nil {
			return nil, s.invalid(fmt.Sprintf("trajectories[%d]", i), err)
		}
	}
	people, err := j.scorer.ScoreTrajectories(ctx, j.batch, trajectories)
	if err != nil {
		return nil, s.failed(ctx, "trajectories", err)
	}
	survey := intake.NewSurvey(j.batch.Resolution, j.batch.AxesDeclared)
	survey.ObserveTrajectories(trajectories, cmp.Or(j.batch.FPS, j.info.Fps))
	response := &pb.ScoreTrajectoriesResponse{Model: j.info.Id, Problems: reply.Problems(survey.Problems())}
	highest := map[int64]float32{}
	for i, steps := range people {
		response.Trajectories = append(response.Trajectories, trajectoryScores(trajectories[i], steps, j.scorer.Taught()))
		for step, person := range steps {
			if frame := trajectories[i].Frames[step]; person.Scored && !person.Static {
				highest[frame] = max(highest[frame], person.Score)
			}
		}
	}
	response.Frames = slices.Sorted(maps.Keys(highest))
	for _, frame := range response.Frames {
		response.Scores = append(response.Scores, highest[frame])
	}
	return response, nil
}

// trajectoryScores lists the steps of a trajectory that have a score.
func trajectoryScores(trajectory pose.Trajectory, steps []pipeline.Person, taught []string) *pb.TrajectoryScores {
	scores := &pb.TrajectoryScores{
		Track:  trajectory.Track,
		Frames: make([]int64, 0, len(steps)),
		Scores: make([]float32, 0, len(steps)),
		Acts:   make([]*pb.Acts, 0, len(steps)),
	}
	for step := range steps {
		if person := &steps[step]; person.Scored {
			scores.Frames = append(scores.Frames, trajectory.Frames[step])
			scores.Scores = append(scores.Scores, person.Score)
			scores.Acts = append(scores.Acts, reply.Acts(&person.Acts, taught))
		}
	}
	return scores
}
