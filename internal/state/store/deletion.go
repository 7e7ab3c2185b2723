package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// A deletion is one write: the time in the camera's settings. Everything that began before that time is refused by
// the writers and hidden by the readers. Purging only frees the room, because a purge cannot be relied on: a crash
// can stop it half way, a replica can write behind it, and JetStream can revive purged records when it rebuilds a
// stream after a crash. The sweep removes what is left over.

// sweepInterval is how often the sweep runs, besides at every start and after a deletion.
const sweepInterval = 10 * time.Minute

// deletes reports whether the camera has been deleted since something of it began.
func (s Settings) deletes(began time.Time) bool {
	return !s.Deleted.IsZero() && !began.After(s.Deleted)
}

// checkNotDeleted returns ErrDeleted if the camera with this key has been deleted since something of it began.
func (s *Store) checkNotDeleted(ctx context.Context, key string, began time.Time) error {
	deleted, err := s.deletionTime(ctx, key)
	if (Settings{Deleted: deleted}).deletes(began) {
		return ErrDeleted
	}
	return err
}

// deletionTime is Settings.Deleted. Only a header is read, so settings that cannot be decoded stop no alarm.
func (s *Store) deletionTime(ctx context.Context, key string) (time.Time, error) {
	r, err := s.settings.lastFromLeader(ctx, key)
	return r.timeIn(deletedHeader), optional(err)
}

// dropDeletedFrames removes the frames from before a deletion from the clip of an event that began after it.
// A clip reaches back before its event, and a replica hears of a deletion a moment late.
func dropDeletedFrames(clip *pb.Clip, startFrame int64, start, deleted time.Time) {
	frames := clip.GetFrames()
	first := slices.IndexFunc(frames, func(frame *pb.ClipFrame) bool { return frame.GetNumber() >= startFrame })
	if first < 0 {
		return
	}
	earliest := frames[first].GetSeconds() - start.Sub(deleted).Seconds()
	clip.Frames = slices.DeleteFunc(frames, func(frame *pb.ClipFrame) bool { return frame.GetSeconds() <= earliest })
}

// DeleteCamera drops all that is held about a camera, or returns ErrNotFound if there is nothing.
// What is left is the time of the deletion, under a hash of the camera's id.
func (s *Store) DeleteCamera(ctx context.Context, camera string) error {
	key := token(camera)
	if err := s.checkAnythingHeld(ctx, camera); err != nil {
		return err
	}
	// A camera that is still streaming goes on as a new one, and what it writes after the deletion must stay.
	purged := []*table{s.events, s.deliveries, s.clips, s.marks, s.recordings, s.learned, s.status}
	lastBefore := map[*table]uint64{}
	for _, t := range purged {
		state, err := t.state(ctx, "")
		if err != nil {
			return err
		}
		lastBefore[t] = state.LastSeq
	}
	_, err := s.modifySettings(ctx, key, func(settings *Settings) error {
		now := time.Now()
		fresh := &pb.CameraSettings{ResetTime: timestamppb.New(now), Version: settings.GetVersion() + 1}
		*settings = Settings{CameraSettings: fresh, Key: key, Version: settings.Version, Deleted: now}
		return nil
	})
	if err != nil {
		return err
	}
	s.events.notify()
	for _, t := range purged {
		filter := key + ".>"
		if t == s.status {
			filter = key
		}
		if _, err := t.purgeThrough(ctx, filter, lastBefore[t]); err != nil {
			break
		}
	}
	// The deletion holds whatever became of the purge. The sweep takes what it missed, or what was written behind it.
	wake(s.sweepWanted)
	return nil
}

// checkAnythingHeld keeps a mistyped id from passing for a deletion. Events and recordings can outlast their camera.
func (s *Store) checkAnythingHeld(ctx context.Context, camera string) error {
	if _, err := s.Camera(ctx, camera); !errors.Is(err, ErrNotFound) {
		return err
	}
	events, err := s.list(ctx, Query{Camera: camera})
	if err != nil || len(events) > 0 {
		return err
	}
	recordings, err := s.Recordings(ctx, Query{Camera: camera})
	if err != nil || len(recordings) > 0 {
		return err
	}
	return ErrNotFound
}

