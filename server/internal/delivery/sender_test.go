package delivery

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/prometheus/client_golang/prometheus/testutil"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

func TestRefusedMessagesAreSetAsideListedAndResent(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	hook := newReceiver(t, func(w http.ResponseWriter, got request) {
		if got.fields["camera"] == "bad" && !mended.Load() {
			http.Error(w, "unknown camera", http.StatusBadRequest)
		}
	})
	r := startReplica(t, Options{Webhook: hook.URL})
	var refused []*pb.Event
	for range 24 {
		event := r.put(newEvent("bad", "fall"))
		r.end(r.advance(event, pb.EventPhase_EVENT_PHASE_UPDATE))
		refused = append(refused, event)
	}
	good := r.put(newEvent("good", "fall"))
	r.awaitBacklog("webhook", store.Backlog{SetAside: 72})
	if len(hook.about(good)) != 1 || len(hook.all()) != 73 {
		t.Fatalf("got %d requests, %d of them for the good camera", len(hook.all()), len(hook.about(good)))
	}
	eventually(t, "the metrics count them", func() bool {
		return testutil.ToFloat64(r.metrics.setAside) == 72 && testutil.ToFloat64(r.metrics.refused) == 72
	})
	listed := r.list(&pb.DeliveryFilter{SetAside: true})
	if newest := listed[0]; len(listed) != 72 || newest.Event != refused[23].Id || newest.Revision != 3 ||
		newest.Camera != "bad" || !strings.Contains(newest.Failure, `400 Bad Request: "unknown camera"`) {
		t.Fatalf("listed %d, the first %v", len(listed), newest)
	}

	oldest := &pb.DeliveryFilter{Event: refused[0].Id}
	_, err := r.DiscardDeliveries(t.Context(), &pb.DiscardDeliveriesRequest{Filter: oldest})
	must(t, err)
	mended.Store(true)
	resent, err := r.ResendDeliveries(t.Context(), &pb.ResendDeliveriesRequest{})
	must(t, err)
	r.awaitBacklog("webhook", store.Backlog{})
	if resent.Count != 69 || len(hook.about(refused[0])) != 3 || len(hook.about(refused[1])) != 6 {
		t.Errorf("resent %d; the discarded event came %d times, and another %d",
			resent.Count, len(hook.about(refused[0])), len(hook.about(refused[1])))
	}
}

func TestFailingAndHangingMessagesHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, func(w http.ResponseWriter, got request) {
		switch got.fields["camera"] {
		case "failing":
			w.WriteHeader(http.StatusInternalServerError)
		case "hanging":
			<-t.Context().Done()
		}
	})
	r := startReplica(t, Options{Webhook: hook.URL})
	for range 100 {
		r.put(newEvent("failing", "fall"))
	}
	for range 24 {
		r.end(r.put(newEvent("hanging", "fall")))
	}
	good := r.put(newEvent("good", "fall"))
	r.end(r.advance(good, pb.EventPhase_EVENT_PHASE_UPDATE))
	r.awaitBacklog("webhook", store.Backlog{Waiting: 148})
	eventually(t, "the good camera's revisions arrive", func() bool { return len(hook.about(good)) == 3 })
	for i, got := range hook.about(good) {
		if got.fields["revision"] != float64(i+1) {
			t.Errorf("message %d is revision %v", i+1, got.fields["revision"])
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	var answered atomic.Int32
	hook := newReceiver(t, func(w http.ResponseWriter, _ request) {
		if answered.Add(1) == 1 {
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	r := startReplica(t, Options{Webhook: hook.URL})
	r.end(r.put(newEvent("a", "fall")))
	r.awaitBacklog("webhook", store.Backlog{})
	requests := hook.all()
	if len(requests) != 3 || requests[1].time.Sub(requests[0].time) < 3*time.Second {
		t.Errorf("got %d requests, the second after %v", len(requests), requests[1].time.Sub(requests[0].time))
	}
}

func TestUndeliveredMessagesOutlastARestartButNotTheirCamera(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	hook := newReceiver(t, func(w http.ResponseWriter, _ request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	options, where := Options{Webhook: hook.URL}, store.Options{Dir: t.TempDir()}
	first := openReplica(t, options, where).start()
	must(t, first.store.PutStatus(t.Context(), "deleted", &pb.CameraStatus{}))
	kept, deleted := first.put(newEvent("kept", "fall")), first.put(newEvent("deleted", "fall"))
	eventually(t, "both have failed", func() bool { return len(hook.about(kept)) > 0 && len(hook.about(deleted)) > 0 })
	first.Stop()
	unseen := first.put(newEvent("kept", "fight"))
	must(t, first.store.DeleteCamera(t.Context(), "deleted"))
	first.close()

	before := len(hook.all())
	up.Store(true)
	openReplica(t, options, where).start().awaitBacklog("webhook", store.Backlog{})
	var ids []string
	for _, got := range hook.all()[before:] {
		ids = append(ids, got.fields["id"].(string))
	}
	if !slices.Contains(ids, kept.Id) || !slices.Contains(ids, unseen.Id) {
		t.Errorf("after the restart came %v, want %s and %s", ids, kept.Id, unseen.Id)
	}
	if slices.Contains(ids, deleted.Id) {
		t.Error("a deleted camera's event was sent")
	}
}

func TestOneReplicaSendsAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	nats, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	must(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	hook := newReceiver(t, nil)
	open := func(name string) *replica {
		options := Options{Webhook: hook.URL + "/" + name, OutageAfter: time.Second}
		return openReplica(t, options, store.Options{URL: nats.ClientURL()}).start()
	}
	// send returns the paths that an event stored by a replica arrives at.
	send := func(r *replica) string {
		event := r.put(newEvent("a", "fall"))
		r.awaitBacklog("webhook", store.Backlog{})
		var paths []string
		for _, got := range hook.about(event) {
			paths = append(paths, got.path)
		}
		return fmt.Sprint(paths)
	}
	first := open("first")
	send(first)
	second := open("second")
	if got := send(second); got != "[/first]" {
		t.Errorf("with both running, an event arrived at %s", got)
	}
	heard := func(text string) (n int) {
		for _, got := range hook.all() {
			n += strings.Count(string(got.body), text)
		}
		return n
	}
	second.report("b", silent)
	eventually(t, "the outage starts", func() bool { return heard("not watching") > 0 })
	second.awaitBacklog("webhook", store.Backlog{})
	// Without its store, the first cannot give up its lease.
	must(t, first.store.Close())
	if got := send(second); got != "[/second]" {
		t.Errorf("after the first was cut off, an event arrived at %s", got)
	}
	second.report("b", sending)
	eventually(t, "the outage ends", func() bool { return heard("watching again") > 0 })
	if starts := heard("not watching"); starts != 1 {
		t.Errorf("the outage started %d times", starts)
	}
}

func TestAChatHearsOfEachIncidentOnce(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, nil)
	r := openReplica(t, parseWebhooks(t, strings.ReplaceAll(`
webhooks:
  - {name: chat, url: URL/chat, body: "{{.Camera}} {{.Kind}}"}
  - {name: guard, url: URL/guard, body: "{{.Camera}} {{.Kind}}", kinds: [Loitering, fight], cameras: [yard-*]}
  - {name: log, url: URL/log, body: "{{.Kind}} {{.Phase}}", send: revisions, cameras: [hall], kinds: [fall]}
`, "URL", hook.URL)), store.Options{})

	unusual := r.put(newEvent("hall", "unusual"))
	fall := following(unusual, "fall")
	fall.Alarm = true
	r.end(r.advance(r.put(fall), pb.EventPhase_EVENT_PHASE_UPDATE))
	// A down that is raised again after an interruption is news again.
	r.put(following(r.put(following(fall, "down")), "down"))
	r.put(following(r.put(newEvent("yard-1", "intrusion")), "loitering"))
	r.put(newEvent("street", "unusual"))
	r.put(newEvent("street", "fight"))
	r.start()

	for name, want := range map[string][]string{
		"chat":  {"hall down", "hall down", "hall fall", "street fight", "street unusual", "yard-1 intrusion"},
		"guard": {"yard-1 loitering"},
		"log":   {"fall end", "fall start", "fall update"},
	} {
		r.awaitBacklog(name, store.Backlog{})
		var texts []string
		for _, got := range hook.all() {
			if got.path == "/"+name {
				texts = append(texts, string(got.body))
			}
		}
		if slices.Sort(texts); !slices.Equal(texts, want) {
			t.Errorf("%s got %q, want %q", name, texts, want)
		}
	}
}

func TestATrialReportsEachAnswerAndIsNotQueued(t *testing.T) {
	t.Parallel()
	hook := newReceiver(t, func(w http.ResponseWriter, got request) {
		if got.path == "/locked" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	r := startReplica(t, parseWebhooks(t, strings.ReplaceAll(`
webhooks:
  - {name: chat, url: URL/chat, kinds: [crowd], body: "{{.CameraName}} {{.Test}} {{.Footage}}"}
  - {name: locked, url: URL/locked}
`, "URL", hook.URL)))
	_, err := r.store.UpdateSettings(t.Context(), "a", nil, func(settings *pb.CameraSettings) error {
		settings.DisplayName = "Lobby"
		settings.FootageUrl = "http://nvr/{camera}"
		return nil
	})
	must(t, err)
	response, err := r.TestDestinations(t.Context(), &pb.TestDestinationsRequest{Camera: "a"})
	must(t, err)
	chat, locked := response.Answers[0], response.Answers[1]
	if !chat.Accepted || chat.Answer != "200 OK" || locked.Accepted || !strings.Contains(locked.Answer, "401") {
		t.Errorf("got %v", response)
	}
	arrived := slices.ContainsFunc(hook.all(), func(got request) bool {
		return string(got.body) == "Lobby true http://nvr/a"
	})
	if !arrived || len(hook.all()) != 2 || len(r.list(nil)) != 0 {
		t.Errorf("the receiver got %d requests, and %d are queued", len(hook.all()), len(r.list(nil)))
	}
}
