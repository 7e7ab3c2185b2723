package records_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
)

func TestLabelsThatWouldSpoilAnExportAreRefused(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, server.Settings{})
	mark := func(id, label string) error {
		_, err := s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: &pb.Mark{Label: label}})
		return err
	}
	id := s.seedEvent("a")
	check(mark(id, " Slip  and\tfall "))
	for _, label := range []string{
		"  ", "\u00a0\u200b", "unknown", "Unknown ", "Test", "TRAINING", "False alarm", "false_alarm",
		strings.Repeat("x", 101),
	} {
		wantCode(t, label, mark(id, label), codes.InvalidArgument)
	}
	for _, label := range []string{"Test drive", "打架", "打架", "normal"} {
		check(mark(s.seedEvent("a"), label))
	}
	want := []string{"打架", "Slip and fall", "Test drive"}
	if got := must(s.ListLabels(ctx, &pb.ListLabelsRequest{})).GetLabels(); !slices.Equal(got, want) {
		t.Errorf("the labels are %q, want %q", got, want)
	}
}

func TestTwoGuardsCannotOverwriteEachOtherUnseen(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, server.Settings{})
	id, other := s.seedEvent("a"), s.seedEvent("a")
	seen := s.event(id).GetMarkVersion()
	must(s.AcknowledgeEvents(ctx, &pb.AcknowledgeEventsRequest{Ids: []string{id}, By: "Ana"}))
	first := must(s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: &pb.Mark{Label: "Fall"}, MarkVersion: &seen}))
	_, err := s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: &pb.Mark{FalseAlarm: true}, MarkVersion: &seen})
	wantCode(t, "the second guard's mark", err, codes.Aborted)
	must(s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, MarkVersion: &first.MarkVersion}))

	ids := []string{strings.Repeat("0", 24), id, other}
	_, err = s.AcknowledgeEvents(ctx, &pb.AcknowledgeEventsRequest{Ids: ids, By: "Ben"})
	wantCode(t, "acknowledging an unknown event among others", err, codes.NotFound)
	if s.event(id).GetAcknowledgement().GetBy() != "Ana" || s.event(other).GetAcknowledgement().GetBy() != "Ben" {
		t.Errorf("the events are %v and %v", s.event(id), s.event(other))
	}
}

func TestATokenForOneCameraSeesNothingOfAnother(t *testing.T) {
	t.Parallel()
	settings := keepingAll(unpackState(t, fixture))
	settings.Access.Tokens = filepath.Join(t.TempDir(), "tokens")
	const all, yard = "all-cameras-0123456789", "yard-only-0123456789"
	check(os.WriteFile(settings.Access.Tokens, []byte(all+" watch\n"+yard+" watch,admin camera=yard\n"), 0o600))
	s := start(t, settings)
	with := func(token string) context.Context {
		return metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
	}
	id := must(s.ListEvents(with(all), &pb.ListEventsRequest{Camera: "side door"})).GetEvents()[0].GetId()

	ctx := with(yard)
	events := must(s.ListEvents(ctx, &pb.ListEventsRequest{PageSize: 1}))
	cameras := must(s.ListCameras(ctx, &pb.ListCamerasRequest{PageSize: 1})).GetCameras()
	labels := must(s.ListLabels(ctx, &pb.ListLabelsRequest{})).GetLabels()
	videos, _ := download(t, must(s.ExportEvents(ctx, &pb.ExportEventsRequest{ByClass: true})).Recv)
	if events.GetTotal() != 2 || cameras[0].GetId() != "yard" || len(labels) != 0 || len(videos) != 1 {
		t.Errorf("%d events, the camera %q, the labels %q and %d exported videos",
			events.GetTotal(), cameras[0].GetId(), labels, len(videos))
	}
	_, err := s.GetEvent(ctx, &pb.GetEventRequest{Id: id})
	wantCode(t, "GetEvent", err, codes.NotFound)
	_, err = s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id})
	wantCode(t, "MarkEvent", err, codes.NotFound)
	_, err = s.CloseEvent(ctx, &pb.CloseEventRequest{Id: id})
	wantCode(t, "CloseEvent", err, codes.NotFound)
	_, err = must(s.backups.Backup(ctx, &pb.BackupRequest{})).Recv()
	wantCode(t, "Backup", err, codes.PermissionDenied)
}
