package scoring

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// batchRequest is what the requests of the batch calls have in common.
type batchRequest interface {
	GetCamera() *skelwatchv1.Camera
	GetScoreKind() skelwatchv1.ScoreKind
	GetStride() int32
}

// job is a batch call that has its turn.
type job struct {
	source
	*served
	batch pipeline.Batch
	at    int // the index of the frame that frames yielded last
}

// begin checks a request and waits for its turn, which finish gives back.
func (s *Service) begin(ctx context.Context, request batchRequest) (*job, error) {
	source, err := s.source(request.GetCamera(), request.GetScoreKind())
	if err != nil {
		return nil, err
	}
	if request.GetStride() < 0 {
		return nil, s.invalid("stride", errors.New("must not be negative"))
	}
	j := &job{source: source, served: s.served.Load(), batch: pipeline.Batch{Config: source.config, Stride: int(request.GetStride()), MaxRows: s.settings.MaxBatchRows}}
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

// frames decodes a clip as it is read. Each frame is valid until the next.
func (j *job) frames(messages []*skelwatchv1.Frame) iter.Seq2[pose.Frame, error] {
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
func (s *Service) ScoreClip(ctx context.Context, request *skelwatchv1.ScoreClipRequest) (*skelwatchv1.ScoreClipResponse, error) {
	j, err := s.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	defer s.finish()
	j.batch.Explain = request.Explain
	results, err := j.scorer.ScoreClip(ctx, j.batch, j.frames(request.Frames))
	if err != nil {
		return nil, s.failed(ctx, fmt.Sprintf("frames[%d]", j.at), err)
	}
	response := &skelwatchv1.ScoreClipResponse{Model: j.info.Id, Frames: make([]*skelwatchv1.FrameScore, len(results))}
	for i := range results {
		result := &results[i]
		response.Frames[i] = &skelwatchv1.FrameScore{Frame: result.Frame, Score: reply.Score(result), Detections: new(reply.Detections).Fill(result.People)}
	}
	return response, nil
}

// ScoreTrajectories scores people whose whole trajectories are known.
func (s *Service) ScoreTrajectories(ctx context.Context, request *skelwatchv1.ScoreTrajectoriesRequest) (*skelwatchv1.ScoreTrajectoriesResponse, error) {
	j, err := s.begin(ctx, request)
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
	response := &skelwatchv1.ScoreTrajectoriesResponse{Model: j.info.Id}
	highest := map[int64]float32{}
	for i, rows := range people {
		scores := &skelwatchv1.TrajectoryScores{Track: trajectories[i].Track, Frames: make([]int64, 0, len(rows)), Scores: make([]float32, 0, len(rows))}
		for row, person := range rows {
			if !person.Scored {
				continue
			}
			frame := trajectories[i].Frames[row]
			scores.Frames, scores.Scores = append(scores.Frames, frame), append(scores.Scores, person.Score)
			if !person.Static {
				highest[frame] = max(highest[frame], person.Score)
			}
		}
		response.Trajectories = append(response.Trajectories, scores)
	}
	response.Frames = slices.Sorted(maps.Keys(highest))
	for _, frame := range response.Frames {
		response.Scores = append(response.Scores, highest[frame])
	}
	return response, nil
}
