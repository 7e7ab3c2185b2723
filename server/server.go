// Package server is skelwatchd: it joins the services, and serves them over gRPC and HTTP.
//
//	s, err := server.Start(server.Settings{}, slog.Default())
//	...
//	defer s.Stop()
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"

	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/delivery"
	"github.com/skelwatch/skelwatch/server/internal/links"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/monitor"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
	"github.com/skelwatch/skelwatch/server/internal/web"
)

// saveTime is how long stopping waits for the store, and then for the trace collector.
// It outlasts a NATS cluster's change of leader.
const saveTime = 15 * time.Second

// Server is a running server.
type Server struct {
	settings  Settings
	log       *slog.Logger
	guard     *access.Guard
	registry  *prometheus.Registry
	metrics   *metrics.Metrics
	tracer    *trace.TracerProvider // nil without an endpoint
	store     *store.Store
	deliverer *delivery.Deliverer
	monitor   *monitor.Monitor
	scoring   *scoring.Service
	health    healthService
	budget    *memory.Budget
	batches   chan struct{}

	grpcListener, httpListener net.Listener
	grpc, behindHTTP           *grpc.Server
	http                       *http.Server

	reloading sync.Mutex
	files     []*reloadable

	// serving ends when the server drains, and with it all watches and chores.
	serving     context.Context
	stopServing context.CancelFunc
	running     sync.WaitGroup
	failed      chan error
	stop        func() error
}

// Start returns once the server is scoring. Stop must follow.
func Start(settings Settings, log *slog.Logger) (*Server, error) {
	if err := settings.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		settings: settings,
		log:      log,
		budget:   memory.NewBudget(int64(settings.MemoryMB) << 20),
		batches:  make(chan struct{}, settings.MaxBatches),
		failed:   make(chan error, 2),
	}
	s.stop = sync.OnceValue(s.drain)
	s.serving, s.stopServing = context.WithCancel(context.Background())
	s.health = newHealth(s.serving)
	if err := s.assemble(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	s.running.Go(func() { s.failed <- s.grpc.Serve(s.grpcListener) })
	s.running.Go(func() {
		if s.http.TLSConfig != nil {
			s.failed <- s.http.ServeTLS(s.httpListener, "", "")
		} else {
			s.failed <- s.http.Serve(s.httpListener)
		}
	})
	s.running.Go(func() { s.watchFiles(s.serving) })
	s.running.Go(func() { s.watchStore(s.serving) })
	log.Info("serving", "grpc", s.GRPCAddr(), "http", s.HTTPAddr(), "tls", s.guard.TLS() != nil)
	return s, nil
}

func (s *Server) assemble() (err error) {
	s.files = s.reloadables()
	if err := s.listen(); err != nil {
		return err
	}
	if s.settings.OTLPEndpoint != "" {
		if s.tracer, err = newTracer(s.settings.OTLPEndpoint); err != nil {
			return err
		}
	}
	s.registry = prometheus.NewRegistry()
	s.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.metrics = metrics.New(s.registry, s.settings.MaxCameraLabels, s.budget)
	for _, file := range s.files {
		s.metrics.ReloadFailed.WithLabelValues(file.what)
	}
	if err := s.openState(); err != nil {
		return err
	}
	page := web.New(web.Options{
		Store: s.store, Log: s.log, Serving: s.serving,
		GRPCAddr: s.GRPCAddr(), TLS: s.guard.TLS() != nil, Tokens: s.settings.Access.Tokens != "",
	})
	s.scoring = scoring.New(s.settings.Scoring, s.monitor, page, s.budget, s.metrics, s.log)
	if err := s.loadModel(); err != nil {
		return err
	}
	// gRPC cannot drain the calls that reach it through an HTTP handler, so those have a server of their own.
	s.grpc = s.newGRPC()
	s.behindHTTP = s.newServices()
	s.http, err = s.newHTTP(page)
	return err
}

func (s *Server) listen() (err error) {
	if s.guard, err = access.New(s.settings.Access); err != nil {
		return err
	}
	if s.grpcListener, err = s.guard.Listen(s.settings.Listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if s.httpListener, err = s.guard.Listen(s.settings.HTTP); err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	return nil
}

// openState starts the store, what writes cameras' events to it, and what delivers them from it.
// It waits for neither the store nor any destination.
func (s *Server) openState() (err error) {
	options := s.settings.Monitor
	options.PublicURL = cmp.Or(options.PublicURL, links.DefaultBase(s.HTTPAddr(), s.guard.TLS() != nil))
	if s.deliverer, err = delivery.New(s.settings.Delivery, s.log, s.registry); err != nil {
		return err
	}
	if s.store, err = store.Open(options.Store, s.log, s.deliverer.Names()...); err != nil {
		return err
	}
	s.registry.MustRegister(s.store.Metrics(), prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "skelwatch_store_up", Help: "1 while the store answers and takes writes."},
		func() float64 { return metrics.Bool(s.store.Health() == nil) }))
	s.deliverer.Start(s.store, options.PublicURL)
	// Only a camera that has streamed is reported as deleted, so s.scoring is there by then.
	s.monitor = monitor.Start(options, s.store, func(camera string) { s.scoring.Forget(camera) }, s.log, s.registry)
	return nil
}

// GRPCAddr is the address that gRPC is served on.
func (s *Server) GRPCAddr() string { return s.grpcListener.Addr().String() }

// HTTPAddr is the address that HTTP is served on.
func (s *Server) HTTPAddr() string { return s.httpListener.Addr().String() }

// Metrics is what /metrics serves, for a program that embeds the server.
func (s *Server) Metrics() prometheus.Gatherer { return s.registry }

// Failed yields an error when a listener breaks before Stop.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop drains the server: health turns, every accepted frame and call is answered,
// open events are closed and state is saved. Later calls return what the first did.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) drain() error {
	s.log.Info("draining")
	s.health.Shutdown()
	time.Sleep(s.settings.DrainDelay)

	ctx, cancel := context.WithTimeout(context.Background(), s.settings.DrainTime)
	defer cancel()
	// GracefulStop tells clients to go elsewhere, and waits for the calls that the next lines end.
	var edges sync.WaitGroup
	edges.Go(s.grpc.GracefulStop)
	defer context.AfterFunc(ctx, s.grpc.Stop)()
	s.scoring.Drain()
	s.stopServing()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
	s.behindHTTP.Stop()
	edges.Wait()
	if ctx.Err() != nil {
		s.log.Warn("calls were cut off", "drain-time", s.settings.DrainTime)
	}
	s.running.Wait()
	defer s.log.Info("stopped")
	return s.release()
}

// release closes whatever assemble opened.
func (s *Server) release() (err error) {
	s.stopServing()
	for _, listener := range []net.Listener{s.grpcListener, s.httpListener} {
		if listener != nil {
			listener.Close()
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), saveTime)
	defer cancel()
	if s.store != nil {
		s.monitor.Close(ctx)
		s.deliverer.Stop()
		err = s.store.Close()
	}
	if s.tracer != nil {
		if err := s.tracer.Shutdown(ctx); err != nil {
			s.log.Warn("the last traces were not sent", "error", err)
		}
	}
	return err
}
