package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// storeTime is how long the events of frames that have been answered may take to be stored, on a slow disk.
const storeTime = 30 * time.Second

// printPast prints the events so far, in order. It fails if an incident of the past rounds has raised none.
func printPast(ctx context.Context, connection *client.Client, cameras []*camera, rounds int, out io.Writer) error {
	var events []*pb.Event
	list := func() (any, error) {
		answer, err := pb.NewEventServiceClient(connection).ListEvents(ctx, &pb.ListEventsRequest{PageSize: 500})
		if err != nil {
			return nil, err
		}
		events = answer.Events
		return nil, checkFound(events, cameras, rounds)
	}
	_, err := backoff.Retry(ctx, list,
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(storeTime))
	slices.SortFunc(events, func(a, b *pb.Event) int { return a.StartTime.AsTime().Compare(b.StartTime.AsTime()) })
	for _, event := range events {
		printEvent(event, out)
	}
	return err
}

func checkFound(events []*pb.Event, cameras []*camera, rounds int) error {
	found := map[[2]string]int{}
	for _, event := range events {
		found[[2]string{event.Camera, event.Kind}]++
	}
	for _, c := range cameras {
		for _, kind := range c.kinds {
			if found[[2]string{c.id, kind}] < rounds {
				return fmt.Errorf("the server missed an incident of the kind %q on the camera %q", kind, c.id)
			}
		}
	}
	return nil
}

// printLive prints each event as it starts, until ctx ends.
func printLive(ctx context.Context, connection *client.Client, out io.Writer) error {
	for message, err := range connection.Watch(ctx, &pb.WatchEventsRequest{}) {
		if err != nil {
			return err
		}
		if event := message.GetEvent(); event.GetRevision() == 1 {
			printEvent(event, out)
		}
	}
	return nil
}

func printEvent(event *pb.Event, out io.Writer) {
	at := event.StartTime.AsTime().Local().Format(time.TimeOnly)
	fmt.Fprintf(out, "  %s  %-10s %-10s %s\n", at, event.Camera, event.Kind, event.Summary)
}
