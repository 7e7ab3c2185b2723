package delivery

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

// patience is how long a test waits for something that must happen.
const patience = time.Minute

const publicURL = "https://watch.example"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// replica is a Deliverer with a real store, and its service.
type replica struct {
	*Deliverer
	*service
	t     *testing.T
	close func()
}

// openReplica does not start sending.
func openReplica(t *testing.T, options Options, where store.Options) *replica {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	d, err := New(options, log, prometheus.NewRegistry())
	must(t, err)
	where.Dir = cmp.Or(where.Dir, t.TempDir())
	d.store, err = store.Open(where, log, d.Names()...)
	must(t, err)
	r := &replica{Deliverer: d, service: &service{deliverer: d}, t: t}
	r.close = sync.OnceFunc(func() {
		d.Stop()
		if err := d.store.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.close)
	eventually(t, "the store is ready", func() bool {
		_, err := d.store.Backlogs(t.Context())
		return err == nil
	})
	return r
}

func (r *replica) start() *replica {
	r.Start(r.store, publicURL)
	return r
}

func startReplica(t *testing.T, options Options) *replica {
	t.Helper()
	return openReplica(t, options, store.Options{}).start()
}

func newEvent(camera, kind string) *pb.Event {
	event := trialEvent(camera, kind)
	event.Test = false
	event.Summary = "A " + kind
	event.Links = links.For(publicURL, "https://nvr.example/{camera}?from={start}&to={end}", event)
	return event
}

// following returns an event that joins an earlier one's incident, and is no alarm of its own.
func following(earlier *pb.Event, kind string) *pb.Event {
	event := newEvent(earlier.GetCamera(), kind)
	event.Incident = earlier.GetIncident()
	event.EarlierKinds = append(slices.Clone(earlier.GetEarlierKinds()), earlier.GetKind())
	event.Alarm = false
	return event
}

func (r *replica) put(event *pb.Event) *pb.Event {
	r.t.Helper()
	must(r.t, r.store.PutEvent(r.t.Context(), event, nil))
	return event
}

// advance stores an event's next revision.
func (r *replica) advance(event *pb.Event, phase pb.EventPhase) *pb.Event {
	r.t.Helper()
	next := proto.CloneOf(event)
	next.Revision++
	next.Phase = phase
	return r.put(next)
}

func (r *replica) end(event *pb.Event) { r.advance(event, pb.EventPhase_EVENT_PHASE_END) }

func (r *replica) awaitBacklog(destination string, want store.Backlog) {
	r.t.Helper()
	eventually(r.t, "the backlog of "+destination+" has settled", func() bool {
		backlogs, err := r.store.Backlogs(r.t.Context())
		return err == nil && backlogs[destination] == want
	})
}

func (r *replica) list(filter *pb.DeliveryFilter) []*pb.Delivery {
	r.t.Helper()
	response, err := r.ListDeliveries(r.t.Context(), &pb.ListDeliveriesRequest{Filter: filter, Limit: maxListLimit})
	must(r.t, err)
	return response.GetDeliveries()
}

// request is what a receiver was sent.
type request struct {
	path   string
	header http.Header
	body   []byte
	time   time.Time
	// fields is the body, if that is a JSON object.
	fields map[string]any
}

// receiver is an HTTP server that keeps its requests.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	requests []request
}

// newReceiver answers by calling answer, or with 200 if that is nil.
func newReceiver(t *testing.T, answer func(http.ResponseWriter, request)) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, incoming *http.Request) {
		got := request{path: incoming.URL.Path, header: incoming.Header, time: time.Now()}
		got.body, _ = io.ReadAll(incoming.Body)
		_ = json.Unmarshal(got.body, &got.fields)
		r.mu.Lock()
		r.requests = append(r.requests, got)
		r.mu.Unlock()
		if answer != nil {
			answer(w, got)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) all() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// about returns the requests for one event.
func (r *receiver) about(event *pb.Event) []request {
	return slices.DeleteFunc(r.all(), func(got request) bool {
		return !strings.HasPrefix(got.header.Get("Webhook-Id"), event.GetId())
	})
}

// parseWebhooks reads webhooks as the settings file does.
func parseWebhooks(t *testing.T, text string) Options {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	var file struct{ Webhooks []Webhook }
	must(t, decoder.Decode(&file))
	return Options{Webhooks: file.Webhooks}
}
