package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Options say where events go. With none set, they are only stored. A zero field means its default.
type Options struct {
	Webhook       string `placeholder:"URL" help:"POST each event's start, updates and end to this URL as JSON. The settings file can list more webhooks."`
	WebhookSecret string `placeholder:"whsec_BASE64" help:"Sign those requests with this key, as Standard Webhooks describes."`
	// Webhooks come from the settings file.
	Webhooks []Webhook `kong:"-"`

	MQTT      string `name:"mqtt" placeholder:"URL" help:"Publish events to this MQTT 5 broker: mqtt[s]://[USER:PASSWORD@]HOST[:PORT]."`
	MQTTTopic string `name:"mqtt-topic" placeholder:"skelwatch/events" help:"Events go to TOPIC/CAMERA."`

	HomeAssistant       bool   `help:"Give Home Assistant a sensor for each camera and kind of event, through the --mqtt broker."`
	HomeAssistantPrefix string `placeholder:"homeassistant" help:"Home Assistant's discovery prefix."`
	HomeAssistantTopic  string `placeholder:"skelwatch/state" help:"The sensors' states go below this topic. Each installation needs its own."`

	Alertmanager           []string      `placeholder:"URL" help:"Fire an alert for each alarm in this Alertmanager. Name every member of its cluster."`
	AlertmanagerKeepFiring time.Duration `placeholder:"6m" help:"How long an alert goes on firing after its event has ended. Keep it above the route's group_interval."`

	OutageAfter time.Duration `placeholder:"2m" help:"Tell the destinations of a camera that has been silent, or had unusable input, for this long."`
	NoOutages   bool          `help:"Do not tell them."`
}

// outageWait is how long a camera fails before the destinations are told, or 0 if they are not.
func (o Options) outageWait() (time.Duration, error) {
	wait := cmp.Or(o.OutageAfter, defaultOutageAfter)
	if wait < time.Second {
		return 0, errors.New("--outage-after must be at least 1s; --no-outages turns the messages off")
	}
	if o.NoOutages {
		return 0, nil
	}
	return wait, nil
}

// namePattern suits a NATS consumer, a subject's token and a metric's label.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// routes returns the destinations by name. A name is also that of the stored queue, so the built-in ones must stay.
func (o Options) routes() (map[string]route, error) {
	routes := map[string]route{}
	if o.Webhook != "" {
		webhook, err := newWebhook(Webhook{URL: o.Webhook, Secret: o.WebhookSecret})
		if err != nil {
			return nil, fmt.Errorf("--webhook: %w", err)
		}
		routes["webhook"] = route{destination: webhook}
	}
	for _, add := range []func(map[string]route) error{o.addBroker, o.addAlertmanagers, o.addWebhooks} {
		if err := add(routes); err != nil {
			return nil, err
		}
	}
	return routes, nil
}

var startsAndEnds = []pb.EventPhase{pb.EventPhase_EVENT_PHASE_START, pb.EventPhase_EVENT_PHASE_END}

func (o Options) addBroker(routes map[string]route) error {
	if o.MQTT == "" {
		if o.HomeAssistant {
			return errors.New("--home-assistant needs --mqtt, with the broker that Home Assistant uses")
		}
		return nil
	}
	address, err := parseURL(o.MQTT, "mqtt", "mqtts")
	if err != nil {
		return fmt.Errorf("--mqtt: %w", err)
	}
	eventTopic, eventErr := parseTopic("--mqtt-topic", cmp.Or(o.MQTTTopic, "skelwatch/events"))
	prefix, prefixErr := parseTopic("--home-assistant-prefix", cmp.Or(o.HomeAssistantPrefix, "homeassistant"))
	stateTopic, stateErr := parseTopic("--home-assistant-topic", cmp.Or(o.HomeAssistantTopic, "skelwatch/state"))
	if err := errors.Join(eventErr, prefixErr, stateErr); err != nil {
		return err
	}
	routes["mqtt"] = route{destination: &eventPublisher{&broker{address: address}, eventTopic}}
	if o.HomeAssistant {
		// Its sensors show an outage by themselves.
		takes := filter{phases: startsAndEnds, noOutages: true}
		routes["home-assistant"] = route{newHomeAssistant(address, prefix, stateTopic), takes}
	}
	return nil
}

func (o Options) addAlertmanagers(routes map[string]route) error {
	if o.AlertmanagerKeepFiring < 0 {
		return errors.New("--alertmanager-keep-firing must not be negative")
	}
	for i, address := range o.Alertmanager {
		alertmanager, err := newAlertmanager(address, cmp.Or(o.AlertmanagerKeepFiring, defaultKeepFiring))
		if err != nil {
			return fmt.Errorf("--alertmanager: %w", err)
		}
		name := "alertmanager"
		if i > 0 {
			name = fmt.Sprint(name, "-", i+1)
		}
		routes[name] = route{alertmanager, alertFilter}
	}
	return nil
}

func (o Options) addWebhooks(routes map[string]route) error {
	for i, settings := range o.Webhooks {
		if !namePattern.MatchString(settings.Name) {
			return fmt.Errorf("webhook %d: name: want 1 to 64 letters, digits, - and _", i+1)
		}
		for name := range routes {
			// The embedded store makes a folder of each name, and some file systems ignore letter case.
			if strings.EqualFold(name, settings.Name) {
				return fmt.Errorf("webhook %d: another destination is named %s", i+1, name)
			}
		}
		route, err := settings.route()
		if err != nil {
			return fmt.Errorf("webhook %s: %w", settings.Name, err)
		}
		routes[settings.Name] = route
	}
	return nil
}

// parseURL leaves the text out of its error, because it may hold a password.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		return nil, fmt.Errorf("want a URL with a host that starts with %s://", strings.Join(schemes, ":// or "))
	}
	return parsed, nil
}

func parseTopic(flag, topic string) (string, error) {
	if strings.ContainsAny(topic, "+#") {
		return "", fmt.Errorf("%s %q: + and # are for subscribing only", flag, topic)
	}
	return strings.TrimSuffix(topic, "/"), nil
}
