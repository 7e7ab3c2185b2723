package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Outcomes of Restore that leave the store as it is, besides ErrDeleted.
var (
	ErrPresent   = errors.New("the store has it already")
	ErrExpired   = errors.New("past its retention")
	ErrBadRecord = errors.New("not a record of a backup")
)

var isCalibrationKey = regexp.MustCompile(`^[0-9a-f]{32}\.[0-9a-f]{32}$`).MatchString

// Restore stores one record of a backup, and may change it. BackupService.Restore in the API gives the rules.
func (s *Store) Restore(ctx context.Context, record *pb.BackupRecord) error {
	if err := record.GetTime().CheckValid(); err != nil {
		return fmt.Errorf("%w: it has no valid time", ErrBadRecord)
	}
	stored := record.GetTime().AsTime()
	switch content := record.GetContent().(type) {
	case *pb.BackupRecord_Camera:
		return s.restoreCamera(ctx, content.Camera, stored)
	case *pb.BackupRecord_Calibration:
		return s.restoreCalibration(ctx, content.Calibration, stored)
	case *pb.BackupRecord_Event:
		return s.restoreEvent(ctx, content.Event, stored)
	case *pb.BackupRecord_Recording:
		return s.restoreRecording(ctx, content.Recording, stored)
	}
	return fmt.Errorf("%w: it is empty, or was %w", ErrBadRecord, ErrFormat)
}

func restoredHeaders(stored time.Time) nats.Header {
	header := nats.Header{restoredHeader: {"true"}}
	setTime(header, timeHeader, stored)
	return header
}

// putIfAbsent returns ErrPresent if the key has a record.
func (t *table) putIfAbsent(ctx context.Context, key string, header nats.Header, message proto.Message) error {
	err := t.putWithHeader(ctx, key, header, message, unchangedSince(record{}))
	if isConflict(err) {
		return ErrPresent
	}
	return err
}

func ignorePresent(err error) error {
	if errors.Is(err, ErrPresent) {
		return nil
	}
	return err
}

func (s *Store) restoreCamera(ctx context.Context, camera *pb.CameraInfo, stored time.Time) error {
	if camera.GetId() == "" {
		return fmt.Errorf("%w: a camera has no id", ErrBadRecord)
	}
	key := token(camera.GetId())
	_, err := s.modifySettings(ctx, key, func(settings *Settings) error {
		if settings.deletes(stored) {
			return ErrDeleted
		}
		restored := cmp.Or(proto.CloneOf(camera.GetSettings()), new(pb.CameraSettings))
		// A page that is open on the settings which these replace must not match them.
		if settings.Version != 0 {
			restored.Version = max(restored.GetVersion(), settings.GetVersion()) + 1
		}
		settings.CameraSettings = restored
		settings.id = camera.GetId()
		settings.Restored = time.Now()
		return nil
	})
	if err != nil || camera.GetStatus() == nil {
		return err
	}
	status := &pb.CameraInfo{Id: camera.GetId(), Status: camera.GetStatus()}
	status.Status.Streaming = false
	status.Status.OpenEvent = ""
	status.Status.OpenEvents = nil
	return ignorePresent(s.status.putIfAbsent(ctx, key, restoredHeaders(stored), status))
}

func (s *Store) restoreCalibration(ctx context.Context, calibration *pb.BackupCalibration, stored time.Time) error {
	if !isCalibrationKey(calibration.GetKey()) || !json.Valid(calibration.GetData()) {
		return fmt.Errorf("%w: a calibration is damaged", ErrBadRecord)
	}
	if err := s.checkNotDeleted(ctx, parseEventKey(calibration.GetKey()).camera, stored); err != nil {
		return err
	}
	return s.learned.write(ctx, calibration.GetKey(), restoredHeaders(stored), calibration.GetData())
}

func (s *Store) restoreEvent(ctx context.Context, event *pb.Event, stored time.Time) error {
	if !IsID(event.GetId()) || event.GetCamera() == "" || event.GetServerStartTime() == nil {
		return fmt.Errorf("%w: an event lacks its id, camera or time", ErrBadRecord)
	}
	if s.events.hasExpired(stored) {
		return ErrExpired
	}
	key := eventKey{token(event.GetCamera()), event.GetId()}
	if err := s.checkNotDeleted(ctx, key.camera, event.GetServerStartTime().AsTime()); err != nil {
		return err
	}
	clip := event.GetClip()
	review := &pb.Event{
		Mark: event.GetMark(), MarkVersion: event.GetMarkVersion(), Acknowledgement: event.GetAcknowledgement(),
	}
	event.Clip, event.Mark, event.MarkVersion, event.Acknowledgement = nil, nil, 0, nil

	outcome := s.events.putIfAbsent(ctx, key.String(), restoredHeaders(stored), event)
	// The rest is added to an event that is present too, in case an earlier restore was cut short here.
	err := ignorePresent(outcome)
	if err == nil && proto.Size(review) > 0 {
		header := restoredHeaders(stored)
		header.Set(formatHeader, reviewFormat)
		err = ignorePresent(s.marks.putIfAbsent(ctx, key.String(), header, review))
	}
	if err == nil && clip != nil {
		if err = s.putClip(ctx, key, restoredHeaders(stored), clip, unchangedSince(record{})); isConflict(err) {
			err = nil
		}
	}
	return cmp.Or(err, outcome)
}

func (s *Store) restoreRecording(ctx context.Context, recording *pb.BackupRecording, stored time.Time) error {
	clip := recording.GetClip()
	if !IsID(recording.GetVideo()) || clip.GetCamera() == "" || len(clip.GetFrames()) == 0 {
		return fmt.Errorf("%w: a recording lacks its id, camera or frames", ErrBadRecord)
	}
	if s.recordings.hasExpired(stored) {
		return ErrExpired
	}
	key := eventKey{token(clip.GetCamera()), recording.GetVideo()}
	if err := s.checkNotDeleted(ctx, key.camera, idTime(key.id)); err != nil {
		return err
	}
	// A video's clips are in order, so only those after its last can be added.
	var lastClip pb.Clip
	last, err := s.recordings.read(ctx, key.String(), &lastClip)
	if optional(err) != nil {
		return err
	}
	if frames := lastClip.GetFrames(); len(frames) > 0 && frames[0].GetNumber() >= clip.GetFrames()[0].GetNumber() {
		return ErrPresent
	}
	err = s.recordings.putWithHeader(ctx, key.String(), restoredHeaders(stored), clip, unchangedSince(last))
	if isConflict(err) {
		return ErrPresent
	}
	return err
}
