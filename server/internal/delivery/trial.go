package delivery

import (
	"context"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

// trialEvent is the start of an event that no camera raised.
func trialEvent(camera, kind string) *pb.Event {
	now := timestamppb.Now()
	id := store.NewID(now.AsTime())
	return &pb.Event{
		Id: id, Incident: id, Revision: 1, Phase: pb.EventPhase_EVENT_PHASE_START, Test: true, Alarm: true,
		Camera: camera, Kind: kind, Summary: "This is a trial alarm from skelwatch. Nothing has happened.",
		StartTime: now, PeakTime: now, EndTime: now, ServerStartTime: now, ServerEndTime: now,
	}
}

// settingsTime is how long a trial waits for its camera's settings. It is sent without them if the store is down.
const settingsTime = 2 * time.Second

// sendTrial sends a trial alarm to all destinations at once, and returns their answers by name.
func (d *Deliverer) sendTrial(ctx context.Context, camera, kind string) []*pb.DestinationAnswer {
	bounded, cancel := context.WithTimeout(ctx, settingsTime)
	settings, _ := d.store.Settings(bounded, camera)
	cancel()
	start := trialEvent(camera, kind)
	start.CameraName = settings.GetDisplayName()
	// The event is not stored, so it has no page or picture of its own.
	start.Links = &pb.EventLinks{
		Page:    strings.TrimRight(d.publicURL, "/") + "/",
		Footage: links.For(d.publicURL, settings.GetFootageUrl(), start).GetFootage(),
	}

	var answers []*pb.DestinationAnswer
	var sending sync.WaitGroup
	for _, name := range d.Names() {
		answer := &pb.DestinationAnswer{Destination: name}
		answers = append(answers, answer)
		sending.Go(func() {
			text, err := d.routes[name].sendTrial(ctx, start, d.store)
			answer.Accepted = err == nil
			answer.Answer = text
			if err != nil {
				answer.Answer = strings.ToValidUTF8(err.Error(), "?")
			}
		})
	}
	sending.Wait()
	return answers
}

// sendTrial sends an event's start, and its end to a destination that takes ends, so that nothing stays open.
func (r route) sendTrial(ctx context.Context, start *pb.Event, current state) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	answer, err := r.destination.Send(ctx, start, current)
	end := proto.CloneOf(start)
	end.Revision++
	end.Phase = pb.EventPhase_EVENT_PHASE_END
	if err == nil && r.filter.takesPhase(end.GetPhase()) {
		_, err = r.destination.Send(ctx, end, current)
	}
	return answer, err
}
