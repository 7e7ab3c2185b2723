package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const (
	// ReportInterval is how often a streaming camera's status is put.
	ReportInterval = 5 * time.Second
	// Silence is how long a camera goes without a frame, or its status without a report,
	// before it counts as not streaming.
	Silence = 3 * ReportInterval
)

// PutStatus replaces a camera's status.
func (s *Store) PutStatus(ctx context.Context, camera string, status *pb.CameraStatus) error {
	return s.status.put(ctx, token(camera), &pb.CameraInfo{Id: camera, Status: status})
}

// decodeStatus returns a camera's id and status, or ErrNotFound if the camera has been deleted since.
func decodeStatus(r record, settings Settings) (*pb.CameraInfo, error) {
	info := new(pb.CameraInfo)
	if err := r.decode(info); err != nil {
		return nil, err
	}
	seen := r.time
	if lastFrame := info.GetStatus().GetLastFrameTime(); lastFrame != nil {
		seen = lastFrame.AsTime()
	}
	deleted := settings.Deleted
	// The first release noted a deletion only as a reset time without an id.
	if reset := settings.GetResetTime(); settings.id == "" && reset != nil {
		deleted = reset.AsTime()
	}
	if !deleted.IsZero() && !seen.After(deleted) {
		return nil, ErrNotFound
	}
	return info, nil
}

// Cameras returns every camera that has a status or settings, sorted by id.
func (s *Store) Cameras(ctx context.Context) ([]*pb.CameraInfo, error) {
	allSettings, err := s.allSettings(ctx)
	if err != nil {
		return nil, err
	}
	byKey := map[string]*pb.CameraInfo{}
	for key, settings := range allSettings {
		if settings.id != "" {
			byKey[key] = &pb.CameraInfo{Id: settings.id}
		}
	}
	err = s.status.scan(ctx, "*", func(r record) error {
		info, err := decodeStatus(r, allSettings[r.key])
		if err == nil {
			byKey[r.key] = info
		}
		return optional(err)
	})
	if err != nil {
		return nil, err
	}
	for key, info := range byKey {
		info.Settings = proto.CloneOf(allSettings[key].CameraSettings)
	}
	cameras := slices.SortedFunc(maps.Values(byKey), func(a, b *pb.CameraInfo) int {
		return strings.Compare(a.GetId(), b.GetId())
	})
	return cameras, s.countEvents(ctx, byKey)
}

// allSettings returns the stored settings by key. The caller must not change them.
func (s *Store) allSettings(ctx context.Context) (map[string]Settings, error) {
	all := map[string]Settings{}
	return all, s.settingsIndex.read(ctx, func(entries map[string]*entry[Settings]) error {
		for key, e := range entries {
			all[key] = e.summary
		}
		return nil
	})
}

// Camera returns one camera, or ErrNotFound.
func (s *Store) Camera(ctx context.Context, camera string) (*pb.CameraInfo, error) {
	settings, err := s.latestSettings(ctx, token(camera))
	if err != nil {
		return nil, err
	}
	info, err := s.describeCamera(ctx, settings)
	if err != nil {
		return nil, err
	}
	return info, s.countEvents(ctx, map[string]*pb.CameraInfo{settings.Key: info})
}

// describeCamera joins a camera's settings and its status. It returns ErrNotFound for a camera that has neither.
func (s *Store) describeCamera(ctx context.Context, settings Settings) (*pb.CameraInfo, error) {
	var info *pb.CameraInfo
	r, err := s.status.last(ctx, settings.Key)
	if err == nil {
		info, err = decodeStatus(r, settings)
	}
	if optional(err) != nil || info == nil && settings.id == "" {
		return nil, err
	}
	if info == nil {
		info = &pb.CameraInfo{Id: settings.id}
	}
	if settings.Version != 0 {
		info.Settings = settings.CameraSettings
	}
	return info, nil
}

func (s *Store) countEvents(ctx context.Context, byKey map[string]*pb.CameraInfo) error {
	return s.eachEvent(ctx, func(event indexedEvent) {
		info := byKey[event.key.camera]
		if info == nil || event.key.isOutage() {
			return
		}
		info.Events++
		if event.isMarked() {
			info.MarkedEvents++
		}
		if event.falseAlarm {
			info.FalseAlarms++
		}
	})
}

// ResetCamera thaws a camera and gives it a new reset time, which voids what it
// has learned under every model, both here and in a replica that is streaming it.
func (s *Store) ResetCamera(ctx context.Context, camera string) error {
	_, err := s.modifySettings(ctx, token(camera), func(settings *Settings) error {
		if _, err := s.describeCamera(ctx, *settings); err != nil {
			return err
		}
		settings.id = camera
		settings.CameraSettings.Version++
		settings.ResetTime = timestamppb.Now()
		settings.Frozen = false
		return nil
	})
	return err
}
