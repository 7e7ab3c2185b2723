package scoring

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// Settings are the service's flags.
type Settings struct {
	CameraSettings `embed:""`
	MaxStreams     int           `default:"10000" help:"Streams open at once."`
	MaxBatchRows   int           `default:"500000" help:"Skeletons in a Score call, counted at the model's frame rate."`
	MaxResumable   int           `default:"2000" help:"Cameras whose tracks are kept while they reconnect."`
	ResumeTime     time.Duration `default:"30s" help:"How long those tracks are kept."`
	TakeoverTime   time.Duration `default:"5s" help:"Silence after which another sender may take a camera id."`
	// Cameras overrides CameraSettings by camera id. A zero field overrides nothing.
	Cameras map[string]CameraSettings `kong:"-"`
}

// CameraSettings are the settings that can differ from camera to camera.
type CameraSettings struct {
	Score     string        `yaml:"score" default:"calibrated" help:"The score for requests that name none: calibrated or plain."`
	TrackIDs  string        `yaml:"track-ids" name:"track-ids" default:"use" help:"What to do with the track ids that clients send: use or ignore."`
	MaxPeople int           `yaml:"max-people" default:"300" help:"People in a frame."`
	MaxTracks int           `yaml:"max-tracks" default:"1000" help:"Tracks on a camera."`
	IdleTime  time.Duration `yaml:"idle-time" default:"5m" help:"Silence after which a stream is closed."`
}

// Check reports the first setting that cannot be meant.
func (s *Settings) Check() error {
	if min(s.MaxStreams, s.MaxBatchRows, s.MaxResumable) < 1 || min(s.ResumeTime, s.TakeoverTime) <= 0 {
		return errors.New("max-streams, max-batch-rows, max-resumable, resume-time and takeover-time must be positive")
	}
	if err := s.check(); err != nil {
		return err
	}
	for id := range s.Cameras {
		if err := s.of(id).check(); err != nil {
			return fmt.Errorf("camera %q: %w", id, err)
		}
	}
	return nil
}

func (c CameraSettings) check() error {
	switch {
	case c.Score != "calibrated" && c.Score != "plain":
		return fmt.Errorf("score %q: want calibrated or plain", c.Score)
	case c.TrackIDs != "use" && c.TrackIDs != "ignore":
		return fmt.Errorf("track-ids %q: want use or ignore", c.TrackIDs)
	case c.MaxPeople < 1 || c.MaxPeople > pose.MaxDetections:
		return fmt.Errorf("max-people %d: want 1 to %d", c.MaxPeople, pose.MaxDetections)
	case c.MaxTracks < 1 || c.IdleTime <= 0:
		return errors.New("max-tracks and idle-time must be positive")
	}
	return nil
}

// MostPeople is the largest max-people of any camera.
func (s *Settings) MostPeople() int {
	most := s.MaxPeople
	for _, camera := range s.Cameras {
		most = max(most, camera.MaxPeople)
	}
	return most
}

func (s *Settings) of(camera string) CameraSettings {
	own := s.Cameras[camera]
	return CameraSettings{
		Score:     cmp.Or(own.Score, s.Score),
		TrackIDs:  cmp.Or(own.TrackIDs, s.TrackIDs),
		MaxPeople: cmp.Or(own.MaxPeople, s.MaxPeople),
		MaxTracks: cmp.Or(own.MaxTracks, s.MaxTracks),
		IdleTime:  cmp.Or(own.IdleTime, s.IdleTime),
	}
}
