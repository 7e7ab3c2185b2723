package monitor

import (
	"strings"
	"testing"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

func (r *rig) downs() []*pb.Event {
	r.outbox.Flush(r.t.Context())
	return must(r.ListEvents(r.t.Context(), &pb.ListEventsRequest{Kinds: []string{"down"}})).GetEvents()
}

func TestADownIsRaisedAgainAfterARestartWithoutAFrame(t *testing.T) {
	t.Parallel()
	options := Options{Store: store.Options{Dir: t.TempDir()}}
	r := start(t, options)
	for _, camera := range []string{"helped", "deleted", "alone"} {
		p := r.attach(camera).loaded(t)
		p.fallAndStayDown()
		p.leave(t)
	}
	r.shutDown()

	ctx := t.Context()
	r = start(t, options)
	for _, e := range r.downs() {
		if !e.Interrupted || !strings.Contains(e.Summary, "still on the ground") {
			t.Errorf("it ended as if all were well: %v", e)
		}
		if e.Camera == "helped" {
			must(r.CloseEvent(ctx, &pb.CloseEventRequest{Id: e.Id}))
		}
	}
	must(r.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "deleted"}))
	for _, camera := range []string{"helped", "deleted"} {
		p := r.attach(camera)
		<-p.attachment.loaded
		if p.has(func(c *Camera) bool { return len(c.detector.Fallen()) > 0 })() {
			t.Errorf("camera %q watches somebody again", camera)
		}
	}
	r.attach("alone")
	eventually(t, "it is raised again", func() bool {
		open := r.camera("alone").GetStatus().GetOpenEvents()
		return len(open) == 1 && open[0].Kind == "down" && open[0].Alarm
	})
}

func TestADownIsRaisedAgainForAnotherSender(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	p := r.attach("door").loaded(t)
	p.fallAndStayDown()
	p.Detach()
	p.Resume(r.series.Connect("door"), false)
	eventually(t, "it is raised again", func() bool { return len(r.downs()) == 2 })
	again := must(r.GetEvent(t.Context(), &pb.GetEventRequest{Id: r.downs()[0].Id})).GetEvent()
	if again.Phase == pb.EventPhase_EVENT_PHASE_END || again.Clip != nil {
		t.Errorf("want it open, and without the earlier sender's skeletons: %v", again)
	}
}
