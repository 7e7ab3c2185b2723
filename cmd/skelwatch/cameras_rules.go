package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
)

// scheduleFlags set the hours of a camera, a kind of event, a zone or a line.
type scheduleFlags struct {
	Schedule []string `xor:"schedule" and:"schedule" sep:"none" placeholder:"PERIOD" help:"When it is on, such as 'Mon-Fri 18:00-07:00'. Repeat it for more; they replace the old ones."`
	TimeZone string   `and:"schedule" placeholder:"NAME" help:"The schedule's time zone, such as Europe/Lisbon or UTC."`
	Always   bool     `xor:"schedule" help:"Remove the schedule."`
}

func (f *scheduleFlags) given() bool { return f.Schedule != nil || f.Always }

// or returns the schedule that the flags ask for, or else the present one.
func (f *scheduleFlags) or(present *pb.Schedule) *pb.Schedule {
	switch {
	case f.Always:
		return nil
	case f.Schedule != nil:
		return &pb.Schedule{Periods: f.Schedule, TimeZone: f.TimeZone}
	}
	return present
}

// setIfGiven stores an optional flag's value.
func setIfGiven[T any](field, flag *T) {
	if flag != nil {
		*field = *flag
	}
}

func pointMessages(points []event.Point) (messages []*pb.Point) {
	for _, point := range points {
		messages = append(messages, &pb.Point{X: point.X, Y: point.Y})
	}
	return messages
}

// edit has change fill in an edit from the camera's present settings, and makes it unless they have changed meanwhile.
func (c *oneCamera) edit(ctx context.Context, change func(*pb.CameraSettings, *pb.EditCameraRequest) error) error {
	return c.after(ctx, func(service pb.CameraServiceClient) error {
		request := &pb.EditCameraRequest{Camera: c.Camera}
		present, err := service.GetCamera(ctx, &pb.GetCameraRequest{Camera: c.Camera})
		settings := present.GetCamera().GetSettings()
		if err == nil {
			request.Version = new(settings.GetVersion())
		} else if status.Code(err) != codes.NotFound {
			return err
		}
		if err := change(settings, request); err != nil {
			return err
		}
		_, err = service.EditCamera(ctx, request)
		return err
	})
}

// named returns the zone or line with a name, or nil.
func named[T interface{ GetName() string }](list []T, name string) (found T) {
	if i := slices.IndexFunc(list, func(item T) bool { return item.GetName() == name }); i >= 0 {
		return list[i]
	}
	return found
}

type camerasKind struct {
	oneCamera
	Kind        string  `arg:"" help:"unusual, fall, down, fight, intrusion, loitering, crowd or crossing."`
	On          bool    `xor:"switch" help:"Raise events of this kind."`
	Off         bool    `xor:"switch" help:"Raise none."`
	Sensitivity *string `enum:"low,normal,high" placeholder:"LEVEL" help:"How readily: low, normal or high."`
	scheduleFlags
}

var sensitivities = map[string]pb.Sensitivity{
	"low":    pb.Sensitivity_SENSITIVITY_LOW,
	"normal": pb.Sensitivity_SENSITIVITY_UNSPECIFIED,
	"high":   pb.Sensitivity_SENSITIVITY_HIGH,
}

func (c *camerasKind) Run(ctx context.Context) error {
	kind, err := event.ParseKind(c.Kind)
	if err != nil {
		return err
	}
	if !c.On && !c.Off && c.Sensitivity == nil && !c.given() {
		return errNothingToSet
	}
	return c.edit(ctx, func(present *pb.CameraSettings, request *pb.EditCameraRequest) error {
		settings := cmp.Or(present.GetKinds()[string(kind)], &pb.KindSettings{})
		if c.On || c.Off {
			settings.Off = c.Off
		}
		if c.Sensitivity != nil {
			settings.Sensitivity = sensitivities[*c.Sensitivity]
		}
		settings.Schedule = c.or(settings.Schedule)
		request.Edit = &pb.EditCameraRequest_PutKind{PutKind: &pb.KindEdit{Kind: string(kind), Settings: settings}}
		return nil
	})
}

