//go:build integration

package systemtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// An operator tries a chat that refuses, finds a real alarm set aside, and resends it once the chat is mended.
func TestAnOperatorMendsAWebhook(t *testing.T) {
	type chatMessage struct{ Text, Picture, Footage string }
	var mended atomic.Bool
	var mu sync.Mutex
	var accepted []chatMessage
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message chatMessage
		if json.NewDecoder(r.Body).Decode(&message) != nil || !mended.Load() {
			http.Error(w, "invalid_payload", http.StatusBadRequest)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		accepted = append(accepted, message)
	}))
	defer chat.Close()
	server := startDaemon(t, "--config", write(t, "settings.yaml", `
webhooks:
  - name: chat
    url: `+chat.URL+`
    kinds: [intrusion]
    body: {text: "{{.CameraName}}: {{.Kind}}", picture: "{{.Picture}}", footage: "{{.Footage}}"}`))
	skelwatch := func(arguments ...string) string {
		return run(t, slices.Concat([]string{"skelwatch"}, arguments, []string{"--server", server.grpc})...)
	}

	output, err := exec.Command("skelwatch", "events", "test", "--server", server.grpc).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "invalid_payload") {
		t.Errorf("a trial that is refused gave %v: %s", err, output)
	}
	skelwatch("cameras", "set", "door-0", "--display-name", "Front door", "--footage-url", "http://nvr/{camera}")
	skelwatch("cameras", "zone", "door-0", "all", "--corners", "0,0 1,1", "--intrusion")
	config := load.Config{Cameras: 1, Prefix: "door-", Rate: 100}
	finish := startLoad(t, server.grpc, config, load.Generate(scene.Config{Walkers: 1}))
	eventually(t, "a message that is set aside", func() error {
		list := skelwatch("deliveries")
		return expect(strings.Contains(list, "set aside") && strings.Contains(list, "door-0"), "%s", list)
	})
	finish()

	mended.Store(true)
	skelwatch("deliveries", "resend", "--destination", "chat")
	eventually(t, "an empty list", func() error {
		list := skelwatch("deliveries")
		return expect(strings.HasPrefix(list, "No undelivered"), "%s", list)
	})
	skelwatch("events", "test")
	mu.Lock()
	defer mu.Unlock()
	if alarm := accepted[0]; alarm.Text != "Front door: intrusion" || alarm.Footage != "http://nvr/door-0" {
		t.Errorf("the chat got %+v", alarm)
	}
	if !strings.HasPrefix(awaitPage(t, accepted[0].Picture), "\x89PNG") {
		t.Error("the picture's link leads to no PNG")
	}
	if !slices.Contains(accepted, chatMessage{Text: "test: fall"}) {
		t.Errorf("the trial is not among %+v", accepted)
	}
}
