package store

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Backup passes on all that is stored and has not been deleted, until send fails. Writers go on meanwhile.
// The queues of the destinations are left out.
func (s *Store) Backup(ctx context.Context, send func(*pb.BackupRecord) error) error {
	if err := s.backUpCameras(ctx, send); err != nil {
		return err
	}
	if err := s.backUpEvents(ctx, send); err != nil {
		return err
	}
	return s.backUpRecordings(ctx, send)
}

// backUpCameras sends each camera straight after its calibrations. Restoring it has its replica load them,
// which leaves that replica no time to save its own over them.
func (s *Store) backUpCameras(ctx context.Context, send func(*pb.BackupRecord) error) error {
	listed := timestamppb.Now()
	cameras, err := s.Cameras(ctx)
	if err != nil {
		return err
	}
	keys, err := s.learned.keys(ctx, ">")
	if err != nil {
		return err
	}
	calibrations := map[string][]string{}
	for _, key := range keys {
		camera := parseEventKey(key).camera
		calibrations[camera] = append(calibrations[camera], key)
	}
	for _, camera := range cameras {
		if err := s.backUpCalibrations(ctx, calibrations[token(camera.GetId())], send); err != nil {
			return err
		}
		delete(calibrations, token(camera.GetId()))
		if err := send(&pb.BackupRecord{Time: listed, Content: &pb.BackupRecord_Camera{Camera: camera}}); err != nil {
			return err
		}
	}
	// A crash can take a new camera's status, which is written lazily, and leave its calibration.
	return s.backUpCalibrations(ctx, slices.Concat(slices.Collect(maps.Values(calibrations))...), send)
}

func (s *Store) backUpCalibrations(ctx context.Context, keys []string, send func(*pb.BackupRecord) error) error {
	for _, key := range keys {
		deleted, err := s.deletionTime(ctx, parseEventKey(key).camera)
		if err != nil {
			return err
		}
		r, err := s.learned.lastFromLeader(ctx, key)
		if err == nil && learnedSince(r, deleted) {
			err = sendCalibration(r, send)
		}
		if optional(err) != nil {
			return err
		}
	}
	return nil
}

func sendCalibration(r record, send func(*pb.BackupRecord) error) error {
	data, err := r.bytes()
	if err != nil {
		return err
	}
	content := &pb.BackupRecord_Calibration{Calibration: &pb.BackupCalibration{Key: r.key, Data: data}}
	return send(&pb.BackupRecord{Time: timestamppb.New(r.time), Content: content})
}

func (s *Store) backUpEvents(ctx context.Context, send func(*pb.BackupRecord) error) error {
	return s.VisitEvents(ctx, Query{}, func(event *pb.Event) (err error) {
		if event.Clip, err = s.Clip(ctx, event); err != nil {
			return err
		}
		stored := event.GetServerEndTime()
		if stored == nil {
			stored = event.GetServerStartTime()
		}
		return send(&pb.BackupRecord{Time: stored, Content: &pb.BackupRecord_Event{Event: event}})
	})
}

func (s *Store) backUpRecordings(ctx context.Context, send func(*pb.BackupRecord) error) error {
	recordings, err := s.Recordings(ctx, Query{})
	if err != nil {
		return err
	}
	for _, recording := range recordings {
		for clip, err := range recording.Clips {
			if err != nil {
				return err
			}
			content := &pb.BackupRecord_Recording{Recording: &pb.BackupRecording{Video: recording.ID, Clip: clip.Clip}}
			if err := send(&pb.BackupRecord{Time: timestamppb.New(clip.Stored), Content: content}); err != nil {
				return err
			}
		}
	}
	return nil
}
