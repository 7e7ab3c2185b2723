package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
)

// Webhook is one entry of the settings file's webhooks. docs/delivery.md describes its fields.
type Webhook struct {
	Name    string            `yaml:"name"`
	URL     string            `yaml:"url"`
	Secret  string            `yaml:"secret"`
	Kinds   []string          `yaml:"kinds"`
	Cameras []string          `yaml:"cameras"`
	Send    string            `yaml:"send"`
	Outages *bool             `yaml:"outages"`
	Headers map[string]string `yaml:"headers"`
	Body    any               `yaml:"body"`
	Escape  string            `yaml:"escape"`
}

func (w Webhook) route() (route, error) {
	filter, err := w.filter()
	if err != nil {
		return route{}, err
	}
	if w, err = w.withEnvironment(); err != nil {
		return route{}, err
	}
	webhook, err := newWebhook(w)
	return route{webhook, filter}, err
}

func (w Webhook) filter() (filter, error) {
	f := filter{cameras: w.Cameras, noOutages: w.Outages != nil && !*w.Outages}
	for _, name := range w.Kinds {
		kind, err := event.ParseKind(name)
		if err != nil {
			return f, fmt.Errorf("kinds: %w", err)
		}
		f.kinds = append(f.kinds, string(kind))
	}
	// A body of its own means that people read the messages.
	switch send := strings.ToLower(w.Send); {
	case send == "alarms", send == "" && w.Body != nil:
		f.phases = []pb.EventPhase{pb.EventPhase_EVENT_PHASE_START}
		f.oncePerIncident = true
		f.holdUnusual = true
	case send != "revisions" && send != "":
		return f, fmt.Errorf("send: %q is not alarms or revisions", w.Send)
	}
	return f, nil
}

var variablePattern = regexp.MustCompile(`\$\{\w+\}`)

// withEnvironment replaces each ${NAME} in the fields that hold secrets. os.Expand would also take a bare $ for one.
func (w Webhook) withEnvironment() (Webhook, error) {
	var unset error
	expand := func(text string) string {
		return variablePattern.ReplaceAllStringFunc(text, func(reference string) string {
			name := strings.Trim(reference, "${}")
			value := strings.TrimSpace(os.Getenv(name))
			if value == "" {
				unset = fmt.Errorf("the environment variable %s is not set", name)
			}
			return value
		})
	}
	w.URL = expand(w.URL)
	w.Secret = expand(w.Secret)
	w.Headers = maps.Clone(w.Headers)
	for name, value := range w.Headers {
		w.Headers[name] = expand(value)
	}
	return w, unset
}

type webhook struct {
	endpoint
	request *requestTemplate
	signer  *standardwebhooks.Webhook // nil without a secret
}

func newWebhook(settings Webhook) (*webhook, error) {
	address, err := parseURL(settings.URL, "http", "https")
	if err != nil {
		return nil, err
	}
	if settings.Escape == "" && address.Hostname() == "hooks.slack.com" {
		settings.Escape = "slack"
	}
	w := &webhook{endpoint: newEndpoint(settings.URL)}
	if w.request, err = newRequestTemplate(settings); err != nil {
		return nil, err
	}
	switch {
	case strings.HasPrefix(settings.Secret, "whsec_"):
		w.signer, err = standardwebhooks.NewWebhook(settings.Secret)
	case settings.Secret != "":
		w.signer, err = standardwebhooks.NewWebhookRaw([]byte(settings.Secret))
	}
	if err != nil {
		return nil, errors.New("the secret: want base64 after whsec_")
	}
	return w, nil
}

func (w *webhook) Send(ctx context.Context, event *pb.Event, _ state) (string, error) {
	header, body, err := w.request.render(event)
	if err != nil {
		return "", &rejection{answer: err.Error(), permanent: true}
	}
	// The signed text joins id, time and body with dots, so this id has none.
	id := fmt.Sprint(event.GetId(), "_", event.GetRevision())
	now := time.Now()
	header.Set("Idempotency-Key", fmt.Sprint(event.GetId(), ".", event.GetRevision()))
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if w.signer != nil {
		signature, err := w.signer.Sign(id, now, body)
		if err != nil {
			return "", err
		}
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	return w.post(ctx, header, body)
}
