package convert

import (
	"fmt"
	"slices"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	events "github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/present/render"
)

// Drawing returns an event's frames numbered first to last, ready to be drawn. Only its peak has an expected pose.
func Drawing(event *pb.Event, first, last int64) (*render.Clip, error) {
	stored := Clip(event.GetClip())
	if stored == nil {
		return nil, fmt.Errorf("event %s: its skeletons are no longer stored", event.GetId())
	}
	if err := stored.Resolution.Validate(); err != nil {
		return nil, fmt.Errorf("event %s: %w", event.GetId(), err)
	}
	drawing := &render.Clip{
		Title: event.GetCamera(), Resolution: stored.Resolution, Level: event.GetLevel(), Kind: event.GetKind(),
	}
	// The clip of a down opens with the person going to the ground, long before the event starts.
	fromTheFirst := event.GetKind() == string(events.Down)
	predicted := event.GetExplanation().GetPredictedJoints()
	for _, source := range stored.Frames {
		if source.Number < first || source.Number > last {
			continue
		}
		frame := render.Frame{Number: source.Number, Time: source.Offset}
		for _, p := range source.People {
			person := render.Person{Track: p.Track, Skeleton: p.Skeleton, Score: p.Score, Scored: p.Scored}
			concerned := p.Track == event.GetTrack() || slices.Contains(event.GetTracks(), p.Track)
			person.InEvent = concerned && (fromTheFirst || source.Number >= event.GetStartFrame())
			if len(predicted) > 0 && source.Number == event.GetPeakFrame() && p.Track == event.GetTrack() {
				person.Expected = new(wire.Skeleton(predicted))
			}
			frame.Score = max(frame.Score, person.Score)
			frame.Scored = frame.Scored || person.Scored
			frame.People = append(frame.People, person)
		}
		drawing.Frames = append(drawing.Frames, frame)
	}
	return drawing, nil
}
