package records_test

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
)

func putZone(name string, crowdLimit int32, version *int64) *pb.EditCameraRequest {
	zone := &pb.Zone{Name: name, CrowdLimit: crowdLimit, Corners: []*pb.Point{{}, {X: 1}, {Y: 1}}}
	return &pb.EditCameraRequest{Camera: "a", Version: version, Edit: &pb.EditCameraRequest_PutZone{PutZone: zone}}
}

func TestEditsAreSingleOperationsCheckedAgainstAVersion(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, server.Settings{})
	seen := must(s.EditCamera(ctx, putZone("gate", 1, nil))).GetSettings().GetVersion()
	// A guard's mark changes the stored settings, but is no change by an operator.
	must(s.MarkEvent(ctx, &pb.MarkEventRequest{Id: s.seedEvent("a"), Mark: &pb.Mark{Label: "Fall"}}))
	latest := must(s.EditCamera(ctx, putZone("lawn", 2, &seen))).GetSettings().GetVersion()
	_, err := s.EditCamera(ctx, putZone("lawn", 3, &seen))
	wantCode(t, "the second operator's edit", err, codes.Aborted)
	_, err = s.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "a", Version: &seen})
	wantCode(t, "the second operator's update", err, codes.Aborted)
	must(s.EditCamera(ctx, putZone("lawn", 4, &latest)))

	removeGate := &pb.EditCameraRequest{Camera: "a", Edit: &pb.EditCameraRequest_RemoveZone{RemoveZone: "gate"}}
	must(s.EditCamera(ctx, removeGate))
	_, err = s.EditCamera(ctx, removeGate)
	wantCode(t, "the second click on Remove", err, codes.NotFound)
	for _, kind := range []*pb.KindEdit{
		{Kind: "fight", Settings: &pb.KindSettings{Off: true}}, {Kind: "fall", Settings: &pb.KindSettings{Off: true}},
		{Kind: "fall"},
	} {
		must(s.EditCamera(ctx, &pb.EditCameraRequest{Camera: "a", Edit: &pb.EditCameraRequest_PutKind{PutKind: kind}}))
	}
	got := s.camera("a").GetSettings()
	if zones := got.GetZones(); len(zones) != 1 || zones[0].GetCrowdLimit() != 4 || len(got.GetKinds()) != 1 {
		t.Errorf("the settings are %v", got)
	}
	mask := &fieldmaskpb.FieldMask{Paths: []string{"version"}}
	_, err = s.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "a", UpdateMask: mask})
	wantCode(t, "setting the version", err, codes.InvalidArgument)
}

func TestAStalePageDoesNotBringADeletedCameraBack(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, server.Settings{})
	seen := must(s.EditCamera(ctx, putZone("gate", 1, nil))).GetSettings().GetVersion()
	must(s.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "a"}))
	_, err := s.EditCamera(ctx, putZone("lawn", 1, &seen))
	wantCode(t, "an edit", err, codes.NotFound)
	_, err = s.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "a", Version: &seen})
	wantCode(t, "an update", err, codes.NotFound)
	removeGate := &pb.EditCameraRequest_RemoveZone{RemoveZone: "gate"}
	_, err = s.EditCamera(ctx, &pb.EditCameraRequest{Camera: "a", Edit: removeGate})
	wantCode(t, "a removal without a version", err, codes.NotFound)
	if cameras := must(s.ListCameras(ctx, &pb.ListCamerasRequest{})).GetCameras(); len(cameras) != 0 {
		t.Errorf("the cameras are %v", cameras)
	}
}

func TestAFootageTemplateServesEarlierEvents(t *testing.T) {
	t.Parallel()
	s := start(t, server.Settings{})
	id := s.seedEvent("a")
	settings := &pb.CameraSettings{FootageUrl: "https://video.example.org/live"}
	must(s.UpdateCamera(t.Context(), &pb.UpdateCameraRequest{Camera: "a", Settings: settings}))
	if got := s.event(id).GetLinks().GetFootage(); got != settings.GetFootageUrl() {
		t.Errorf("the link is %q", got)
	}
}

func TestAStoredZoneWithoutAreaBlocksNoChange(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, server.Settings{})
	flat := &pb.CameraSettings{IgnoreZones: []*pb.Zone{{Corners: []*pb.Point{{}, {X: 0.5}, {X: 1}}}}}
	camera := &pb.BackupRecord_Camera{Camera: &pb.CameraInfo{Id: "a", Settings: flat}}
	must(s.seed(&pb.BackupRecord{Time: timestamppb.Now(), Content: camera}))
	must(s.EditCamera(ctx, putZone("gate", 1, nil)))
	defaults := &pb.EditCameraRequest_PutKind{PutKind: &pb.KindEdit{Kind: "fall"}}
	must(s.EditCamera(ctx, &pb.EditCameraRequest{Camera: "a", Edit: defaults}))
	if got := s.camera("a").GetSettings().GetIgnoreZones(); len(got) != 1 || got[0].Corners[1].X != 0.5 {
		t.Errorf("the stored zone is now %v", got)
	}
	_, err := s.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "b", Settings: flat})
	wantCode(t, "a new zone without area", err, codes.InvalidArgument)
}
