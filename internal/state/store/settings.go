package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// The headers of a record of settings, which hold the fields of Settings with those names.
const (
	versionHeader     = "Skelwatch-Version"
	deletedHeader     = "Skelwatch-Deleted"
	restoreTimeHeader = "Skelwatch-Restore-Time"
)

// Settings is one version of a camera's settings.
type Settings struct {
	*pb.CameraSettings
	// Key is Key of the camera's id.
	Key string
	// Version rises with each write, also after the store has lost its data. It is 0 when nothing is stored.
	// CameraSettings.Version is another count, of operators' changes alone.
	Version uint64
	// Deleted is when the camera was last deleted. Nothing that began before then may be kept or stored.
	Deleted time.Time
	// Restored is when a backup last replaced what the camera has learned.
	Restored time.Time

	// id is empty for a camera that has had no settings since it was deleted.
	id string
}

// Key identifies a camera in its Settings, which have no id once it is deleted.
func Key(camera string) string { return token(camera) }

func decodeSettings(r record) (Settings, error) {
	var info pb.CameraInfo
	err := r.decode(&info)
	settings := Settings{
		CameraSettings: info.GetSettings(), Key: r.key, id: info.GetId(),
		Version: uint64(r.numberIn(versionHeader)),
		Deleted: r.timeIn(deletedHeader), Restored: r.timeIn(restoreTimeHeader),
	}
	if settings.CameraSettings == nil {
		settings.CameraSettings = new(pb.CameraSettings)
	}
	if settings.Version == 0 {
		settings.Version = uint64(r.time.UnixMicro())
	}
	return settings, err
}

func (s *Store) summariseSettings(settings *Settings, r record) {
	var err error
	if *settings, err = decodeSettings(r); err != nil {
		s.log.Warn("camera settings cannot be read", "error", err)
	}
}

// settingsFrom decodes the outcome of reading a camera's settings, which are empty if none are stored.
func settingsFrom(key string, r record, err error) (Settings, error) {
	if err != nil {
		return Settings{CameraSettings: new(pb.CameraSettings), Key: key}, optional(err)
	}
	return decodeSettings(r)
}

// Settings returns a camera's settings, which are empty if none are stored.
// In a cluster any copy answers, so it works during an election, and may be a moment late.
func (s *Store) Settings(ctx context.Context, camera string) (Settings, error) {
	r, err := s.settings.last(ctx, token(camera))
	return settingsFrom(token(camera), r, err)
}

// latestSettings is Settings by key, and never late.
func (s *Store) latestSettings(ctx context.Context, key string) (Settings, error) {
	r, err := s.settings.lastFromLeader(ctx, key)
	return settingsFrom(key, r, err)
}

// errUnchanged ends a compare-and-set that has nothing to write.
var errUnchanged = errors.New("unchanged")

// modifySettings stores what change makes of a camera's settings, by compare-and-set.
// It calls change again if another writer came between.
func (s *Store) modifySettings(ctx context.Context, key string, change func(*Settings) error) (Settings, error) {
	for {
		r, err := s.settings.lastFromLeader(ctx, key)
		settings, err := settingsFrom(key, r, err)
		if err == nil {
			err = change(&settings)
		}
		if errors.Is(err, errUnchanged) {
			return settings, nil
		}
		if err != nil {
			return settings, err
		}
		settings.Version = max(settings.Version+1, uint64(time.Now().UnixMicro()))
		header := nats.Header{versionHeader: {strconv.FormatUint(settings.Version, 10)}}
		setTime(header, deletedHeader, settings.Deleted)
		setTime(header, restoreTimeHeader, settings.Restored)
		info := &pb.CameraInfo{Id: settings.id, Settings: settings.CameraSettings}
		err = s.settings.putWithHeader(ctx, key, header, info, unchangedSince(r))
		if !isConflict(err) {
			s.settings.notify()
			return settings, err
		}
	}
}

// UpdateSettings makes an operator's change to a camera's settings, and raises their version. It may call change
// more than once. With the version that the operator saw, it fails with ErrConflict if that is not the latest, and
// with ErrNotFound if the camera is gone.
func (s *Store) UpdateSettings(
	ctx context.Context, camera string, seen *int64, change func(*pb.CameraSettings) error,
) (*pb.CameraSettings, error) {
	settings, err := s.modifySettings(ctx, token(camera), func(settings *Settings) error {
		if seen != nil {
			if _, err := s.describeCamera(ctx, *settings); err != nil {
				return err
			}
			if *seen != settings.GetVersion() {
				return ErrConflict
			}
		}
		settings.id = camera
		settings.CameraSettings.Version++
		return change(settings.CameraSettings)
	})
	if err != nil {
		return nil, err
	}
	return settings.CameraSettings, nil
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

// KeepSettings keeps a streaming camera's settings from expiring. If the store has lost them,
// it writes back the ones that the camera is using, so that operators see what is in force.
func (s *Store) KeepSettings(ctx context.Context, camera string, inUse Settings) error {
	_, err := s.modifySettings(ctx, token(camera), func(stored *Settings) error {
		if stored.Version == 0 && inUse.Version != 0 {
			*stored = inUse
			return nil
		}
		return s.renewAfter(s.settings.config.MaxAge/100, stored)
	})
	return err
}

// renewAfter is a change for modifySettings that writes settings again, as they are, once they have reached an age.
func (s *Store) renewAfter(age time.Duration, stored *Settings) error {
	if stored.Version == 0 || time.Since(time.UnixMicro(int64(stored.Version))) < age {
		return errUnchanged
	}
	return nil
}
