//go:build integration

package delivery

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// notifiedAlert is an alert in one of Alertmanager's own webhook notifications.
type notifiedAlert struct {
	Status, GeneratorURL string
	Labels, Annotations  map[string]string
}

func findAlert(t *testing.T, guards *receiver, event *pb.Event, status string) *notifiedAlert {
	for _, got := range guards.all() {
		var notification struct{ Alerts []notifiedAlert }
		must(t, json.Unmarshal(got.body, &notification))
		for _, alert := range notification.Alerts {
			if alert.Labels["event"] == event.GetId() && alert.Status == status {
				return &alert
			}
		}
	}
	return nil
}

func TestAlertmanagerFiresAndResolves(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	start := func() (*program, *receiver) {
		guards := newReceiver(t, nil)
		config := writeFile(t, "alertmanager.yml", fmt.Sprintf(`
route: {receiver: guards, group_by: [camera], group_wait: 1s, group_interval: 1s}
receivers: [{name: guards, webhook_configs: [{url: %q}]}]`, guards.URL))
		alertmanager := launch(t, "prometheus-alertmanager", "--config.file", config, "--storage.path", t.TempDir(),
			"--web.listen-address", "127.0.0.1:"+port, "--cluster.listen-address=")
		awaitPort(t, port)
		return alertmanager, guards
	}
	alertmanager, guards := start()
	await := func(event *pb.Event, status string) (alert *notifiedAlert) {
		eventually(t, event.GetKind()+" is "+status, func() bool {
			alert = findAlert(t, guards, event, status)
			return alert != nil
		})
		return alert
	}
	r := startReplica(t, Options{
		Alertmanager: []string{"http://127.0.0.1:" + port}, AlertmanagerKeepFiring: 5 * time.Second,
	})

	fall := r.put(newEvent("hall \"1\"\n", "fall"))
	r.end(fall)
	lesser := r.put(following(fall, "loitering"))
	down := r.put(following(fall, "down"))
	alert := await(fall, "firing")
	if alert.Labels["camera"] != fall.Camera || alert.Labels["severity"] != "critical" ||
		alert.GeneratorURL != fall.Links.Page ||
		alert.Annotations["summary"] != fall.Summary || alert.Annotations["footage"] != fall.Links.Footage {
		t.Errorf("got %+v", alert)
	}
	await(down, "firing")
	await(fall, "resolved")
	if findAlert(t, guards, down, "resolved") != nil || findAlert(t, guards, lesser, "firing") != nil {
		t.Error("the open event has resolved, or the incident's lesser event has fired")
	}

	alertmanager.kill()
	_, guards = start()
	await(down, "firing")
	r.end(down)
	if answer := r.sendTrial(t.Context(), "a", "fall")[0]; !answer.Accepted {
		t.Errorf("the trial got %v", answer)
	}
	await(down, "resolved")
}
