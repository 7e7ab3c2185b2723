package delivery

import (
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// templateValues is what a webhook's templates can use. docs/delivery.md lists it, so the names must stay.
type templateValues struct {
	ID, Incident, Kind, Phase, Summary, Act, Zone string
	Camera, CameraName                            string
	Page, Footage, Picture                        string
	Start, End                                    string
	StartUnix                                     int64
	Revision                                      int32
	Score                                         float32
	Test                                          bool
}

func newTemplateValues(event *pb.Event, escape func(string) string) templateValues {
	localTime := func(t *timestamppb.Timestamp) string { return escape(t.AsTime().Local().Format(time.RFC3339)) }
	return templateValues{
		ID:         escape(event.GetId()),
		Incident:   escape(event.GetIncident()),
		Kind:       escape(event.GetKind()),
		Phase:      strings.ToLower(strings.TrimPrefix(event.GetPhase().String(), "EVENT_PHASE_")),
		Summary:    escape(event.GetSummary()),
		Act:        escape(event.GetAct()),
		Zone:       escape(event.GetZone()),
		Camera:     escape(event.GetCamera()),
		CameraName: escape(cameraName(event)),
		Page:       escape(event.GetLinks().GetPage()),
		Footage:    escape(event.GetLinks().GetFootage()),
		Picture:    escape(event.GetLinks().GetPicture()),
		Start:      localTime(event.GetServerStartTime()),
		End:        localTime(event.GetServerEndTime()),
		StartUnix:  event.GetServerStartTime().GetSeconds(),
		Revision:   event.GetRevision(),
		Score:      event.GetPeakScore(),
		Test:       event.GetTest(),
	}
}
