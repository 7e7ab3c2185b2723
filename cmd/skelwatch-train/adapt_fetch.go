package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/adapt"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

// fetcher reads from a server what there is to learn from. The recordings stay in temporary files until Close.
type fetcher struct {
	server *client.Client
	folder string
	sets   []*dataset.Dataset
}

func newFetcher(options client.Options) (*fetcher, error) {
	server, err := client.Dial(options)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "skelwatch-adapt")
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return &fetcher{server: server, folder: folder}, nil
}

func (f *fetcher) Close() error {
	err := f.server.Close()
	for _, set := range f.sets {
		err = errors.Join(err, set.Close())
	}
	return errors.Join(err, os.RemoveAll(f.folder))
}

// site takes the recordings from since on, or all if that is nil.
func (f *fetcher) site(ctx context.Context, since *timestamppb.Timestamp) (site adapt.Site, err error) {
	failed := func(what string, err error) error {
		return fmt.Errorf("fetching %s from %s: %s", what, f.server.Target(), status.Convert(err).Message())
	}
	if site.Model, err = f.model(ctx); err != nil {
		return site, failed("the model", err)
	}
	if site.Marked, err = f.markedEvents(ctx); err != nil {
		return site, failed("the marked events", err)
	}
	if site.Recordings, err = f.recordings(ctx, since); err != nil {
		return site, failed("the recordings", err)
	}
	return site, nil
}

func (f *fetcher) model(ctx context.Context) (*model.Model, error) {
	pieces, err := f.server.ExportModel(ctx, &pb.ExportModelRequest{})
	if err != nil {
		return nil, err
	}
	var checkpoint bytes.Buffer
	if _, err := convert.CopyPieces(&checkpoint, pieces.Recv); err != nil {
		return nil, err
	}
	return model.Unmarshal(checkpoint.Bytes())
}

// markedEvents returns the oldest first.
func (f *fetcher) markedEvents(ctx context.Context) (marked []*adapt.MarkedEvent, _ error) {
	service := pb.NewEventServiceClient(f.server)
	request := &pb.ListEventsRequest{Marked: true, PageSize: 500}
	for {
		page, err := service.ListEvents(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, listed := range page.GetEvents() {
			whole, err := service.GetEvent(ctx, &pb.GetEventRequest{Id: listed.GetId()})
			if status.Code(err) == codes.NotFound { // It expired after it was listed.
				continue
			}
			if err != nil {
				return nil, err
			}
			marked = append(marked, markedEvent(whole.GetEvent()))
		}
		request.PageToken = page.GetNextPageToken()
		if request.PageToken == "" {
			slices.Reverse(marked)
			return marked, nil
		}
	}
}

func markedEvent(e *pb.Event) *adapt.MarkedEvent {
	return &adapt.MarkedEvent{
		Incident: e.GetIncident(), Kind: event.Kind(e.GetKind()), Act: e.GetAct(), Level: e.GetLevel(),
		Tracks: append(e.GetTracks(), e.GetTrack()), StartFrame: e.GetStartFrame(), EndFrame: e.GetEndFrame(),
		FalseAlarm: e.GetMark().GetFalseAlarm(), Label: e.GetMark().GetLabel(), Clip: convert.Clip(e.GetClip()),
	}
}

// recordings asks for each camera's by themselves, as one export stretches all its videos to the first one's shape.
func (f *fetcher) recordings(ctx context.Context, since *timestamppb.Timestamp) (all []pipeline.Recording, _ error) {
	request := &pb.ListCamerasRequest{}
	for {
		page, err := pb.NewCameraServiceClient(f.server).ListCameras(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, camera := range page.GetCameras() {
			videos, err := f.videos(ctx, camera.GetId(), since)
			if err != nil && status.Code(err) != codes.NotFound {
				return nil, err
			}
			for _, video := range videos {
				config := pipeline.Config{
					Camera: camera.GetId(), Resolution: video.Resolution, FPS: video.FPS, AxesDeclared: true,
				}
				all = append(all, pipeline.Recording{Config: config, Frames: video.Frames()})
			}
		}
		request.PageToken = page.GetNextPageToken()
		if request.PageToken == "" {
			return all, nil
		}
	}
}

// videos returns a camera's recordings without any events. The error is NOT_FOUND if it has none.
func (f *fetcher) videos(ctx context.Context, camera string, since *timestamppb.Timestamp) ([]*dataset.Video, error) {
	request := &pb.ExportRecordingsRequest{Camera: camera, Since: since, WithoutFalseAlarms: true}
	pieces, err := pb.NewCameraServiceClient(f.server).ExportRecordings(ctx, request)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(f.folder, "*.zip")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := convert.CopyPieces(file, pieces.Recv); err != nil {
		return nil, err
	}
	set, err := openExport(file.Name())
	if err != nil {
		return nil, fmt.Errorf("camera %q: %w", camera, err)
	}
	f.sets = append(f.sets, set)
	return set.Training, nil
}

// openExport opens a zip of recordings, whose comment gives their resolution and frame rate.
func openExport(path string) (*dataset.Dataset, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	options := posefile.Options{Axes: "xy"}
	size := &options.Resolution
	_, err = fmt.Sscanf(archive.Comment, "--resolution %dx%d --fps %g", &size.Width, &size.Height, &options.FPS)
	if err != nil {
		return nil, fmt.Errorf("the export's resolution and rate, %.80q: %w", archive.Comment, err)
	}
	return dataset.Open(path, options)
}
