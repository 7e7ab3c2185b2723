package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// defaultKeepFiring outlasts Alertmanager's default group_interval of 5 minutes. Alertmanager never reports an alert
// as firing if it resolves before its group's next notification, and most events last only seconds.
const defaultKeepFiring = 6 * time.Minute

var alertFilter = filter{phases: startsAndEnds, oncePerIncident: true}

// alertmanager fires an alert for each alarm through Alertmanager's API v2, and resolves it after the event's end.
type alertmanager struct {
	endpoint
	keepFiring time.Duration
	// mu makes reading an event's state and posting it one step, so that an older state cannot overtake a newer.
	mu sync.Mutex
}

// alert is the API's postableAlert. Without endsAt, it fires until Alertmanager's resolve_timeout passes unrepeated.
type alert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt,omitzero"`
	EndsAt       time.Time         `json:"endsAt,omitzero"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func newAlertmanager(address string, keepFiring time.Duration) (*alertmanager, error) {
	base, err := parseURL(address, "http", "https")
	if err != nil {
		return nil, err
	}
	return &alertmanager{endpoint: newEndpoint(base.JoinPath("api/v2/alerts").String()), keepFiring: keepFiring}, nil
}

// Send posts the event as it is now: a start that was retried must not revive an alert whose end has been sent.
// Outages need no such care, as they are sent in order.
func (a *alertmanager) Send(ctx context.Context, revision *pb.Event, current state) (answer string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if isStart(revision) && !revision.GetTest() && !isOutage(revision) {
		if revision, err = current.Event(ctx, revision.GetId()); err != nil {
			return "", err
		}
	}
	return a.postAlerts(ctx, []alert{a.alertFor(revision)})
}

// Refresh repeats the alerts of the open events and outages, as Alertmanager expects. It forgets them when it restarts.
func (a *alertmanager) Refresh(ctx context.Context, current state) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	events, eventsErr := current.OpenEvents(ctx)
	outages, outagesErr := current.OpenOutages(ctx)
	err := errors.Join(eventsErr, outagesErr)
	var alerts []alert
	for _, e := range slices.Concat(events, outages) {
		if alertFilter.isNews(e) {
			alerts = append(alerts, a.alertFor(e))
		}
	}
	if err == nil && len(alerts) > 0 {
		_, err = a.postAlerts(ctx, alerts)
	}
	return err
}

func (a *alertmanager) postAlerts(ctx context.Context, alerts []alert) (string, error) {
	body, err := json.Marshal(alerts)
	if err != nil {
		return "", err
	}
	return a.post(ctx, http.Header{"Content-Type": {"application/json"}}, body)
}

func (a *alertmanager) alertFor(e *pb.Event) alert {
	result := alert{
		// Labels identify an alert, so they hold only what stays the same throughout an event.
		Labels: map[string]string{
			"alertname": "SkelwatchEvent", "camera": e.GetCamera(), "kind": e.GetKind(), "severity": severity(e),
			"event": e.GetId(), "incident": e.GetIncident(),
		},
		Annotations: map[string]string{
			"summary": e.GetSummary(), "camera_name": cameraName(e), "zone": e.GetZone(),
			"page": e.GetLinks().GetPage(), "footage": e.GetLinks().GetFootage(), "picture": e.GetLinks().GetPicture(),
		},
		StartsAt:     e.GetServerStartTime().AsTime(),
		GeneratorURL: e.GetLinks().GetPage(),
	}
	maps.DeleteFunc(result.Annotations, func(_, value string) bool { return value == "" })
	if e.GetTest() {
		result.Labels["test"] = "true"
	}
	now := time.Now()
	// Alertmanager refuses an alert that ends before it starts, and the start may be by another replica's clock.
	if result.StartsAt.After(now) {
		result.StartsAt = now
	}
	if e.GetPhase() == pb.EventPhase_EVENT_PHASE_END {
		result.EndsAt = now
		// An event needs a look even when it is over, but a camera that works again does not.
		if !isOutage(e) {
			result.EndsAt = now.Add(a.keepFiring)
		}
	}
	return result
}

func severity(e *pb.Event) string {
	switch event.Kind(e.GetKind()) {
	case event.Fall, event.Down, event.Fight, event.Intrusion, store.OutageKind:
		return "critical"
	}
	return "warning"
}
