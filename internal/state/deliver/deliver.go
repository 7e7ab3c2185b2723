// Package deliver sends events to a webhook and to an MQTT broker. It makes one attempt a call: the store's queues do the retrying.
package deliver

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Options say where events go. With none set, they are only stored.
type Options struct {
	Webhook       string `placeholder:"URL" help:"POST each event's start, updates and end to this URL as JSON."`
	WebhookSecret string `placeholder:"TEXT" help:"Sign webhook bodies with this key (HMAC-SHA256, in the header Skelwatch-Signature)."`
	MQTT          string `name:"mqtt" placeholder:"URL" help:"Publish events to this broker: mqtt[s]://[USER:PASSWORD@]HOST[:PORT]."`
	MQTTTopic     string `name:"mqtt-topic" placeholder:"skelwatch/events" help:"Events go to TOPIC/CAMERA."`
}

// Destination is somewhere that events go. One goroutine at a time uses it.
type Destination interface {
	// Send returns nil once the receiver has accepted the event.
	Send(ctx context.Context, event *pb.Event) error
	Close()
}

// Destinations returns the destinations by name, without connecting to them.
func Destinations(options Options) (map[string]Destination, error) {
	destinations := map[string]Destination{}
	var err error
	if options.Webhook != "" {
		if destinations["webhook"], err = newWebhook(options.Webhook, options.WebhookSecret); err != nil {
			return nil, fmt.Errorf("--webhook: %w", err)
		}
	}
	if options.MQTT != "" {
		if destinations["mqtt"], err = newBroker(options.MQTT, options.MQTTTopic); err != nil {
			return nil, fmt.Errorf("--mqtt: %w", err)
		}
	}
	return destinations, nil
}

// parseURL leaves the text out of its error, because it may hold a password.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		return nil, fmt.Errorf("want a URL with a host that starts with %s://", strings.Join(schemes, ":// or "))
	}
	return parsed, nil
}

// encode writes zeros too, so that a receiver finds track 0 and frame 0 like any others.
var encode = protojson.MarshalOptions{EmitDefaultValues: true}.Marshal
