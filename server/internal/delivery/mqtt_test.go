//go:build integration

package delivery

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

func TestABrokersRefusalIsNoDelivery(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	acl := writeFile(t, "acl", "topic readwrite skelwatch/events/allowed\n")
	broker := startMosquitto(t, port, "log_type all\nacl_file "+acl)
	r := startReplica(t, Options{MQTT: "mqtt://127.0.0.1:" + port})
	r.put(newEvent("a/b +#", "fall"))
	r.put(newEvent("allowed", "fall"))
	eventually(t, "the refusal is listed", func() bool {
		listed := r.list(nil)
		return len(listed) == 1 && strings.Contains(listed[0].Failure, "not authorized (reason code 0x87)")
	})
	eventually(t, "the other camera's is delivered", func() bool { return testutil.ToFloat64(r.metrics.delivered) == 1 })
	if testutil.ToFloat64(r.metrics.failures) == 0 {
		t.Error("no failure was counted")
	}

	must(t, os.WriteFile(acl, []byte("topic readwrite #\n"), 0o600))
	must(t, broker.Process.Signal(syscall.SIGHUP))
	r.awaitBacklog("mqtt", store.Backlog{})
	eventually(t, "the broker logs the camera as one topic level", func() bool {
		for line := range strings.Lines(broker.stderr.String()) {
			if strings.Contains(line, "Received PUBLISH") && strings.Contains(line, "'skelwatch/events/a%2Fb%20%2B%23'") {
				return true
			}
		}
		return false
	})
}

func TestAWrongPasswordIsNamed(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	startMosquitto(t, port, "password_file "+writeFile(t, "passwords", ""))
	r := startReplica(t, Options{MQTT: "mqtt://user:hush@127.0.0.1:" + port})
	answer := r.sendTrial(t.Context(), "a", "fall")[0]
	if answer.Accepted || !strings.Contains(answer.Answer, "refused the connection: not authorized") {
		t.Errorf("got %v", answer)
	}
}
