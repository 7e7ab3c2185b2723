package delivery

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

// countInterval is how often the backlogs are counted while that is quick.
const countInterval = 2 * time.Second

type metrics struct {
	delivered, failures, refused *prometheus.CounterVec
	waiting, setAside            *prometheus.GaugeVec
}

// counters are one destination's.
type counters struct{ delivered, failures, refused prometheus.Counter }

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	labels := []string{"destination"}
	counter := func(name, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		help += " Every replica reports the same total."
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		delivered: counter("skelwatch_deliveries_total", "Messages that a destination accepted from this replica."),
		failures:  counter("skelwatch_delivery_failures_total", "Attempts at delivery that failed."),
		refused:   counter("skelwatch_delivery_refusals_total", "Messages that were refused for good, and so set aside."),
		waiting:   gauge("skelwatch_undelivered_events", "Messages that wait for a destination to accept them."),
		setAside:  gauge("skelwatch_set_aside_events", "Messages that were set aside, and wait for an operator."),
	}
}

func (m *metrics) of(destination string) counters {
	return counters{
		delivered: m.delivered.WithLabelValues(destination),
		failures:  m.failures.WithLabelValues(destination),
		refused:   m.refused.WithLabelValues(destination),
	}
}

// watchBacklogs keeps the gauges current until ctx ends.
func (m *metrics) watchBacklogs(ctx context.Context, events *store.Store) {
	for {
		start := time.Now()
		wait := countInterval
		if backlogs, err := events.Backlogs(ctx); err == nil {
			for destination, backlog := range backlogs {
				m.waiting.WithLabelValues(destination).Set(float64(backlog.Waiting))
				m.setAside.WithLabelValues(destination).Set(float64(backlog.SetAside))
			}
			// Counting a long backlog takes at most a tenth of the time.
			wait = max(wait, 10*time.Since(start))
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}
