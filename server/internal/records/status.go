package records

import (
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// checkSettings says why a camera cannot have these settings. Its errors begin with the field.
func checkSettings(settings *pb.CameraSettings) error {
	_, err := store.Rules(settings)
	return err
}

// bringUpToDate corrects a status for what has happened since it was reported: silence, a change of settings, a reset.
func bringUpToDate(camera *pb.CameraInfo) {
	reported, settings := camera.GetStatus(), camera.GetSettings()
	if reported == nil {
		return
	}
	if time.Since(reported.GetLastFrameTime().AsTime()) > store.Silence {
		reported.Streaming, reported.OpenEvent = false, ""
	}
	if rules, err := store.Rules(settings); err == nil {
		reported.Armed = rules.Armed(time.Now())
	}
	if settings.GetResetTime().AsTime().After(reported.GetReportTime().AsTime()) {
		reported.WarmingUp, reported.WarmUpProgress, reported.ObservedSeconds, reported.Drift = true, 0, 0, 0
		reported.AlarmLevel, reported.SupportedFalseAlarmsPerHour, reported.WatchedHours = nil, 0, 0
	}
}
