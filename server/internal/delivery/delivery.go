// Package delivery sends the stored events, and the cameras' outages, to webhooks, an MQTT broker, Home Assistant
// and Alertmanager.
//
// Each destination has a queue in the store, and one replica at a time is its sender. A sender keeps the queue's
// schedule in memory, and removes a message from the store only once the destination has accepted it.
package delivery

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// Deliverer delivers a server's events. Its life is New, Start and Stop.
type Deliverer struct {
	log     *slog.Logger
	metrics *metrics
	routes  map[string]route
	// outageAfter is 0 if outages are not reported.
	outageAfter time.Duration

	store     *store.Store
	publicURL string
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// New checks the options. It connects to nothing.
func New(options Options, log *slog.Logger, registerer prometheus.Registerer) (*Deliverer, error) {
	routes, err := options.routes()
	if err != nil {
		return nil, err
	}
	outageAfter, err := options.outageWait()
	if err != nil {
		return nil, err
	}
	return &Deliverer{
		log: log, metrics: newMetrics(registerer), routes: routes, outageAfter: outageAfter, stop: func() {},
	}, nil
}

// Names lists the destinations, for store.Open.
func (d *Deliverer) Names() []string { return slices.Sorted(maps.Keys(d.routes)) }

// Start sends the events of a store that was opened with Names. publicURL is the web page's, for links.
func (d *Deliverer) Start(events *store.Store, publicURL string) {
	d.store = events
	d.publicURL = publicURL
	ctx, stop := context.WithCancel(context.Background())
	d.stop = stop
	for name, route := range d.routes {
		s := newSender(name, route, events, d.metrics, d.log)
		d.running.Go(func() { s.run(ctx) })
	}
	if len(d.routes) > 0 {
		d.running.Go(func() { d.metrics.watchBacklogs(ctx, events) })
	}
	if len(d.routes) > 0 && d.outageAfter > 0 {
		watcher := &outageWatcher{store: events, publicURL: publicURL, after: d.outageAfter}
		d.running.Go(func() { watcher.run(ctx) })
	}
}

// Register adds the DeliveryService to a server, which must not take calls before Start.
func (d *Deliverer) Register(server grpc.ServiceRegistrar) {
	pb.RegisterDeliveryServiceServer(server, &service{deliverer: d})
}

// Stop ends the attempts in progress. What is undelivered stays in the store, which must still be open.
func (d *Deliverer) Stop() {
	d.stop()
	d.running.Wait()
	for _, route := range d.routes {
		route.destination.Close()
	}
}

// sleep reports whether ctx is still going after the wait.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
