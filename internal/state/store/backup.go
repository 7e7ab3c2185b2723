package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Backup passes on all that is stored and has not been deleted, until send fails. Writers go on meanwhile.
// The queues of the destinations are left out.
func (s *Store) Backup(ctx context.Context, send func(*pb.BackupRecord) error) error {
	// Calibrations come before their cameras, because restoring a camera has its replica load them.
	for _, part := range []func(context.Context, func(*pb.BackupRecord) error) error{
		s.backUpCalibrations, s.backUpCameras, s.backUpEvents, s.backUpRecordings,
	} {
		if err := part(ctx, send); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) backUpCalibrations(ctx context.Context, send func(*pb.BackupRecord) error) error {
	allSettings, err := s.allSettings(ctx)
	if err != nil {
		return err
	}
	keys, err := s.learned.keys(ctx, ">")
	if err != nil {
		return err
	}
	for _, key := range keys {
		r, err := s.learned.lastFromLeader(ctx, key)
		if err == nil && learnedSince(r, allSettings[parseEventKey(key).camera].Deleted) {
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

func (s *Store) backUpCameras(ctx context.Context, send func(*pb.BackupRecord) error) error {
	listed := timestamppb.New(time.Now())
	cameras, err := s.Cameras(ctx)
	if err != nil {
		return err
	}
	for _, camera := range cameras {
		if err := send(&pb.BackupRecord{Time: listed, Content: &pb.BackupRecord_Camera{Camera: camera}}); err != nil {
			return err
		}
	}
	return nil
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
