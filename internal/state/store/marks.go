package store

import (
	"context"
	"errors"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const maxIncidents = 64

// MarkEvent replaces an event's mark, or removes it if mark is empty. An event that
// has a label was real, so it joins the incidents that the camera's alarm level leaves out.
func (s *Store) MarkEvent(ctx context.Context, id string, mark *pb.Mark) error {
	event, err := s.Event(ctx, id)
	if err != nil {
		return err
	}
	key, isReal := eventKey{token(event.GetCamera()), id}.String(), mark.GetLabel() != ""
	if isReal || event.GetMark().GetLabel() != "" {
		_, err := s.UpdateSettings(ctx, event.GetCamera(), func(settings *pb.CameraSettings) error {
			times := slices.DeleteFunc(settings.GetIncidentTimes(), func(t *timestamppb.Timestamp) bool { return proto.Equal(t, event.GetPeakTime()) })
			if isReal {
				times = append(times, event.GetPeakTime())
			}
			settings.IncidentTimes = times[max(0, len(times)-maxIncidents):]
			return nil
		})
		if err != nil {
			return err
		}
	}
	if !isReal && !mark.GetFalseAlarm() {
		return s.marks.purge(ctx, key)
	}
	return s.marks.put(ctx, key, mark)
}

func (s *Store) readMarks(ctx context.Context, cameraKey string) (map[eventKey]*pb.Mark, error) {
	marks := map[eventKey]*pb.Mark{}
	return marks, s.marks.scan(ctx, cameraKey+".*", func(r record) error {
		var mark pb.Mark
		marks[parseEventKey(r.key)] = &mark
		return r.decode(&mark)
	})
}

// MarkedEvents yields the events that have both a mark and a clip. The empty camera stands for all.
func (s *Store) MarkedEvents(ctx context.Context, camera string) iter.Seq2[*pb.Event, error] {
	return func(yield func(*pb.Event, error) bool) {
		keys, err := s.marks.keys(ctx, tokenOrAny(camera)+".*")
		if err != nil {
			yield(nil, err)
			return
		}
		for _, key := range keys {
			event, err := s.readEvent(ctx, parseEventKey(key))
			if err == nil {
				event.Clip, err = s.Clip(ctx, event)
			}
			if errors.Is(err, ErrNotFound) || err == nil && event.GetClip() == nil {
				continue
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}
