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
	// Silence is how long a camera goes without a frame, or its status without a report, before it counts as not streaming.
	Silence = 3 * ReportInterval
)

// PutStatus replaces a camera's status.
func (s *Store) PutStatus(ctx context.Context, camera string, status *pb.CameraStatus) error {
	return s.status.put(ctx, token(camera), &pb.CameraInfo{Id: camera, Status: status})
}

// Cameras returns every camera that has a status or settings, sorted by id.
func (s *Store) Cameras(ctx context.Context) ([]*pb.CameraInfo, error) {
	byToken := map[string]*pb.CameraInfo{}
	for _, t := range []*table{s.settings, s.status} {
		err := t.scan(ctx, "*", func(r record) error {
			var part pb.CameraInfo
			if err := r.decode(&part); err != nil {
				return err
			}
			if known := byToken[r.key]; t == s.status && known != nil {
				part.Settings = known.GetSettings()
			}
			byToken[r.key] = &part
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(byToken, func(_ string, c *pb.CameraInfo) bool { return c.GetId() == "" })
	cameras := slices.SortedFunc(maps.Values(byToken), func(a, b *pb.CameraInfo) int { return strings.Compare(a.GetId(), b.GetId()) })
	return cameras, s.countEvents(ctx, "*", byToken)
}

// Camera returns one camera, or ErrNotFound.
func (s *Store) Camera(ctx context.Context, camera string) (*pb.CameraInfo, error) {
	key, info := token(camera), &pb.CameraInfo{}
	for _, t := range []*table{s.settings, s.status} {
		var part pb.CameraInfo
		if _, err := t.read(ctx, key, &part); optional(err) != nil {
			return nil, err
		}
		proto.Merge(info, &part)
	}
	if info.GetId() == "" {
		return nil, ErrNotFound
	}
	return info, s.countEvents(ctx, key, map[string]*pb.CameraInfo{key: info})
}

func (s *Store) countEvents(ctx context.Context, cameraKey string, byToken map[string]*pb.CameraInfo) error {
	events, err := s.eventKeys(ctx)
	if err != nil {
		return err
	}
	marks, err := s.readMarks(ctx, cameraKey)
	if err != nil {
		return err
	}
	for _, key := range events {
		info := byToken[key.camera]
		if info == nil {
			continue
		}
		info.Events++
		if mark := marks[key]; mark != nil {
			info.MarkedEvents++
			if mark.GetFalseAlarm() {
				info.FalseAlarms++
			}
		}
	}
	return nil
}

// ResetCamera thaws a camera and gives it a new reset time, which voids what it
// has learned under every model, both here and in a replica that is streaming it.
func (s *Store) ResetCamera(ctx context.Context, camera string) error {
	if _, err := s.Camera(ctx, camera); err != nil {
		return err
	}
	_, err := s.UpdateSettings(ctx, camera, func(settings *pb.CameraSettings) error {
		settings.ResetTime, settings.Frozen = timestamppb.Now(), false
		return nil
	})
	return err
}

// DeleteCamera drops all that is held about a camera. What is left is a reset
// time under a hash of its id, so that no replica writes back what it remembers.
func (s *Store) DeleteCamera(ctx context.Context, camera string) error {
	// A mistyped id must not pass for a deletion. The purge runs all the same, because events can outlast their camera's status.
	_, unknown := s.Camera(ctx, camera)
	key := token(camera)
	if unknown == nil {
		if err := s.settings.put(ctx, key, &pb.CameraInfo{Settings: &pb.CameraSettings{ResetTime: timestamppb.Now()}}); err != nil {
			return err
		}
		s.settings.notify()
	}
	for _, t := range []*table{s.learned, s.events, s.clips, s.marks, s.recordings, s.deliveries} {
		if err := t.purge(ctx, key+".>"); err != nil {
			return err
		}
	}
	if unknown != nil {
		return unknown
	}
	return s.status.purge(ctx, key)
}
