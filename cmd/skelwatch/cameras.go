package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/present/listing"
)

type camerasCommand struct {
	List   camerasList   `cmd:"" default:"withargs" help:"List the cameras."`
	Show   camerasShow   `cmd:"" help:"Show a camera's state, problems and settings."`
	Set    camerasSet    `cmd:"" help:"Change a camera's name, alarm rate or level, schedule or recording."`
	Kind   camerasKind   `cmd:"" help:"Turn one kind of event on or off, or set its sensitivity or schedule."`
	Zone   camerasZone   `cmd:"" help:"Add, change or remove a named zone and its rules."`
	Line   camerasLine   `cmd:"" help:"Add, change or remove a line that people should not cross."`
	Mute   camerasMute   `cmd:"" help:"Turn a camera's alarms off for a while."`
	Freeze camerasFreeze `cmd:"" help:"Stop a camera's calibration from adapting."`
	Thaw   camerasThaw   `cmd:"" help:"Let it adapt again."`
	Reset  camerasReset  `cmd:"" help:"Forget a camera's calibration and alarm level, so that it warms up anew."`
	Delete camerasDelete `cmd:"" help:"Delete all that is held about a camera."`
}

type camerasList struct {
	remote
	JSON bool `help:"One JSON object a line."`
}

func (c *camerasList) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		var cameras []*pb.CameraInfo
		for request := (&pb.ListCamerasRequest{}); ; {
			page, err := pb.NewCameraServiceClient(server).ListCameras(ctx, request)
			if err != nil {
				return err
			}
			cameras = append(cameras, page.GetCameras()...)
			request.PageToken = page.GetNextPageToken()
			if request.PageToken == "" {
				break
			}
		}
		if c.JSON {
			return printMessages(cameras...)
		}
		return listing.Cameras(os.Stdout, cameras)
	})
}

// oneCamera is what the commands about one camera share.
type oneCamera struct {
	remote
	Camera string `arg:"" help:"The camera's id."`
	JSON   bool   `help:"Print the camera as JSON."`
}

// after makes a change, and shows the camera as it then is.
func (c *oneCamera) after(ctx context.Context, change func(pb.CameraServiceClient) error) error {
	return c.call(func(server *client.Client) error {
		service := pb.NewCameraServiceClient(server)
		if err := change(service); err != nil {
			return err
		}
		response, err := service.GetCamera(ctx, &pb.GetCameraRequest{Camera: c.Camera})
		if err != nil {
			return err
		}
		if c.JSON {
			return printMessages(response.GetCamera())
		}
		return listing.Camera(os.Stdout, response.GetCamera())
	})
}

func (c *oneCamera) update(ctx context.Context, settings *pb.CameraSettings, fields ...string) error {
	return c.after(ctx, func(service pb.CameraServiceClient) error {
		_, err := service.UpdateCamera(ctx, &pb.UpdateCameraRequest{
			Camera: c.Camera, Settings: settings, UpdateMask: &fieldmaskpb.FieldMask{Paths: fields},
		})
		return err
	})
}

type camerasShow struct{ oneCamera }

func (c *camerasShow) Run(ctx context.Context) error {
	return c.after(ctx, func(pb.CameraServiceClient) error { return nil })
}

type camerasSet struct {
	oneCamera
	DisplayName        *string         `placeholder:"TEXT" help:"What people call the camera. An empty text goes back to its id."`
	FootageURL         *string         `name:"footage-url" placeholder:"TEMPLATE" help:"The URL of its video at an event's time, with the placeholders of docs/delivery.md. An empty text removes it."`
	Level              *float32        `placeholder:"SCORE" help:"Fix the score at which movement is unusual. 0 lets the level adapt again."`
	FalseAlarmsPerHour *float64        `placeholder:"RATE" help:"False alarms an hour to aim for; 0 is the server's default."`
	Ignore             []event.Polygon `xor:"zones" sep:"none" placeholder:"'X,Y X,Y ...'" help:"A zone to ignore, in shares of the image: a polygon's corners, or two opposite ones of a rectangle. Repeat it for more; they replace the old ones."`
	IgnoreNothing      bool            `xor:"zones" help:"Remove the zones that --ignore made."`
	scheduleFlags
	Record *bool `negatable:"" help:"Keep the camera's detections for export."`
}

var errNothingToSet = errors.New("nothing to set; see --help")

func (c *camerasSet) Run(ctx context.Context) error {
	settings := &pb.CameraSettings{Schedule: c.or(nil)}
	setIfGiven(&settings.DisplayName, c.DisplayName)
	setIfGiven(&settings.FootageUrl, c.FootageURL)
	setIfGiven(&settings.FalseAlarmsPerHour, c.FalseAlarmsPerHour)
	setIfGiven(&settings.FixedLevel, c.Level)
	setIfGiven(&settings.Record, c.Record)
	for _, zone := range c.Ignore {
		settings.IgnoreZones = append(settings.IgnoreZones, &pb.Zone{Corners: pointMessages(zone)})
	}
	var fields []string
	for field, given := range map[string]bool{
		"display_name":          c.DisplayName != nil,
		"footage_url":           c.FootageURL != nil,
		"false_alarms_per_hour": c.FalseAlarmsPerHour != nil,
		"fixed_level":           c.Level != nil,
		"record":                c.Record != nil,
		"ignore_zones":          c.Ignore != nil || c.IgnoreNothing,
		"schedule":              c.given(),
	} {
		if given {
			fields = append(fields, field)
		}
	}
	if fields == nil {
		return errNothingToSet
	}
	return c.update(ctx, settings, fields...)
}

type camerasMute struct {
	oneCamera
	For time.Duration `arg:"" help:"How long, such as 30m or 2h. 0 ends a mute."`
}

func (c *camerasMute) Run(ctx context.Context) error {
	settings := &pb.CameraSettings{}
	if c.For > 0 {
		settings.MuteUntil = timestamppb.New(time.Now().Add(c.For))
	}
	return c.update(ctx, settings, "mute_until")
}

type camerasFreeze struct{ oneCamera }

func (c *camerasFreeze) Run(ctx context.Context) error {
	return c.update(ctx, &pb.CameraSettings{Frozen: true}, "frozen")
}

type camerasThaw struct{ oneCamera }

func (c *camerasThaw) Run(ctx context.Context) error { return c.update(ctx, nil, "frozen") }

type camerasReset struct{ oneCamera }

func (c *camerasReset) Run(ctx context.Context) error {
	return c.after(ctx, func(service pb.CameraServiceClient) error {
		_, err := service.ResetCamera(ctx, &pb.ResetCameraRequest{Camera: c.Camera})
		return err
	})
}

type camerasDelete struct {
	remote
	Camera string `arg:"" help:"The camera's id."`
	Yes    bool   `required:"" help:"Confirm: its calibrations, settings, events and recordings cannot be brought back."`
}

func (c *camerasDelete) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		_, err := pb.NewCameraServiceClient(server).DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: c.Camera})
		if err == nil {
			fmt.Printf("Deleted camera %q.\n", c.Camera)
		}
		return err
	})
}
