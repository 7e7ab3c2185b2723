package main

import (
	"cmp"
	"context"

	"os"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/present/listing"
)

type eventsCommand struct {
	List   eventsList   `cmd:"" default:"withargs" help:"List events, the newest first."`
	Watch  eventsWatch  `cmd:"" help:"Print events as they start, go on and end."`
	Show   eventsShow   `cmd:"" help:"Print one event as JSON, with its skeletons."`
	Mark   eventsMark   `cmd:"" help:"Record what an event turned out to be."`
	Export eventsExport `cmd:"" help:"Write the marked events as training data."`
}

type eventsList struct {
	remote
	period
	Camera string `placeholder:"ID" help:"Only this camera's."`
	Limit  uint   `default:"50" help:"The most events to list; 0 lists all."`
	JSON   bool   `help:"One JSON object a line."`
}

func (c *eventsList) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		var events []*pb.Event
		request := &pb.ListEventsRequest{Camera: c.Camera, Since: c.Since.Timestamp, Until: c.Until.Timestamp, PageSize: int32(min(cmp.Or(c.Limit, 500), 500))}
		for {
			page, err := pb.NewEventServiceClient(server).ListEvents(ctx, request)
			if err != nil {
				return err
			}
			events, request.PageToken = append(events, page.GetEvents()...), page.GetNextPageToken()
			if c.Limit > 0 && uint(len(events)) >= c.Limit {
				events, request.PageToken = events[:c.Limit], ""
			}
			if request.PageToken == "" {
				break
			}
		}
		if c.JSON {
			return printMessages(events...)
		}
		return listing.Events(os.Stdout, events)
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
		_, err := pb.NewEventServiceClient(server).MarkEvent(ctx, &pb.MarkEventRequest{Id: c.ID, Mark: &pb.Mark{FalseAlarm: c.False, Label: c.Class}})
		return err
	})
}

type eventsExport struct {
	remote
	Camera  string `placeholder:"ID" help:"Only this camera's."`
	ByClass bool   `help:"Every marked event under its class, for 'classify fit'. Otherwise the false alarms under their cameras, for 'fit'."`
	Out     string `required:"" type:"path" placeholder:"FILE.zip" help:"Where to write."`
}

func (c *eventsExport) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		pieces, err := pb.NewEventServiceClient(server).ExportEvents(ctx, &pb.ExportEventsRequest{Camera: c.Camera, ByClass: c.ByClass})
		if err != nil {
			return err
		}
		if c.ByClass {
			return saveExport(c.Out, "classify fit", pieces.Recv)
		}
		return saveExport(c.Out, "fit", pieces.Recv)
	})
}
