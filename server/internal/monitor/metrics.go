package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	events                           prometheus.Counter
	droppedEvents, droppedRecordings prometheus.Counter
	delivered, deliveryFailures      *prometheus.CounterVec
	undelivered                      *prometheus.GaugeVec
}

func newMetrics(registerer prometheus.Registerer, m *Monitor) *metrics {
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "skelwatch_store_up", Help: "1 while the store answers and takes writes.",
	}, func() float64 {
		if m.Health() != nil {
			return 0
		}
		return 1
	})
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "skelwatch_store_queued_events", Help: "Event revisions that wait for the store, and so are not announced yet.",
	}, func() float64 { return float64(m.events.waiting.Load()) })
	dropped := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "skelwatch_store_dropped_total", Help: "Event revisions and recorded batches given up because too many were waiting for the store.",
	}, []string{"kind"})
	destination := []string{"destination"}
	return &metrics{
		events:        factory.NewCounter(prometheus.CounterOpts{Name: "skelwatch_events_total", Help: "Events started."}),
		droppedEvents: dropped.WithLabelValues("event"), droppedRecordings: dropped.WithLabelValues("recording"),
		delivered: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "skelwatch_deliveries_total", Help: "Event revisions that a destination accepted from this replica.",
		}, destination),
		deliveryFailures: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "skelwatch_delivery_failures_total", Help: "Attempts at delivery that failed and will be repeated.",
		}, destination),
		undelivered: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "skelwatch_undelivered_events", Help: "Stored event revisions that a destination has not accepted yet. Every replica reports the same total.",
		}, destination),
	}
}