// sweep purges the records that no reader is shown any more: those of deleted cameras, clips and marks whose event is
// gone, and restored ones past their retention, which JetStream counts from the restore.
func (s *Store) sweep(ctx context.Context) error {
	allSettings, err := s.allSettings(ctx)
	if err != nil {
		return err
	}
	if err := s.sweepEvents(ctx, allSettings); err != nil {
		return err
	}
	if err := s.sweepRecordings(ctx, allSettings); err != nil {
		return err
	}
	for _, settings := range allSettings {
		if settings.Deleted.IsZero() {
			continue
		}
		if err := s.sweepCamera(ctx, settings); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) sweepEvents(ctx context.Context, allSettings map[string]Settings) error {
	var void []string
	live := map[string]bool{}
	err := s.eventIndex.read(ctx, func(entries map[string]*entry[eventSummary]) error {
		for key, e := range entries {
			if allSettings[e.summary.key.camera].deletes(e.summary.start) || s.events.hasExpired(e.last().time()) {
				void = append(void, key)
			} else {
				live[key] = true
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range void {
		if _, err := s.removeEvent(ctx, key); err != nil {
			return err
		}
	}
	for _, t := range []*table{s.clips, s.marks} {
		keys, err := t.keys(ctx, ">")
		for _, key := range keys {
			if err == nil && !live[key] {
				err = s.sweepOrphan(ctx, t, key, allSettings[parseEventKey(key).camera])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hasExpired reports whether a record that was first stored at a time is past the table's retention.
func (t *table) hasExpired(stored time.Time) bool { return time.Since(stored) > t.config.MaxAge }

// removeEvent purges an event with its clip and review, and reports whether it was still there.
func (s *Store) removeEvent(ctx context.Context, key string) (removed bool, err error) {
	const all = 1 << 62
	revisions, err := s.events.purgeThrough(ctx, key, all)
	if err != nil {
		return false, err
	}
	return revisions > 0, errors.Join(s.clips.purge(ctx, key), s.marks.purge(ctx, key))
}

// sweepOrphan purges a clip or a review that has no event. A new clip is left, because it is stored before its event.
func (s *Store) sweepOrphan(ctx context.Context, t *table, key string, settings Settings) error {
	r, err := t.last(ctx, key)
	if err != nil || time.Since(r.time) < sweepInterval && !settings.deletes(r.time) {
		return optional(err)
	}
	if _, err := s.events.last(ctx, key); !errors.Is(err, ErrNotFound) {
		return err
	}
	_, err = t.purgeThrough(ctx, key, r.sequence)
	return err
}

func (s *Store) sweepRecordings(ctx context.Context, allSettings map[string]Settings) error {
	keys, err := s.recordings.keys(ctx, ">")
	for _, key := range keys {
		video := parseEventKey(key)
		switch began := idTime(video.id); {
		case err != nil:
			return err
		case allSettings[video.camera].deletes(began):
			err = s.recordings.purge(ctx, key)
		case s.recordings.hasExpired(began):
			err = s.purgeExpiredClips(ctx, key)
		}
	}
	return err
}

func (s *Store) purgeExpiredClips(ctx context.Context, key string) error {
	var expired uint64
	for {
		r, err := s.recordings.next(ctx, key, expired)
		if optional(err) != nil {
			return err
		}
		if err != nil || !s.recordings.hasExpired(r.time) {
			break
		}
		expired = r.sequence
	}
	if expired == 0 {
		return nil
	}
	_, err := s.recordings.purgeThrough(ctx, key, expired)
	return err
}

// sweepCamera purges a deleted camera's old status and calibrations,
// and keeps the time of its deletion for as long as any of its records could last.
func (s *Store) sweepCamera(ctx context.Context, settings Settings) error {
	r, err := s.status.last(ctx, settings.Key)
	if err == nil {
		if _, statusErr := decodeStatus(r, settings); errors.Is(statusErr, ErrNotFound) {
			_, err = s.status.purgeThrough(ctx, r.key, r.sequence)
		}
	}
	if optional(err) != nil {
		return err
	}
	err = s.learned.scanAfter(ctx, scanRange{key: settings.Key + ".*"}, func(r record) error {
		if !learnedSince(r, settings.Deleted) {
			_, err := s.learned.purgeThrough(ctx, r.key, r.sequence)
			return err
		}
		return nil
	})
	if err != nil || s.events.hasExpired(settings.Deleted) && s.recordings.hasExpired(settings.Deleted) {
		return err
	}
	_, err = s.modifySettings(ctx, settings.Key, func(stored *Settings) error {
		return s.renewAfter(s.settings.config.MaxAge/2, stored)
	})
	return err
}

// learnedSince reports whether the writer of a calibration knew of the camera's reset or deletion at a time.
func learnedSince(r record, reset time.Time) bool {
	var learned Learned
	return json.Unmarshal(r.data, &learned) != nil || !learned.Reset.Before(reset)
}
