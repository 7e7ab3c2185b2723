package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// report stores a status whose latest frame is so old. A negative age keeps the camera streaming all through a test.
func (r *replica) report(camera string, age time.Duration, problems ...*pb.InputProblem) {
	r.t.Helper()
	last := timestamppb.New(time.Now().Add(-age))
	status := &pb.CameraStatus{Streaming: true, LastFrameTime: last, ReportTime: last, Problems: problems}
	must(r.t, r.store.PutStatus(r.t.Context(), camera, status))
}

const (
	sending = -time.Hour
	silent  = time.Minute
)

// clockedWatcher is a watcher whose time passes only when a test says so.
type clockedWatcher struct {
	outageWatcher
	t   *testing.T
	now time.Time
}

func (r *replica) newWatcher() *clockedWatcher {
	return &clockedWatcher{outageWatcher{store: r.store, publicURL: publicURL, after: defaultOutageAfter}, r.t, time.Now()}
}

// pass checks now, and again after a while.
func (w *clockedWatcher) pass(d time.Duration) {
	w.t.Helper()
	must(w.t, w.check(w.t.Context(), w.now))
	w.now = w.now.Add(d)
	must(w.t, w.check(w.t.Context(), w.now))
}

func (r *receiver) bodies(path string) (bodies []string) {
	for _, got := range r.all() {
		if got.path == path {
			bodies = append(bodies, string(got.body))
		}
	}
	return bodies
}

func TestOnlyALastingFaultIsAnOutage(t *testing.T) {
	t.Parallel()
	r := openReplica(t, Options{}, store.Options{})
	w := r.newWatcher()
	expect := func(when string, want ...string) {
		t.Helper()
		open, err := r.store.OpenOutages(t.Context())
		must(t, err)
		var got []string
		for _, outage := range open {
			got = append(got, outage.GetCamera())
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("%s: outages on %v, want %v", when, got, want)
		}
	}
	r.report("hung", silent)
	r.report("reconnects", silent)
	r.report("retired", 40*24*time.Hour)
	r.report("muted", silent)
	_, err := r.store.UpdateSettings(t.Context(), "muted", nil, func(settings *pb.CameraSettings) error {
		settings.MuteUntil = timestamppb.New(time.Now().Add(time.Hour))
		return nil
	})
	must(t, err)
	r.report("sideways", sending, &pb.InputProblem{Code: "sideways", Severity: "unusable"})
	r.report("refused", sending, &pb.InputProblem{Code: "frames_refused", Severity: "degraded"})
	r.report("slow", sending, &pb.InputProblem{Code: "slow_frames", Severity: "degraded"})
	w.pass(110 * time.Second)
	expect("within two minutes")

	r.report("reconnects", sending)
	w.pass(time.Second)
	r.report("reconnects", silent)
	w.pass(10 * time.Second)
	expect("after two minutes", "hung", "refused", "sideways")

	// After a restart, no wait is over and no outage is forgotten.
	w = r.newWatcher()
	r.report("hung", sending)
	r.report("sideways", sending)
	w.pass(20 * time.Second)
	r.report("sideways", silent)
	w.pass(90 * time.Second)
	expect("after a restart", "refused", "sideways")
}

func TestDestinationsHearOfAnOutageOnceAndInOrder(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	accepted := newReceiver(t, nil)
	hook := newReceiver(t, func(w http.ResponseWriter, got request) {
		// Only the start fails, which would let an event's end overtake it.
		if down.Load() && strings.Contains(string(got.body), "not watching") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		accepted.mu.Lock()
		defer accepted.mu.Unlock()
		accepted.requests = append(accepted.requests, got)
	})
	options := parseWebhooks(t, strings.ReplaceAll(`
webhooks:
  - {name: chat, url: URL/chat, kinds: [fall], body: "{{.Kind}} {{.Phase}}: {{.Summary}} {{.Page}}"}
  - {name: siren, url: URL/siren, outages: false}
  - {name: yard, url: URL/yard, cameras: [yard]}
`, "URL", hook.URL))
	options.NoOutages = true // The test does the watching.
	where := store.Options{Dir: t.TempDir()}
	r := openReplica(t, options, where).start()

	// Two replicas both watch for a moment when one takes over.
	passOnBoth := func(d time.Duration) {
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() { r.newWatcher().pass(d) })
		}
		both.Wait()
	}
	for range 2 {
		r.report("hall 1", silent)
		passOnBoth(2 * time.Minute)
		passOnBoth(time.Hour)
		r.report("hall 1", sending)
		passOnBoth(time.Minute)
	}
	eventually(t, "the start has been retried", func() bool { return len(hook.all()) >= 2 })
	r.close()
	down.Store(false)
	r = openReplica(t, options, where).start()
	for _, name := range r.Names() {
		r.awaitBacklog(name, store.Backlog{})
	}

	const page = " https://watch.example/#/camera/hall%201"
	start := "outage start: The camera is not watching: it sends no frames." + page
	end := "outage end: The camera is watching again." + page
	if got := accepted.bodies("/chat"); !slices.Equal(got, []string{start, end, start, end}) || len(accepted.all()) != 4 {
		t.Errorf("%d messages; the chat got %q", len(accepted.all()), got)
	}
}

func TestAnOutageIsNoEvent(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, nil)
	r := startReplica(t, Options{Webhook: hook.URL, OutageAfter: time.Second})
	before, err := r.store.Cursor(t.Context())
	must(t, err)
	r.report("hall", silent)
	eventually(t, "the webhook has heard", func() bool { return len(hook.all()) > 0 })
	got := hook.all()[0].fields
	if got["kind"] != "outage" || got["phase"] != "EVENT_PHASE_START" || got["alarm"] != true {
		t.Errorf("the webhook got %v", got)
	}

	fall := r.put(newEvent("hall", "fall"))
	page, err := r.store.Events(t.Context(), store.Query{}, "", 10)
	must(t, err)
	camera, err := r.store.Camera(t.Context(), "hall")
	must(t, err)
	var watched string
	_ = r.store.WatchEvents(t.Context(), "", before, func(event *pb.Event, _ store.Cursor) error {
		watched = event.GetId()
		return context.Canceled
	})
	if page.Total != 1 || camera.GetEvents() != 1 || watched != fall.GetId() {
		t.Errorf("%d listed, %d counted, and a watcher's first is %s", page.Total, camera.GetEvents(), watched)
	}
}

func TestAnOutagesAlertIsRepeatedUntilItEnds(t *testing.T) {
	t.Parallel()
	manager := newReceiver(t, nil)
	r := startReplica(t, Options{Alertmanager: []string{manager.URL}, NoOutages: true})
	count := func(resolved bool) (n int) {
		for _, got := range manager.all() {
			var alerts []alert
			must(t, json.Unmarshal(got.body, &alerts))
			a := alerts[0]
			hasEnded := !a.EndsAt.IsZero() && !a.EndsAt.After(got.time)
			if fmt.Sprint(a.Labels["kind"], " ", a.Labels["severity"]) == "outage critical" && hasEnded == resolved {
				n++
			}
		}
		return n
	}
	w := r.newWatcher()
	r.report("hall", silent)
	w.pass(2 * time.Minute)
	eventually(t, "the alert is repeated", func() bool { return count(false) >= 2 })
	r.report("hall", sending)
	w.pass(time.Minute)
	eventually(t, "the alert is resolved", func() bool { return count(true) == 1 })
}