type camerasZone struct {
	oneCamera
	Name       string         `arg:"" help:"The zone's name."`
	Corners    event.Polygon  `placeholder:"'X,Y X,Y ...'" help:"In shares of the image: a polygon's corners, or two opposite ones of a rectangle. A new zone needs them."`
	Intrusion  *bool          `negatable:"" help:"Raise an event for anybody in it."`
	Loitering  *time.Duration `placeholder:"TIME" help:"Raise an event for somebody who stays this long, such as 2m. 0 removes the rule."`
	Crowd      *int32         `placeholder:"N" help:"Raise an event when it holds more people than this. 0 removes the rule."`
	AllowLying *bool          `negatable:"" help:"Lying is allowed in it, as on a bed or a lawn."`
	Ignore     *bool          `negatable:"" help:"People in it raise no event."`
	scheduleFlags
	Remove bool `help:"Remove the zone."`
}

func (c *camerasZone) Run(ctx context.Context) error {
	return c.edit(ctx, func(present *pb.CameraSettings, request *pb.EditCameraRequest) error {
		if c.Remove {
			request.Edit = &pb.EditCameraRequest_RemoveZone{RemoveZone: c.Name}
			return nil
		}
		zone := cmp.Or(named(present.GetZones(), c.Name), &pb.Zone{Name: c.Name})
		if c.Corners != nil {
			zone.Corners = pointMessages(c.Corners)
		}
		if zone.Corners == nil {
			return fmt.Errorf("there is no zone %q yet: give its --corners", c.Name)
		}
		setIfGiven(&zone.Intrusion, c.Intrusion)
		setIfGiven(&zone.CrowdLimit, c.Crowd)
		setIfGiven(&zone.AllowLying, c.AllowLying)
		setIfGiven(&zone.Ignore, c.Ignore)
		if c.Loitering != nil {
			zone.LoiteringSeconds = c.Loitering.Seconds()
		}
		zone.Schedule = c.or(zone.Schedule)
		request.Edit = &pb.EditCameraRequest_PutZone{PutZone: zone}
		return nil
	})
}

type camerasLine struct {
	oneCamera
	Name      string   `arg:"" help:"The line's name."`
	Ends      lineEnds `placeholder:"'X,Y X,Y'" help:"Its start and its end, in shares of the image. A new line needs them."`
	Direction *string  `enum:"either,left-to-right,right-to-left" placeholder:"WAY" help:"Which crossings count, looking from its start to its end: either, left-to-right or right-to-left."`
	scheduleFlags
	Remove bool `help:"Remove the line."`
}

var directions = map[string]pb.Direction{
	"either":        pb.Direction_DIRECTION_UNSPECIFIED,
	"left-to-right": pb.Direction_DIRECTION_LEFT_TO_RIGHT,
	"right-to-left": pb.Direction_DIRECTION_RIGHT_TO_LEFT,
}

type lineEnds struct{ start, end *pb.Point }

func (l *lineEnds) UnmarshalText(text []byte) error {
	points, err := event.ParsePoints(string(text))
	if err != nil {
		return err
	}
	if len(points) != 2 {
		return errors.New("want two points, such as '0.5,1 0.5,0'")
	}
	ends := pointMessages(points)
	*l = lineEnds{ends[0], ends[1]}
	return nil
}

func (c *camerasLine) Run(ctx context.Context) error {
	return c.edit(ctx, func(present *pb.CameraSettings, request *pb.EditCameraRequest) error {
		if c.Remove {
			request.Edit = &pb.EditCameraRequest_RemoveLine{RemoveLine: c.Name}
			return nil
		}
		line := cmp.Or(named(present.GetLines(), c.Name), &pb.Line{Name: c.Name})
		line.Start = cmp.Or(c.Ends.start, line.Start)
		line.End = cmp.Or(c.Ends.end, line.End)
		if line.Start == nil {
			return fmt.Errorf("there is no line %q yet: give its --ends", c.Name)
		}
		if c.Direction != nil {
			line.Direction = directions[*c.Direction]
		}
		line.Schedule = c.or(line.Schedule)
		request.Edit = &pb.EditCameraRequest_PutLine{PutLine: line}
		return nil
	})
}
