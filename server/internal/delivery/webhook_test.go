package delivery

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// awkwardName means something in JSON, XML, Slack, a form, a header and a template.
const awkwardName = "Café \"A\" <!channel> &x=1\\\r\nX-Evil: {{.ID}}"

func awkwardEvent() *pb.Event {
	event := newEvent("a", "fall")
	event.CameraName = awkwardName
	return event
}

// sendThrough returns the request that a webhook makes for an event, at a receiver in place of its own URL.
func sendThrough(t *testing.T, settings Webhook, event *pb.Event) request {
	t.Helper()
	hook := newReceiver(t, nil)
	route, err := settings.route()
	must(t, err)
	destination := route.destination.(*webhook)
	destination.url = hook.URL
	defer destination.Close()
	_, err = destination.Send(t.Context(), event, nil)
	must(t, err)
	return hook.all()[0]
}

func TestSignaturesPassTheStandardWebhooksLibrary(t *testing.T) {
	encoded := "whsec_" + base64.StdEncoding.EncodeToString([]byte("a key of twenty-four bytes"))
	verifier, err := standardwebhooks.NewWebhook(encoded)
	must(t, err)
	for _, secret := range []string{encoded, "a key of twenty-four bytes"} {
		event := newEvent("a\r\nb", "fall")
		got := sendThrough(t, Webhook{URL: "http://receiver", Secret: secret}, event)
		must(t, verifier.Verify(got.body, got.header))
		if got.fields["camera"] != "a\r\nb" || got.fields["track"] != "0" ||
			got.header.Get("Idempotency-Key") != event.Id+".1" {
			t.Errorf("got %s with %v", got.body, got.header)
		}
		for name, value := range map[string]string{
			"Webhook-Id": "another", "Webhook-Timestamp": strconv.FormatInt(time.Now().Unix()+60, 10),
		} {
			replayed := got.header.Clone()
			replayed.Set(name, value)
			if verifier.Verify(got.body, replayed) == nil {
				t.Errorf("the signature does not cover %s", name)
			}
		}
	}
}

func TestAnswersAreToldApart(t *testing.T) {
	hook := newReceiver(t, func(w http.ResponseWriter, got request) {
		status, _ := strconv.Atoi(strings.TrimPrefix(got.path, "/secret/"))
		w.Header().Set("Location", "/secret/200")
		w.WriteHeader(status)
	})
	send := func(status int) error {
		webhook, err := newWebhook(Webhook{URL: hook.URL + "/secret/" + strconv.Itoa(status)})
		must(t, err)
		defer webhook.Close()
		_, err = webhook.Send(t.Context(), &pb.Event{}, nil)
		return err
	}
	must(t, send(http.StatusNoContent))
	for status, permanent := range map[int]bool{
		302: false, 401: false, 404: false, 408: false, 429: false, 500: false, 400: true, 410: true, 413: true, 422: true,
	} {
		if rejected, ok := errors.AsType[*rejection](send(status)); !ok || rejected.permanent != permanent {
			t.Errorf("%d gave %+v, want permanent = %v", status, rejected, permanent)
		}
	}
	hook.Close()
	if err := send(http.StatusOK); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a receiver that is down gave %v, want an error without the URL's path", err)
	}
}

func TestRetryAfterInBothForms(t *testing.T) {
	now := time.Date(1999, 12, 31, 23, 58, 59, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Fri, 31 Dec 1999 23:59:59 GMT": time.Minute, "Fri, 31 Dec 1999 00:00:00 GMT": 0,
		"": 0, "-5": 0, "soon": 0, "999999999": time.Hour,
	} {
		if got := retryAfter(value, now); got != want {
			t.Errorf("%q gave %v, want %v", value, got, want)
		}
	}
}

