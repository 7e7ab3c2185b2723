package scoring

import (
	"fmt"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// source is how one camera's frames are read and scored.
type source struct {
	*wire.Decoder
	config    pipeline.Config
	maxPeople int
	idleTime  time.Duration
}

func (s *Service) newSource(camera *pb.Camera, kind pb.ScoreKind) (source, error) {
	decoder, err := wire.NewDecoder(camera)
	if err != nil {
		return source{}, s.invalid("", err)
	}
	if _, known := pb.ScoreKind_name[int32(kind)]; !known {
		return source{}, s.invalid("score_kind", fmt.Errorf("%d is not known to this server", kind))
	}
	settings := s.settings.of(camera.Id)
	plain := kind == pb.ScoreKind_SCORE_KIND_PLAIN
	if kind == pb.ScoreKind_SCORE_KIND_UNSPECIFIED {
		plain = settings.Score == "plain"
	}
	config := pipeline.Config{
		Camera:       camera.Id,
		Resolution:   decoder.Resolution,
		FPS:          camera.Fps,
		AxesDeclared: camera.Axes != "",
		Plain:        plain,
		Retrack:      settings.TrackIDs == "ignore",
		MaxTracks:    settings.MaxTracks,
	}
	return source{decoder, config, settings.MaxPeople, settings.IdleTime}, nil
}

// decode is Decoder.Frame within the camera's limit on people.
func (s *source) decode(frame *pose.Frame, message *pb.Frame, next int64) error {
	if people := len(message.Detections); people > s.maxPeople {
		frame.Number = next
		if message.Number != nil {
			frame.Number = *message.Number
		}
		return wire.TooManyPeople(people, s.maxPeople)
	}
	return s.Frame(frame, message, next)
}
