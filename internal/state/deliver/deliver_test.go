package deliver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func webhookTo(t *testing.T, url string) Destination {
	t.Helper()
	destinations, err := Destinations(Options{Webhook: url, WebhookSecret: "key"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(destinations["webhook"].Close)
	return destinations["webhook"]
}

func TestWebhookPostsSignedJSON(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var event map[string]any
		if err := json.Unmarshal(body, &event); err != nil || event["camera"] != "a\r\nb" || event["track"] != "0" {
			t.Errorf("body is %s (%v)", body, err)
		}
		mac := hmac.New(sha256.New, []byte("key"))
		mac.Write(body)
		if r.Header.Get("Skelwatch-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) || r.Header.Get("Idempotency-Key") != "e.2" {
			t.Errorf("headers are %v", r.Header)
		}
	}))
	defer receiver.Close()
	if err := webhookTo(t, receiver.URL).Send(t.Context(), &pb.Event{Id: "e", Revision: 2, Camera: "a\r\nb"}); err != nil {
		t.Error(err)
	}
}

func TestOnlySuccessCountsAsDelivered(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/moved", http.RedirectHandler("/login", http.StatusFound))
	routes.HandleFunc("/login", func(http.ResponseWriter, *http.Request) {})
	receiver := httptest.NewServer(routes)
	for path, want := range map[string]string{"/moved": "302", "/absent": "404"} {
		if err := webhookTo(t, receiver.URL+path).Send(t.Context(), &pb.Event{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want status %s", path, err, want)
		}
	}
	receiver.Close()
	if err := webhookTo(t, receiver.URL+"/secret").Send(t.Context(), &pb.Event{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a receiver that is down: got %v, want an error without the URL's path", err)
	}
}

func TestBadOptionsAreRefusedWithoutShowingPasswords(t *testing.T) {
	for _, options := range []Options{
		{Webhook: "localhost/secret"}, {MQTT: "http://u:secret@localhost"}, {MQTT: "mqtt://u:secret@"}, {MQTT: "mqtt://localhost", MQTTTopic: "a/#"},
	} {
		if _, err := Destinations(options); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestACameraIsOneTopicLevel(t *testing.T) {
	if got, want := topicLevel("a/b +#\x00"), "a%2Fb%20%2B%23%00"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
