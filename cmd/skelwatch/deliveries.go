package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/present/listing"
)

type deliveriesCommand struct {
	List    deliveriesList    `cmd:"" default:"withargs" help:"List the messages that wait or were set aside, the newest first."`
	Resend  deliveriesResend  `cmd:"" help:"Send undelivered messages again, now."`
	Discard deliveriesDiscard `cmd:"" help:"Give undelivered messages up. Their events stay."`
}

// deliveryFilter is the flags that choose among undelivered messages.
type deliveryFilter struct {
	Destination string `placeholder:"NAME" help:"Only this destination's."`
	Event       string `placeholder:"ID" help:"Only this event's."`
	SetAside    bool   `help:"Only those that were set aside."`
}

func (f deliveryFilter) message() *pb.DeliveryFilter {
	return &pb.DeliveryFilter{Destination: f.Destination, Event: f.Event, SetAside: f.SetAside}
}

type deliveriesList struct {
	remote
	deliveryFilter
	Limit int32 `default:"50" help:"The most messages to list, up to 1000."`
	JSON  bool  `help:"One JSON object a line."`
}

func (c *deliveriesList) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.ListDeliveriesRequest{Filter: c.message(), Limit: c.Limit}
		list, err := pb.NewDeliveryServiceClient(server).ListDeliveries(ctx, request)
		if err != nil {
			return err
		}
		if c.JSON {
			return printMessages(list.GetDeliveries()...)
		}
		return listing.Deliveries(os.Stdout, list)
	})
}

type deliveriesResend struct {
	remote
	deliveryFilter
}

func (c *deliveriesResend) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.ResendDeliveriesRequest{Filter: c.message()}
		response, err := pb.NewDeliveryServiceClient(server).ResendDeliveries(ctx, request)
		if err == nil {
			_, err = fmt.Println("Messages queued again:", response.GetCount())
		}
		return err
	})
}

type deliveriesDiscard struct {
	remote
	deliveryFilter
}

func (c *deliveriesDiscard) Run(ctx context.Context) error {
	if c.deliveryFilter == (deliveryFilter{}) {
		return errors.New("say which messages to give up, with --set-aside, --destination or --event")
	}
	return c.call(func(server *client.Client) error {
		request := &pb.DiscardDeliveriesRequest{Filter: c.message()}
		response, err := pb.NewDeliveryServiceClient(server).DiscardDeliveries(ctx, request)
		if err == nil {
			_, err = fmt.Println("Messages discarded:", response.GetCount())
		}
		return err
	})
}

type eventsTestCommand struct {
	remote
	Camera string `placeholder:"ID" help:"Send it as from this camera, with its display name and footage link."`
	Kind   string `default:"fall" help:"The kind of event."`
	JSON   bool   `help:"One JSON object a line."`
}

func (c *eventsTestCommand) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.TestDestinationsRequest{Camera: c.Camera, Kind: c.Kind}
		response, err := pb.NewDeliveryServiceClient(server).TestDestinations(ctx, request)
		if err != nil {
			return err
		}
		answers := response.GetAnswers()
		if c.JSON {
			err = printMessages(answers...)
		} else {
			err = listing.Answers(os.Stdout, answers)
		}
		if err == nil && slices.ContainsFunc(answers, func(a *pb.DestinationAnswer) bool { return !a.GetAccepted() }) {
			return errors.New("not every destination took the trial alarm")
		}
		return err
	})
}
