package listing

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Cameras writes a table of cameras.
func Cameras(w io.Writer, cameras []*pb.CameraInfo) error {
	if len(cameras) == 0 {
		_, err := fmt.Fprintln(w, "No cameras.")
		return err
	}
	rows := [][]string{{"CAMERA", "STREAM", "CALIBRATION", "ALARMS", "LEVEL", "EVENTS"}}
	for _, c := range cameras {
		rows = append(rows, []string{text(c.GetId()), stream(c), calibration(c), alarms(c), level(c), events(c)})
	}
	return table(w, rows)
}

// Camera writes all about one camera.
func Camera(w io.Writer, c *pb.CameraInfo) error {
	status, settings := c.GetStatus(), c.GetSettings()
	rows := [][]string{{"Camera", text(c.GetId())}, {"Stream", stream(c)}}
	if status != nil {
		rows = append(rows,
			[]string{"Image", fmt.Sprintf("%dx%d, on %s", status.GetWidth(), status.GetHeight(), text(status.GetReplica()))},
			[]string{"Model", text(status.GetModel())},
			[]string{"Calibration", fmt.Sprintf("%s; learned from %s of movement; drift %.2f",
				calibration(c), time.Duration(status.GetObservedSeconds())*time.Second, status.GetDrift())},
			[]string{"Level", level(c) + "; " + support(status)},
		)
	}
	schedule := "always"
	if periods := settings.GetSchedule().GetPeriods(); len(periods) > 0 {
		schedule = text(strings.Join(periods, "; ")) + " (" + cmp.Or(settings.GetSchedule().GetTimeZone(), "UTC") + ")"
	}
	rows = append(rows, []string{"Alarms", alarms(c)}, []string{"Schedule", schedule})
	for _, zone := range settings.GetIgnoreZones() {
		var corners []string
		for _, corner := range zone.GetCorners() {
			corners = append(corners, fmt.Sprintf("%.3g,%.3g", corner.GetX(), corner.GetY()))
		}
		rows = append(rows, []string{"Ignores", strings.Join(corners, " ")})
	}
	return table(w, append(rows, []string{"Set to record", fmt.Sprint(settings.GetRecord())}, []string{"Events", events(c)}))
}

func stream(c *pb.CameraInfo) string {
	switch status := c.GetStatus(); {
	case status == nil:
		return "never seen"
	case status.GetStreaming():
		return "live"
	default:
		return "last seen " + localTime(status.GetLastFrameTime())
	}
}

func calibration(c *pb.CameraInfo) string {
	state := "ready"
	if c.GetStatus() == nil {
		state = "none"
	} else if c.GetStatus().GetWarmingUp() {
		state = fmt.Sprintf("warming up, %.0f%%", 100*c.GetStatus().GetWarmUpProgress())
	}
	if c.GetSettings().GetFrozen() {
		state += ", frozen"
	}
	return state
}

func alarms(c *pb.CameraInfo) string {
	if until := c.GetSettings().GetMuteUntil(); until.AsTime().After(time.Now()) {
		return "muted until " + localTime(until)
	}
	if c.GetStatus() != nil && !c.GetStatus().GetArmed() {
		return "off by schedule"
	}
	if rate := cmp.Or(c.GetSettings().GetFalseAlarmsPerHour(), c.GetStatus().GetFalseAlarmsPerHour()); rate > 0 {
		return fmt.Sprintf("on, %g false an hour", rate)
	}
	return "on"
}

func level(c *pb.CameraInfo) string {
	status := c.GetStatus()
	if status == nil || status.AlarmLevel == nil {
		return "none yet"
	}
	if supported := status.GetSupportedFalseAlarmsPerHour(); supported == 0 || supported > status.GetFalseAlarmsPerHour() {
		return fmt.Sprintf("%.3g (estimate)", status.GetAlarmLevel())
	}
	return fmt.Sprintf("%.3g", status.GetAlarmLevel())
}

func support(status *pb.CameraStatus) string {
	watched := time.Duration(status.GetWatchedHours() * float64(time.Hour)).Round(time.Second)
	if supported := status.GetSupportedFalseAlarmsPerHour(); supported > 0 {
		return fmt.Sprintf("%s of watching supports rates down to %.3g an hour", watched, supported)
	}
	return fmt.Sprintf("%s of watching supports no rate yet", watched)
}

func events(c *pb.CameraInfo) string {
	if c.GetMarkedEvents() == 0 {
		return fmt.Sprint(c.GetEvents())
	}
	return fmt.Sprintf("%d; %d of %d marked were false", c.GetEvents(), c.GetFalseAlarms(), c.GetMarkedEvents())
}
