package access

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
)

// MetricsHandler serves /metrics. A caller who is limited to some cameras gets only those cameras' series,
// because the totals tell of the other cameras too.
func MetricsHandler(all prometheus.Gatherer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visible := all
		if caller := CallerFrom(r.Context()); caller.Limited() {
			visible = cameraSeries{all, caller}
		}
		promhttp.HandlerFor(visible, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

// cameraSeries gathers the series whose camera label a caller may see.
type cameraSeries struct {
	all    prometheus.Gatherer
	caller *Caller
}

func (s cameraSeries) Gather() ([]*dto.MetricFamily, error) {
	families, err := s.all.Gather()
	for _, family := range families {
		family.Metric = slices.DeleteFunc(family.Metric, s.hidden)
	}
	return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool { return len(family.Metric) == 0 }), err
}

func (s cameraSeries) hidden(series *dto.Metric) bool {
	for _, label := range series.GetLabel() {
		if label.GetName() == "camera" {
			return !s.caller.MaySee(label.GetValue())
		}
	}
	return true
}
