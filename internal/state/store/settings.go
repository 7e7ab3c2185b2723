package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Settings is one version of a camera's settings.
type Settings struct {
	*pb.CameraSettings
	// Key is Key of the camera's id.
	Key string
	// Version rises with each change. It is 0 when nothing is stored.
	Version uint64
}

// Key identifies a camera in its Settings, which have no id once it is deleted.
func Key(camera string) string { return token(camera) }

func decodeSettings(r record) (Settings, error) {
	var info pb.CameraInfo
	err := r.decode(&info)
	return Settings{info.GetSettings(), r.key, r.sequence}, err
}

// Settings returns a camera's settings, which are empty if none are stored.
func (s *Store) Settings(ctx context.Context, camera string) (Settings, error) {
	r, err := s.settings.last(ctx, token(camera))
	if err != nil {
		return Settings{CameraSettings: &pb.CameraSettings{}, Key: token(camera)}, optional(err)
	}
	return decodeSettings(r)
}

// UpdateSettings stores what change makes of a camera's settings. It calls change again if another writer came between.
func (s *Store) UpdateSettings(ctx context.Context, camera string, change func(*pb.CameraSettings) error) (*pb.CameraSettings, error) {
	for {
		settings, err := s.Settings(ctx, camera)
		if err != nil {
			return nil, err
		}
		if err := change(settings.CameraSettings); err != nil {
			return nil, err
		}
		err = s.settings.put(ctx, settings.Key, &pb.CameraInfo{Id: camera, Settings: settings.CameraSettings},
			jetstream.WithExpectLastSequencePerSubject(settings.Version))
		if !isConflict(err) {
			s.settings.notify()
			return settings.CameraSettings, err
		}
	}
}

// FollowSettings passes on every camera's settings, and then each change, until ctx ends.
func (s *Store) FollowSettings(ctx context.Context, changed func(Settings)) error {
	return s.settings.follow(ctx, "*", 0, func(r record) error {
		if settings, err := decodeSettings(r); err != nil {
			s.log.Warn("camera settings cannot be read", "error", err)
		} else {
			changed(settings)
		}
		return nil
	})
}

// RenewSettings keeps a camera's settings from expiring while it streams.
func (s *Store) RenewSettings(ctx context.Context, camera string) error {
	r, err := s.settings.last(ctx, token(camera))
	if err != nil || time.Since(r.time) < s.settings.config.MaxAge/100 {
		return optional(err)
	}
	_, err = s.UpdateSettings(ctx, camera, func(*pb.CameraSettings) error { return nil })
	return err
}
