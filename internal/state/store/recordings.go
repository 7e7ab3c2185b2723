package store

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// PutRecording adds a clip, which has frames, to a recorded video. A video is one stream's frames, under an id from NewID.
// Repeating it after an error stores the clip once.
func (s *Store) PutRecording(ctx context.Context, video string, clip *pb.Clip) error {
	return s.recordings.put(ctx, token(clip.GetCamera())+"."+video, clip,
		jetstream.WithMsgID(fmt.Sprint(video, ".", clip.GetFrames()[0].GetNumber())))
}

// Recording is one recorded video.
type Recording struct {
	ID string
	// Clips yields its pieces in order. There may be none within the query's times.
	Clips iter.Seq2[*pb.Clip, error]
}

// Recordings lists the recorded videos, cut to what was stored within the query's times.
func (s *Store) Recordings(ctx context.Context, query Query) ([]Recording, error) {
	state, err := s.recordings.state(ctx, "")
	if err != nil {
		return nil, err
	}
	keys, err := s.recordings.keys(ctx, tokenOrAny(query.Camera)+".*")
	recordings := make([]Recording, len(keys))
	for i, key := range keys {
		recordings[i] = Recording{parseEventKey(key).id, s.recordedClips(ctx, key, query, state.LastSeq)}
	}
	return recordings, err
}

// recordedClips stops at the sequence number last, or it would never catch up with a busy camera.
func (s *Store) recordedClips(ctx context.Context, key string, query Query, last uint64) iter.Seq2[*pb.Clip, error] {
	return func(yield func(*pb.Clip, error) bool) {
		for after := uint64(0); ; {
			r, err := s.recordings.next(ctx, key, after)
			if errors.Is(err, ErrNotFound) || r.sequence > last || !query.Until.IsZero() && !r.time.Before(query.Until) {
				return
			}
			after = r.sequence
			var clip pb.Clip
			if err == nil {
				if r.time.Before(query.Since) {
					continue
				}
				err = r.decode(&clip)
			}
			if !yield(&clip, err) || err != nil {
				return
			}
		}
	}
}
