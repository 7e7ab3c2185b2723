package delivery

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

const (
	atLeastOnce      = 1
	keepAliveSeconds = 15
	// goodbyeTime is how long closing waits to tell the broker.
	goodbyeTime = time.Second
)

// eventPublisher publishes each event's JSON below a topic.
type eventPublisher struct {
	*broker
	topic string
}

func (p *eventPublisher) Send(ctx context.Context, event *pb.Event, _ state) (string, error) {
	body, err := encodeEvent(event)
	if err != nil {
		return "", &rejection{answer: err.Error(), permanent: true}
	}
	session, err := p.connect(ctx)
	if err != nil {
		return "", err
	}
	return session.publish(ctx, &paho.Publish{Topic: p.topic + "/" + links.Escape(event.GetCamera()), Payload: body})
}

// broker keeps one MQTT 5 connection. It is safe for concurrent use.
type broker struct {
	address *url.URL
	// will is what the broker publishes when the connection ends. It may be nil.
	will *paho.WillMessage

	mu      sync.Mutex
	session *session
}

// session is one connection to a broker.
type session struct {
	*paho.Client
	conn net.Conn
}

// connect returns the current session, or makes one if that has ended.
func (b *broker) connect(ctx context.Context) (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session != nil {
		select {
		case <-b.session.Done():
		default:
			return b.session, nil
		}
	}
	conn, err := b.dial(ctx)
	if err != nil {
		return nil, err
	}
	password, hasPassword := b.address.User.Password()
	client := paho.NewClient(paho.ClientConfig{Conn: packets.NewThreadSafeConn(conn)})
	answer, err := client.Connect(ctx, &paho.Connect{
		// A broker drops a client when another takes its id, so each needs its own. All brokers take 23 characters.
		ClientID: "skelwatch" + rand.Text()[:14], CleanStart: true, KeepAlive: keepAliveSeconds, WillMessage: b.will,
		Username: b.address.User.Username(), UsernameFlag: b.address.User.Username() != "",
		Password: []byte(password), PasswordFlag: hasPassword,
	})
	switch {
	case err != nil && answer != nil:
		return nil, &rejection{answer: "the broker refused the connection: " + describeReason(answer.ReasonCode)}
	case err != nil:
		return nil, fmt.Errorf("no MQTT 5 session with the broker: %w", err)
	}
	b.session = &session{client, conn}
	return b.session, nil
}

func (b *broker) dial(ctx context.Context) (net.Conn, error) {
	host := b.address.Hostname()
	if b.address.Scheme == "mqtts" {
		return new(tls.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, cmp.Or(b.address.Port(), "8883")))
	}
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, cmp.Or(b.address.Port(), "1883")))
}

func (b *broker) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session == nil {
		return
	}
	// The connection is closed whether or not the broker hears of it.
	_ = b.session.conn.SetDeadline(time.Now().Add(goodbyeTime))
	goodbye := &paho.Disconnect{}
	if b.will != nil {
		goodbye.ReasonCode = packets.DisconnectDisconnectWithWillMessage
	}
	_ = b.session.Disconnect(goodbye)
	b.session = nil
}

// publish returns once the broker has acknowledged a message. A reason code that refuses it is a *rejection.
func (s *session) publish(ctx context.Context, message *paho.Publish) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// A broker that does not answer gets a new connection. Closing also ends a write that is blocked.
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	message.QoS = atLeastOnce
	answer, err := s.Publish(ctx, message)
	switch {
	case err != nil && answer != nil:
		code := answer.ReasonCode
		return "", &rejection{
			answer:    fmt.Sprintf("the broker refused topic %s: %s", message.Topic, describeReason(code)),
			permanent: code == packets.PubackTopicNameInvalid || code == packets.PubackPayloadFormatInvalid,
		}
	case err != nil:
		return "", err
	case answer.ReasonCode == packets.PubackNoMatchingSubscribers:
		return "published to " + message.Topic + ", which nobody subscribes to", nil
	}
	return "published to " + message.Topic, nil
}

// reasonNames has the reason codes of MQTT 5 (section 2.4) that an operator is likely to meet.
var reasonNames = map[byte]string{
	0x84: "unsupported protocol version",
	0x86: "bad user name or password",
	0x87: "not authorized",
	0x88: "server unavailable",
	0x90: "topic name invalid",
	0x97: "quota exceeded",
	0x99: "payload format invalid",
}

func describeReason(code byte) string {
	return fmt.Sprintf("%s (reason code 0x%02X)", cmp.Or(reasonNames[code], "error"), code)
}
