//go:build integration

package systemtest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"os/user"
	"strings"
	"testing"
)

// startWebhook notes the events that it receives, until it is closed.
func startWebhook(t *testing.T, address string, posted *ledger) io.Closer {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted.addJSON(body)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return server
}

// lastingBroker is Mosquitto with a subscriber whose session lasts, so it keeps events while that is away.
type lastingBroker struct {
	*process
	address   string
	published *ledger
}

func startLastingBroker(t *testing.T, address string) *lastingBroker {
	me, err := user.Current()
	must(t, err)
	config := fmt.Sprintf("listener %s 127.0.0.1\nallow_anonymous true\nuser %s\n"+
		"persistence true\npersistence_location %s/\nmax_queued_messages 0\n", port(address), me.Username, t.TempDir())
	b := &lastingBroker{launch(t, nil, "mosquitto", "-c", write(t, "mosquitto.conf", config)), address, newLedger()}
	eventually(t, "the subscription", func() error {
		_, err := b.subscribe("-E")
		return err
	})
	return b
}

func (b *lastingBroker) subscribe(flags ...string) ([]byte, error) {
	flags = append(flags, "-h", "127.0.0.1", "-p", port(b.address))
	flags = append(flags, "-t", "skelwatch/events/+", "-q", "1", "-c", "-i", "test")
	return exec.Command("mosquitto_sub", flags...).Output()
}

// awaitAll waits until the subscriber has had all the messages of a ledger.
func (b *lastingBroker) awaitAll(due *ledger) {
	b.t.Helper()
	eventually(b.t, "the broker", func() error {
		messages, _ := b.subscribe("-W", "1") // It ends by timing out, which it reports as a failure.
		for line := range strings.Lines(string(messages)) {
			b.published.addJSON([]byte(line))
		}
		return b.published.hasAll(due)
	})
}
