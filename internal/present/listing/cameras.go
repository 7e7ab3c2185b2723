package listing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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
	rows := [][]string{{"CAMERA", "STREAM", "CALIBRATION", "ALARMS", "LEVEL", "EVENTS", "ATTENTION"}}
	for _, c := range cameras {
		rows = append(rows, []string{
			name(c), stream(c), calibration(c), alarms(c), level(c), events(c), attention(c.GetStatus()),
		})
	}
	return table(w, rows)
}

// Camera writes all about one camera.
func Camera(w io.Writer, c *pb.CameraInfo) error {
	rows := [][]string{{"Camera", name(c)}, {"Stream", stream(c)}}
	if status := c.GetStatus(); status != nil {
		rows = append(rows,
			[]string{"Image", fmt.Sprintf("%dx%d, on %s", status.GetWidth(), status.GetHeight(), text(status.GetReplica()))},
			[]string{"Model", text(status.GetModel())},
			[]string{"Calibration", fmt.Sprintf("%s; learned from %s of movement; drift %.2f",
				calibration(c), time.Duration(status.GetObservedSeconds())*time.Second, status.GetDrift())},
			[]string{"Level", level(c) + "; " + support(status)},
		)
		rows = append(rows, attentionRows(status)...)
	} else if c.GetSettings().GetFixedLevel() > 0 {
		rows = append(rows, []string{"Level", level(c)})
	}
	rows = append(rows, []string{"Alarms", alarms(c)})
	rows = append(rows, settingsRows(c.GetSettings())...)
	return table(w, append(rows, []string{"Events", events(c)}))
}

func name(c *pb.CameraInfo) string {
	if display := c.GetSettings().GetDisplayName(); display != "" {
		return text(c.GetId()) + " (" + text(display) + ")"
	}
	return text(c.GetId())
}

// attention names what an operator should look into. attentionRows explains it.
func attention(status *pb.CameraStatus) string {
	var names []string
	for _, e := range status.GetOpenEvents() {
		if !slices.Contains(names, e.GetKind()) {
			names = append(names, e.GetKind())
		}
	}
	for _, problem := range status.GetProblems() {
		if problem.GetSeverity() != "mended" {
			names = append(names, strings.ReplaceAll(problem.GetCode(), "_", " "))
		}
	}
	if status.GetNoisy() {
		names = append(names, "noisy")
	}
	if skew(status).Abs() >= notableSkew {
		names = append(names, "clock")
	}
	return text(cmp.Or(strings.Join(names, ", "), "-"))
}

func attentionRows(status *pb.CameraStatus) (rows [][]string) {
	for _, e := range status.GetOpenEvents() {
		rows = append(rows, []string{"Open event", e.GetId() + ": " + text(e.GetSummary())})
	}
	for _, p := range status.GetProblems() {
		rows = append(rows, []string{"Input", text(p.GetSeverity() + ": " + p.GetCause() + ": " + p.GetRemedy())})
	}
	if status.GetNoisy() {
		rows = append(rows, []string{
			"Noisy", "it raises more false alarms than were asked for: check its pose estimator, or ignore a zone",
		})
	}
	if skew := skew(status); skew >= notableSkew {
		rows = append(rows, []string{"Clock", fmt.Sprint(skew, " ahead of the server's")})
	} else if skew <= -notableSkew {
		rows = append(rows, []string{"Clock", fmt.Sprint(skew.Abs(), " behind the server's")})
	}
	return rows
}

func skew(status *pb.CameraStatus) time.Duration {
	return time.Duration(status.GetClockSkewSeconds()) * time.Second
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
	unusable := func(p *pb.InputProblem) bool { return p.GetSeverity() == "unusable" }
	if slices.ContainsFunc(c.GetStatus().GetProblems(), unusable) {
		return "withheld: unusable input"
	}
	rate := cmp.Or(c.GetSettings().GetFalseAlarmsPerHour(), c.GetStatus().GetFalseAlarmsPerHour())
	if rate > 0 && c.GetSettings().GetFixedLevel() == 0 {
		return fmt.Sprintf("on, %g false an hour", rate)
	}
	return "on"
}

func level(c *pb.CameraInfo) string {
	if fixed := c.GetSettings().GetFixedLevel(); fixed > 0 {
		return fmt.Sprintf("%.3g (fixed)", fixed)
	}
	status := c.GetStatus()
	if status == nil || status.AlarmLevel == nil {
		return "none yet"
	}
	supported := status.GetSupportedFalseAlarmsPerHour()
	if supported == 0 || supported > status.GetFalseAlarmsPerHour() {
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
