package scoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// maxClassifyFrames bounds the memory of one person, who is held whole at the model's frame rate.
const maxClassifyFrames = 20_000

var errTooLongToClassify = fmt.Errorf("has more than %d frames: send the part to be classified", maxClassifyFrames)

// Classifying returns the ClassifyService, whose calls take turns with the batch calls.
func (s *Service) Classifying() pb.ClassifyServiceServer { return classifying{service: s} }

type classifying struct {
	pb.UnimplementedClassifyServiceServer
	service *Service
}

// classifyBatch asks for the plain score, so that no calibration is fetched.
type classifyBatch struct{ *pb.ClassifyRequest }

func (classifyBatch) GetScoreKind() pb.ScoreKind {
	return pb.ScoreKind_SCORE_KIND_PLAIN
}
func (classifyBatch) GetStride() int32 { return 0 }

func (c classifying) Classify(ctx context.Context, request *pb.ClassifyRequest) (*pb.ClassifyResponse, error) {
	s := c.service
	served := s.served.Load()
	classifyAll := s.classifyTrajectories
	switch {
	case served.classifier == nil:
		return nil, status.Error(codes.FailedPrecondition, classify.ErrNone.Error())
	case len(request.Frames) > 0 && len(request.Trajectories) > 0:
		return nil, s.invalid("frames", errors.New("cannot go with trajectories: send one or the other"))
	case len(request.Frames) > maxClassifyFrames:
		return nil, s.invalid("frames", errTooLongToClassify)
	case len(request.Frames) > 0:
		classifyAll = s.classifyFrames
	}
	j, err := s.begin(ctx, classifyBatch{request}, skeletonBytes*countSkeletons(request.Frames, request.Trajectories))
	if err != nil {
		return nil, err
	}
	defer s.finish()
	people, err := classifyAll(ctx, j, served.classifier, request)
	if err != nil {
		return nil, err
	}
	response := &pb.ClassifyResponse{Model: served.info.Id}
	for _, person := range people {
		response.People = append(response.People, &pb.PersonClassification{
			Track:          person.Track,
			Classification: convert.VerdictProto(&person.Verdict),
		})
	}
	return response, nil
}

func (s *Service) classifyTrajectories(
	ctx context.Context, j *job, c *classify.Classifier, request *pb.ClassifyRequest,
) ([]classify.Person, error) {
	people := make([]classify.Person, len(request.Trajectories))
	for i, message := range request.Trajectories {
		trajectory, err := j.Trajectory(message)
		if len(trajectory.Frames) > maxClassifyFrames {
			err = errTooLongToClassify
		}
		err = cmp.Or(err, ctx.Err())
		if err == nil {
			people[i].Track = trajectory.Track
			people[i].Verdict, err = c.Classify(j.batch.Resolution, j.batch.FPS, trajectory)
		}
		if err != nil {
			return nil, s.failed(ctx, fmt.Sprintf("trajectories[%d]", i), err)
		}
	}
	return people, nil
}

func (s *Service) classifyFrames(
	ctx context.Context, j *job, c *classify.Classifier, request *pb.ClassifyRequest,
) ([]classify.Person, error) {
	people, err := c.People(ctx, j.batch.Resolution, j.batch.FPS, j.frames(request.Frames))
	if err != nil {
		return nil, s.failed(ctx, fmt.Sprintf("frames[%d]", j.at), err)
	}
	return people, nil
}