func TestValuesAreEscapedForWhereTheyLand(t *testing.T) {
	jsonText := func(got request) any { return got.fields["text"] }
	for _, c := range []struct {
		name, settings string
		read           func(request) any
	}{
		{"a JSON tree", `body: {text: "{{.CameraName}}"}`, jsonText},
		{"JSON as text", `body: '{"text": "{{.CameraName}}"}'`, jsonText},
		{"plain text", `body: "{{.CameraName}}"`, func(got request) any { return string(got.body) }},
		{"a form", `body: "text={{.CameraName}}", headers: {content-type: application/x-www-form-urlencoded}`,
			func(got request) any {
				form, _ := url.ParseQuery(string(got.body))
				return form.Get("text")
			}},
		{"XML", `body: "<text>{{.CameraName}}</text>", headers: {Content-Type: text/xml}`, func(got request) any {
			var text string
			must(t, xml.Unmarshal(got.body, &text))
			// XML parsers normalise line ends.
			return strings.ReplaceAll(text, "\n", "\r\n")
		}},
		{"a header", `headers: {Title: "{{.CameraName}}"}`, func(got request) any {
			text, _ := new(mime.WordDecoder).DecodeHeader(got.header.Get("Title"))
			return text
		}},
	} {
		options := parseWebhooks(t, "webhooks: [{url: http://receiver, "+c.settings+"}]")
		if got := c.read(sendThrough(t, options.Webhooks[0], awkwardEvent())); got != awkwardName {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestTheManualsExamples(t *testing.T) {
	t.Setenv("SLACK_URL", "https://hooks.slack.com/services/T0/B0/x\n")
	t.Setenv("NTFY_TOKEN", "tk_1")
	t.Setenv("LOG_SECRET", "whsec_a2V5")
	manual, err := os.ReadFile("../../../docs/delivery.md")
	must(t, err)
	event := awkwardEvent()
	sent := map[string]request{}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(webhooks:.*?)```").FindAllSubmatch(manual, -1) {
		for _, settings := range parseWebhooks(t, string(block[1])).Webhooks {
			sent[settings.Name] = sendThrough(t, settings, event)
		}
	}
	slack, _ := sent["slack"].fields["text"].(string)
	footage := "<" + strings.ReplaceAll(event.Links.Footage, "&", "&amp;") + "|"
	if !strings.Contains(slack, "&lt;!channel&gt; &amp;x=1") || !strings.Contains(slack, footage) {
		t.Errorf("Slack got %s", sent["slack"].body)
	}
	ntfy := sent["ntfy"]
	if ntfy.fields["title"] != awkwardName+": fall" || ntfy.fields["priority"] != 5.0 ||
		ntfy.fields["click"] != event.Links.Page || ntfy.header.Get("Authorization") != "Bearer tk_1" {
		t.Errorf("ntfy got %s with %v", ntfy.body, ntfy.header)
	}
}

func TestBadOptionsSayWhyWithoutShowingSecrets(t *testing.T) {
	webhook := func(fields string) Options {
		return parseWebhooks(t, "webhooks: [{name: chat, url: 'http://receiver/hush', "+fields+"}]")
	}
	for want, options := range map[string]Options{
		"--webhook: want a URL":           {Webhook: "localhost/hush"},
		"base64 after whsec_":             {Webhook: "http://receiver", WebhookSecret: "whsec_hush!"},
		"--mqtt: want a URL":              {MQTT: "http://u:hush@localhost"},
		"for subscribing only":            {MQTT: "mqtt://u:hush@localhost", MQTTTopic: "a/#"},
		"--home-assistant needs --mqtt":   {HomeAssistant: true},
		"--alertmanager: want a URL":      {Alertmanager: []string{"localhost:9093"}},
		"webhook 1: name":                 {Webhooks: []Webhook{{Name: "a.b", URL: "http://receiver"}}},
		"another destination is named":    {Webhook: "http://receiver", Webhooks: []Webhook{{Name: "Webhook"}}},
		"webhook chat: kinds":             webhook("kinds: [fell]"),
		"webhook chat: send":              webhook("send: always"),
		"webhook chat: escape":            webhook("escape: markdown"),
		"can't evaluate field Headline":   webhook(`body: {text: "{{.Headline}}"}`),
		"unclosed action":                 webhook(`body: "{{.Summary"`),
		`header "A B"`:                    webhook(`headers: {A B: hush}`),
		"variable NO_SUCH_KEY is not set": webhook(`secret: "${NO_SUCH_KEY}"`),
	} {
		_, err := options.routes()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
