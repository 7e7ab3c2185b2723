package deliver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const atLeastOnce = 1

type broker struct {
	options *mqtt.ClientOptions
	topic   string
	client  mqtt.Client // nil while not connected
}

func newBroker(address, topic string) (*broker, error) {
	parsed, err := parseURL(address, "mqtt", "mqtts")
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(topic, "+#") {
		return nil, fmt.Errorf("topic %q: + and # are for subscribing only", topic)
	}
	port := cmp.Or(parsed.Port(), map[string]string{"mqtt": "1883", "mqtts": "8883"}[parsed.Scheme])
	parsed.Host = net.JoinHostPort(parsed.Hostname(), port)
	// A broker drops a client when another takes its id, so each replica needs its own. 23 letters and digits suit every broker.
	options := mqtt.NewClientOptions().SetClientID("skelwatch" + rand.Text()[:14]).
		SetAutoReconnect(false).SetConnectTimeout(5 * time.Second).SetWriteTimeout(5 * time.Second)
	options.Servers = []*url.URL{parsed}
	return &broker{options: options, topic: strings.TrimSuffix(cmp.Or(topic, "skelwatch/events"), "/")}, nil
}

func (b *broker) Send(ctx context.Context, event *pb.Event) error {
	body, err := encode(event)
	if err != nil {
		return err
	}
	if b.client == nil || !b.client.IsConnectionOpen() {
		b.client = mqtt.NewClient(b.options)
		err = await(ctx, b.client.Connect())
	}
	if err == nil {
		err = await(ctx, b.client.Publish(b.topic+"/"+topicLevel(event.GetCamera()), atLeastOnce, false, body))
	}
	if err != nil {
		b.Close()
	}
	return err
}

// topicLevel percent-encodes a camera's id, in which / + # and control characters would break a topic.
func topicLevel(camera string) string {
	return strings.ReplaceAll(url.QueryEscape(camera), "+", "%20")
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *broker) Close() {
	if b.client != nil {
		b.client.Disconnect(100)
		b.client = nil
	}
}
