package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/present/listing"
)

// maxPage is the most events that one call lists or acknowledges.
const maxPage = 500

type eventsCommand struct {
	List        eventsList        `cmd:"" default:"withargs" help:"List events, the newest first."`
	Watch       eventsWatch       `cmd:"" help:"Print events as they start, go on and end."`
	Show        eventsShow        `cmd:"" help:"Print one event as JSON, with its skeletons."`
	Acknowledge eventsAcknowledge `cmd:"" aliases:"ack" help:"Record that somebody has seen these events."`
	Close       eventsClose       `cmd:"" help:"End an open event, such as a 'down' whose person has been helped."`
	Mark        eventsMark        `cmd:"" help:"Record what an event turned out to be."`
	Export      eventsExport      `cmd:"" help:"Write the marked events as training data."`
	Test        eventsTestCommand `cmd:"" help:"Send a trial alarm to every destination, and report each answer."`
}

type eventsList struct {
	remote
	period
	Camera         string   `placeholder:"ID" help:"Only this camera's."`
	Kind           []string `placeholder:"KIND" help:"Only these kinds, such as fall,down."`
	Incident       string   `placeholder:"ID" help:"Only those of the incident that this event began."`
	Open           bool     `help:"Only those that have not ended."`
	Unacknowledged bool     `help:"Only those that nobody has acknowledged or marked."`
	Unmarked       bool     `help:"Only those without a mark."`
	Limit          uint     `default:"50" help:"The most events to list; 0 lists all."`
	JSON           bool     `help:"One JSON object a line."`
}

func (c *eventsList) Run(ctx context.Context) error {
	request := &pb.ListEventsRequest{
		Camera: c.Camera, Since: c.Since.Timestamp, Until: c.Until.Timestamp, Incident: c.Incident,
		Open: c.Open, Unacknowledged: c.Unacknowledged, Unmarked: c.Unmarked,
		PageSize: int32(min(cmp.Or(c.Limit, maxPage), maxPage)),
	}
	for _, name := range c.Kind {
		// A misspelt kind would match nothing, and look like a quiet night.
		kind, err := event.ParseKind(name)
		if err != nil {
			return fmt.Errorf("--kind: %w", err)
		}
		request.Kinds = append(request.Kinds, string(kind))
	}
	return c.call(func(server *client.Client) error {
		events, err := listEvents(ctx, pb.NewEventServiceClient(server), request, c.Limit)
		if err != nil {
			return err
		}
		if c.JSON {
			return printMessages(events...)
		}
		return listing.Events(os.Stdout, events)
	})
}

// listEvents follows the pages until it has limit events, or all if limit is 0.
func listEvents(
	ctx context.Context, service pb.EventServiceClient, request *pb.ListEventsRequest, limit uint,
) ([]*pb.Event, error) {
	var events []*pb.Event
	for {
		page, err := service.ListEvents(ctx, request)
		if err != nil {
			return nil, err
		}
		events = append(events, page.GetEvents()...)
		if limit > 0 && uint(len(events)) >= limit {
			return events[:limit], nil
		}
		request.PageToken = page.GetNextPageToken()
		if request.PageToken == "" {
			return events, nil
		}
	}
}

type eventsAcknowledge struct {
	remote
	IDs []string `arg:"" name:"id" help:"The events' ids."`
	By  string   `placeholder:"NAME" help:"Who has seen them."`
}

func (c *eventsAcknowledge) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		for ids := range slices.Chunk(c.IDs, maxPage) {
			request := &pb.AcknowledgeEventsRequest{Ids: ids, By: c.By}
			if _, err := pb.NewEventServiceClient(server).AcknowledgeEvents(ctx, request); err != nil {
				return err
			}
		}
		return nil
	})
}

type eventsClose struct {
	remote
	ID string `arg:"" help:"The event's id."`
	By string `placeholder:"NAME" help:"Who closes it."`
}

func (c *eventsClose) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		_, err := pb.NewEventServiceClient(server).CloseEvent(ctx, &pb.CloseEventRequest{Id: c.ID, By: c.By})
		return err
	})
}

type eventsWatch struct {
	remote
	Camera string `placeholder:"ID" help:"Only this camera's."`
	Cursor string `help:"Go on after this cursor, from an earlier --json line, instead of from now."`
	JSON   bool   `help:"One JSON object a line, with the event and its cursor."`
}

func (c *eventsWatch) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		for change, err := range server.Watch(ctx, &pb.WatchEventsRequest{Camera: c.Camera, Cursor: c.Cursor}) {
			switch {
			case ctx.Err() != nil:
				return nil
			case err != nil || change.GetEvent() == nil:
			case c.JSON:
				err = printMessages(change)
			default:
				err = listing.Change(os.Stdout, change.GetEvent())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

type eventsShow struct {
	remote
	ID string `arg:"" help:"The event's id."`
}

func (c *eventsShow) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		response, err := pb.NewEventServiceClient(server).GetEvent(ctx, &pb.GetEventRequest{Id: c.ID})
		if err != nil {
			return err
		}
		return printMessages(response.GetEvent())
	})
}

type eventsMark struct {
	remote
	ID    string `arg:"" help:"The event's id."`
	False bool   `xor:"mark" required:"" help:"It was a false alarm."`
	Class string `xor:"mark" required:"" placeholder:"NAME" help:"It was real, and of this class."`
	Clear bool   `xor:"mark" required:"" help:"Remove its mark."`
}

func (c *eventsMark) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.MarkEventRequest{Id: c.ID, Mark: &pb.Mark{FalseAlarm: c.False, Label: c.Class}}
		_, err := pb.NewEventServiceClient(server).MarkEvent(ctx, request)
		return err
	})
}

type eventsExport struct {
	remote
	Camera  string `placeholder:"ID" help:"Only this camera's."`
	ByClass bool   `help:"Every marked event under its class, for 'classify fit'. Otherwise the false alarms under their cameras, to go with the recordings in 'calibrate' or 'fit'."`
	Out     string `required:"" type:"path" placeholder:"FILE.zip" help:"Where to write."`
}

func (c *eventsExport) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.ExportEventsRequest{Camera: c.Camera, ByClass: c.ByClass}
		pieces, err := pb.NewEventServiceClient(server).ExportEvents(ctx, request)
		if err != nil {
			return err
		}
		if c.ByClass {
			return saveExport(c.Out, "classify fit", pieces.Recv)
		}
		// False alarms alone are no picture of normal movement, so they go with the recordings.
		return saveExport(c.Out, "calibrate RECORDINGS.zip", pieces.Recv)
	})
}
