package records

import (
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/rules"
)

// BringUpToDate corrects a status for what has happened since it was reported: silence, a change of settings, a reset.
func BringUpToDate(camera *pb.CameraInfo) {
	reported, settings := camera.GetStatus(), camera.GetSettings()
	if reported == nil {
		return
	}
	if time.Since(reported.GetLastFrameTime().AsTime()) > store.Silence {
		reported.Streaming = false
	}
	if time.Since(reported.GetReportTime().AsTime()) > store.Silence {
		reported.OpenEvent = ""
		reported.OpenEvents = nil
	}
	if inForce, err := rules.From(settings); err == nil {
		reported.Armed = inForce.Armed(time.Now())
	}
	if settings.GetResetTime().AsTime().After(reported.GetReportTime().AsTime()) {
		reported.WarmingUp = true
		reported.WarmUpProgress = 0
		reported.ObservedSeconds = 0
		reported.Drift = 0
		reported.AlarmLevel = nil
		reported.SupportedFalseAlarmsPerHour = 0
		reported.WatchedHours = 0
		reported.Noisy = false
	}
	if level := settings.GetFixedLevel(); level > 0 {
		reported.AlarmLevel = &level
	}
}
