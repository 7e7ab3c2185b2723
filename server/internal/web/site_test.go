//go:build integration

package web_test

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

const htmlName = `<img src=x onerror="throw 1"> a/b?c#d%20+&amp;`

// site is a real server, and a client with every right.
type site struct {
	*servertest.Server
	t       testing.TB
	url     string
	client  *client.Client
	cameras pb.CameraServiceClient
	events  pb.EventServiceClient
}

func start(t testing.TB) *site { return startWith(t, server.Settings{}, client.Options{}) }

func startWith(t testing.TB, settings server.Settings, options client.Options) *site {
	t.Helper()
	s := servertest.Start(t, settings)
	options.Server = s.GRPCAddr()
	connection, err := client.Dial(options)
	must(t, err)
	t.Cleanup(func() { connection.Close() })
	return &site{
		Server: s, t: t, url: "http://" + s.HTTPAddr() + "/", client: connection,
		cameras: pb.NewCameraServiceClient(connection), events: pb.NewEventServiceClient(connection),
	}
}

func (s *site) set(camera string, settings *pb.CameraSettings) {
	s.t.Helper()
	_, err := s.cameras.UpdateCamera(s.t.Context(), &pb.UpdateCameraRequest{Camera: camera, Settings: settings})
	must(s.t, err)
}

func (s *site) settings(camera string) *pb.CameraSettings {
	s.t.Helper()
	answer, err := s.cameras.GetCamera(s.t.Context(), &pb.GetCameraRequest{Camera: camera})
	must(s.t, err)
	return answer.GetCamera().GetSettings()
}

func (s *site) list(request *pb.ListEventsRequest) []*pb.Event {
	s.t.Helper()
	request.PageSize = 500
	answer, err := s.events.ListEvents(s.t.Context(), request)
	must(s.t, err)
	return answer.Events
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

var wholeImage = []*pb.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 1, Y: 1}, {X: 0, Y: 1}}

// guarded makes anybody in view an intruder, which gives a test events that no model has a say in.
func guarded() *pb.CameraSettings {
	return &pb.CameraSettings{Zones: []*pb.Zone{{Name: "the vault", Corners: wholeImage, Intrusion: true}}}
}

var (
	nobody   = scene.Config{}
	oneWalks = scene.Config{Walkers: 1}
	calm     = scene.Config{Walkers: 4}
)

// camera sends frames of generated scenes, 25 to a second of its own clock.
type camera struct {
	t      testing.TB
	stream *client.Stream
	// alter, if set, changes each frame before it is sent.
	alter func(*pose.Frame)
	start time.Time
	next  int64
	// playing is the scene that goes out in real time, or nil while the camera is stalled.
	playing atomic.Pointer[scene.Scene]
}

func (s *site) connect(id string) *camera {
	s.t.Helper()
	sample := scene.New(nobody)
	first := &pb.StreamRequest{Camera: wire.Camera(id, sample.Resolution(), sample.FPS())}
	stream, err := s.client.OpenStream(s.t.Context(), first)
	must(s.t, err)
	s.t.Cleanup(stream.Close)
	return &camera{t: s.t, stream: stream, start: time.Now()}
}

func (c *camera) send(s *scene.Scene) error {
	frame := s.Frame(c.next)
	frame.Time = c.start.Add(s.Time(c.next))
	if c.alter != nil {
		c.alter(&frame)
	}
	c.next++
	_, err := c.stream.Score(wire.Frame(&frame))
	return err
}

// rush sends so many seconds of a scene as fast as the server takes them.
func (c *camera) rush(config scene.Config, seconds int) *camera {
	c.t.Helper()
	s := scene.New(config)
	for range seconds * int(s.FPS()) {
		must(c.t, c.send(s))
	}
	return c
}

// play sends a frame every interval until the test ends. It reconnects by itself.
func (c *camera) play(config scene.Config, interval time.Duration) *camera {
	c.show(config)
	var sender sync.WaitGroup
	c.t.Cleanup(sender.Wait)
	sender.Go(func() {
		for ticks := time.Tick(interval); c.t.Context().Err() == nil; {
			if s := c.playing.Load(); s != nil {
				if err := c.send(s); err != nil && c.t.Context().Err() == nil {
					c.t.Errorf("streaming: %v", err)
					return
				}
			}
			select {
			case <-ticks:
			case <-c.t.Context().Done():
			}
		}
	})
	return c
}

const realTime = 40 * time.Millisecond

func (c *camera) show(config scene.Config) { c.playing.Store(scene.New(config)) }
func (c *camera) stall()                   { c.playing.Store(nil) }

// intrusions stores so many finished events of a camera, and returns them, the newest first.
func (s *site) intrusions(id string, count int) []*pb.Event {
	s.t.Helper()
	s.set(id, guarded())
	c := s.connect(id)
	c.start = c.start.Add(-time.Hour)
	for i := range count {
		c.rush(scene.Config{Seed: uint64(i), Walkers: 1}, 2).rush(nobody, 1)
		c.next += 500
		c.rush(nobody, 6)
	}
	var events []*pb.Event
	eventually(s.t, "the events to be stored", func() bool {
		events = s.list(&pb.ListEventsRequest{Camera: id, Kinds: []string{"intrusion"}})
		return len(events) == count && events[0].Phase == pb.EventPhase_EVENT_PHASE_END
	})
	return events
}

// network stands between a browser and a site, to fail, hold or count requests.
type network struct {
	url string

	mu       sync.Mutex
	failing  map[string]int
	holding  map[string]chan struct{}
	requests []string
}

func (s *site) behindNetwork() *network {
	target, err := url.Parse(s.url)
	must(s.t, err)
	n := &network{failing: map[string]int{}, holding: map[string]chan struct{}{}}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n.note(r.URL.Path) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		n.wait(r)
		proxy.ServeHTTP(heldWriter{w, func() { n.wait(r) }}, r)
	}))
	s.t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	n.url = front.URL + "/"
	return n
}

// fail fails the next so many requests whose path holds the text.
func (n *network) fail(text string, times int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failing[text] = times
}

// hold stops requests whose path holds the text, and their responses, until release is called.
func (n *network) hold(text string) (release func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	released := make(chan struct{})
	n.holding[text] = released
	return func() { close(released) }
}

func (n *network) count(text string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return strings.Count(strings.Join(n.requests, " "), text)
}

// note records a request, and reports whether it is to fail.
func (n *network) note(path string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.requests = append(n.requests, path)
	for text, times := range n.failing {
		if times > 0 && strings.Contains(path, text) {
			n.failing[text]--
			return true
		}
	}
	return false
}

func (n *network) wait(r *http.Request) {
	var holds []chan struct{}
	n.mu.Lock()
	for text, released := range n.holding {
		if strings.Contains(r.URL.Path, text) {
			holds = append(holds, released)
		}
	}
	n.mu.Unlock()
	for _, released := range holds {
		select {
		case <-released:
		case <-r.Context().Done():
		}
	}
}

// heldWriter calls wait before each write.
type heldWriter struct {
	http.ResponseWriter
	wait func()
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.wait()
	return w.ResponseWriter.Write(data)
}

func (w heldWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// certificate is httptest's, which is valid for 127.0.0.1. The browser trusts it by its hash.
var certificate = sync.OnceValue(func() tls.Certificate {
	s := httptest.NewTLSServer(http.NotFoundHandler())
	defer s.Close()
	return s.TLS.Certificates[0]
})

func certificateHash() string {
	sum := sha256.Sum256(certificate().Leaf.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(sum[:])
}
