package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// PutRecording adds a clip, which has frames, to a recorded video. A video is one stream's frames, under an id from
// NewID. Repeating it after an error stores the clip once. It fails with ErrDeleted for a video that began before its
// camera was deleted.
func (s *Store) PutRecording(ctx context.Context, video string, clip *pb.Clip) error {
	key := eventKey{token(clip.GetCamera()), video}
	if err := s.checkNotDeleted(ctx, key.camera, idTime(video)); err != nil {
		return err
	}
	once := jetstream.WithMsgID(fmt.Sprint(video, ".", clip.GetFrames()[0].GetNumber()))
	return s.recordings.put(ctx, key.String(), clip, once)
}

// Recording is one recorded video.
type Recording struct {
	ID string
	// Began is by the server's clock, within a few seconds of the first frame.
	Began time.Time
	// Clips yields its pieces in order. There may be none within the query's times and cameras.
	Clips iter.Seq2[RecordedClip, error]
}

// RecordedClip is a piece of a recorded video.
type RecordedClip struct {
	*pb.Clip
	// Stored is by the server's clock, and after the clip's last frame.
	Stored time.Time
}

// Recordings lists the recorded videos, cut to what was stored within the query's times.
func (s *Store) Recordings(ctx context.Context, query Query) ([]Recording, error) {
	keys, last, err := s.videoKeys(ctx, query.Camera)
	recordings := make([]Recording, len(keys))
	for i, key := range keys {
		recordings[i] = Recording{key.id, idTime(key.id), s.recordedClips(ctx, key, query, last)}
	}
	return recordings, err
}

// videoKeys lists the videos that have not been deleted, and returns the sequence number of the latest clip of any.
func (s *Store) videoKeys(ctx context.Context, camera string) (videos []eventKey, last uint64, err error) {
	allSettings, err := s.allSettings(ctx)
	if err != nil {
		return nil, 0, err
	}
	state, err := s.recordings.state(ctx, "")
	if err != nil {
		return nil, 0, err
	}
	keys, err := s.recordings.keys(ctx, tokenOrAny(camera)+".*")
	for _, key := range keys {
		if video := parseEventKey(key); !allSettings[video.camera].deletes(idTime(video.id)) {
			videos = append(videos, video)
		}
	}
	return videos, state.LastSeq, err
}

// videoRecords yields a video's records. It stops at the sequence number last,
// or it would never catch up with a busy camera.
func (s *Store) videoRecords(ctx context.Context, key eventKey, last uint64) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for after := uint64(0); ; {
			r, err := s.recordings.next(ctx, key.String(), after)
			if errors.Is(err, ErrNotFound) || r.sequence > last || !yield(r, err) || err != nil {
				return
			}
			after = r.sequence
		}
	}
}

func (s *Store) recordedClips(
	ctx context.Context, key eventKey, query Query, last uint64,
) iter.Seq2[RecordedClip, error] {
	return func(yield func(RecordedClip, error) bool) {
		for r, err := range s.videoRecords(ctx, key, last) {
			if err == nil && r.time.Before(query.Since) {
				continue
			}
			clip := new(pb.Clip)
			if err == nil {
				err = r.decode(clip)
			}
			if err != nil {
				yield(RecordedClip{}, err)
				return
			}
			tooLate := !query.Until.IsZero() && !r.time.Before(query.Until)
			if tooLate || !query.allows(clip.GetCamera()) || !yield(RecordedClip{clip, r.time}, nil) {
				return
			}
		}
	}
}
