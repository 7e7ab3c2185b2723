package monitor

import (
	"context"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/deliver"
)

// deliver sends the stored events to one destination. It logs when failures begin and end, not each of them.
func (m *Monitor) deliver(name string, destination deliver.Destination) {
	defer destination.Close()
	delivered, failures := m.metrics.delivered.WithLabelValues(name), m.metrics.deliveryFailures.WithLabelValues(name)
	failing := false
	m.store.Deliver(m.running, name, func(ctx context.Context, event *pb.Event) error {
		err := destination.Send(ctx, event)
		switch {
		case err == nil:
			delivered.Inc()
			if failing {
				m.log.Info("events are being delivered again", "destination", name)
			}
		case m.running.Err() == nil:
			failures.Inc()
			if !failing {
				m.log.Warn("events cannot be delivered, and will be retried", "destination", name, "error", err)
			}
		}
		failing = err != nil
		return err
	})
}

func (m *Monitor) countUndelivered(name string) {
	gauge := m.metrics.undelivered.WithLabelValues(name)
	for {
		if count, err := m.store.Undelivered(m.running, name); err == nil {
			gauge.Set(float64(count))
		}
		select {
		case <-m.running.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}
