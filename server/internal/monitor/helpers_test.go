package monitor

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/records"
)

var defaultScorer = sync.OnceValue(func() *pipeline.Scorer { return must(pipeline.New(model.Default())) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// rig is a monitor with clients of its services.
type rig struct {
	*Monitor
	pb.EventServiceClient
	pb.CameraServiceClient
	t                     *testing.T
	registry              *prometheus.Registry
	series                *metrics.Cameras
	forgotten             atomic.Value // the camera deleted last
	playing               []*player
	stopServing, shutDown func()
}

func start(t *testing.T, options Options) *rig {
	if options.Store.Dir == "" && options.Store.URL == "" {
		options.Store.Dir = t.TempDir()
	}
	r := &rig{t: t, registry: prometheus.NewRegistry()}
	log := slog.New(slog.DiscardHandler)
	r.series = metrics.New(r.registry, 10, memory.NewBudget(0)).Cameras
	r.Monitor = Start(options, must(store.Open(options.Store, log)), func(camera string) { r.forgotten.Store(camera) },
		log, r.registry)
	server, listener := grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	serving, stopServing := context.WithCancel(context.Background())
	r.stopServing = stopServing
	records.Register(serving, server, r.store, func(string) {})
	go func() { _ = server.Serve(listener) }()
	conn := must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	r.EventServiceClient, r.CameraServiceClient = pb.NewEventServiceClient(conn), pb.NewCameraServiceClient(conn)
	r.shutDown = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		for _, p := range r.playing {
			p.Detach()
		}
		_ = conn.Close()
		server.Stop()
		r.Close(ctx)
		if err := r.store.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.shutDown)
	return r
}

func (r *rig) camera(id string) *pb.CameraInfo {
	response, _ := r.GetCamera(r.t.Context(), &pb.GetCameraRequest{Camera: id})
	return response.GetCamera()
}

func (r *rig) metric(name string) (sum float64) {
	for _, family := range must(r.registry.Gather()) {
		for _, metric := range family.GetMetric() {
			if family.GetName() == name {
				sum += metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
			}
		}
	}
	return sum
}

// player streams a generated scene of three people at 25 frames a second.
type player struct {
	*Camera
	scene *scene.Scene
	next  int64
	// clock, unless zero, is the camera's time at frame 0.
	clock time.Time
	// act, if set, changes the first person's result.
	act    func(*pipeline.Person)
	events []*pb.Event
}

func (r *rig) attach(camera string) *player { return r.attachTo(defaultScorer(), camera) }

func (r *rig) attachTo(scorer *pipeline.Scorer, camera string) *player {
	return r.attachAs(scorer, pipeline.Config{Camera: camera})
}

func (r *rig) attachAs(scorer *pipeline.Scorer, config pipeline.Config) *player {
	s := scene.New(scene.Config{Seed: 1, Walkers: 3})
	config.Resolution = s.Resolution()
	config.FPS = s.FPS()
	p := &player{Camera: r.Attach(must(scorer.NewStream(config)), r.series.Connect(config.Camera)), scene: s}
	r.playing = append(r.playing, p)
	return p
}

// loaded waits for what AwaitLoaded gives up waiting for on a busy machine.
func (p *player) loaded(t *testing.T) *player {
	eventually(t, "the camera is loaded", p.has(func(c *Camera) bool {
		return c.persistence.loadedModel == c.scorer.ID()
	}))
	return p
}

func (p *player) has(state func(*Camera) bool) func() bool {
	return func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return state(p.Camera)
	}
}

// play sends frames in which the first person has the given score and the others a low one,
// so that these tests do not depend on what the model finds unusual.
func (p *player) play(frames int, score float32) {
	for range frames {
		frame := p.scene.Frame(p.next)
		if !p.clock.IsZero() {
			frame.Time = p.clock.Add(time.Duration(p.next) * 40 * time.Millisecond)
		}
		p.next++
		result := must(p.stream.Score(&frame))
		for i := range result.People {
			result.People[i].Score = 0.1
			result.People[i].Acts = acts.Probabilities{}
		}
		result.People[0].Score = score
		result.WarmingUp = false
		if p.act != nil {
			p.act(&result.People[0])
		}
		p.events = append(p.events, p.Observe(result, frame.Time, time.Now())...)
	}
}

// leave detaches the camera, and waits until all of it is stored.
func (p *player) leave(t *testing.T) {
	p.Detach()
	<-p.attachment.saved
	p.monitor.outbox.Flush(t.Context())
}

func (p *player) observed() time.Duration { return p.stream.Calibration().Status().Observed }

func (p *player) watched() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.detector.History().Watched
}

// set changes a live camera's settings, and waits until they apply.
func (r *rig) set(p *player, settings *pb.CameraSettings, fields ...string) {
	request := &pb.UpdateCameraRequest{
		Camera: p.config.Camera, Settings: settings, UpdateMask: &fieldmaskpb.FieldMask{Paths: fields},
	}
	version := must(r.UpdateCamera(r.t.Context(), request)).GetSettings().GetVersion()
	eventually(r.t, "the change arrives", p.has(func(c *Camera) bool { return c.settings.GetVersion() == version }))
}

// stored lists the events, the newest first, once all that wait are in the store.
func (r *rig) stored() []*pb.Event {
	r.outbox.Flush(r.t.Context())
	return must(r.ListEvents(r.t.Context(), &pb.ListEventsRequest{})).GetEvents()
}

// incident plays a whole event, which takes 12 seconds.
func (p *player) incident() {
	p.play(90, 0.1)
	p.play(25, 99)
	p.play(185, 0.1)
}
