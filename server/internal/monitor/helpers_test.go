package monitor

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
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
	playing               []*player
	stopServing, shutDown func()
}

func start(t *testing.T, options Options) *rig {
	if options.Store.Dir == "" && options.Store.URL == "" {
		options.Store.Dir = t.TempDir()
	}
	r := &rig{t: t, registry: prometheus.NewRegistry()}
	r.Monitor = must(Open(options, slog.New(slog.DiscardHandler), r.registry))
	server, listener := grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	serving, stopServing := context.WithCancel(context.Background())
	r.stopServing = stopServing
	records.Register(serving, server, r.Store(), func(string) {})
	go func() { _ = server.Serve(listener) }()
	conn := must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	r.EventServiceClient, r.CameraServiceClient = pb.NewEventServiceClient(conn), pb.NewCameraServiceClient(conn)
	r.shutDown = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		for _, p := range r.playing {
			p.Detach(ctx)
		}
		_ = conn.Close()
		server.Stop()
		if err := r.Close(ctx); err != nil {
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
	scene  *scene.Scene
	next   int64
	events []*pb.Event
}

func (r *rig) attach(camera string) *player { return r.attachTo(defaultScorer(), camera) }

func (r *rig) attachTo(scorer *pipeline.Scorer, camera string) *player {
	s := scene.New(scene.Config{Seed: 1, Walkers: 3})
	config := pipeline.Config{Camera: camera, Resolution: s.Resolution(), FPS: s.FPS()}
	p := &player{Camera: r.Attach(r.t.Context(), must(scorer.NewStream(config))), scene: s}
	r.playing = append(r.playing, p)
	return p
}

// loaded waits for what Attach gives up waiting for on a busy machine.
func (p *player) loaded(t *testing.T) *player {
	eventually(t, "the camera is loaded", p.has(func(c *Camera) bool { return c.loaded }))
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
		p.next++
		result := must(p.stream.Score(&frame))
		for i := range result.People {
			result.People[i].Score = 0.1
		}
		result.People[0].Score = score
		p.events = append(p.events, p.Observe(&frame, result)...)
	}
}

// incident plays a whole event, which takes 10 seconds.
func (p *player) incident() {
	p.play(90, 0.1)
	p.play(25, 99)
	p.play(135, 0.1)
}
