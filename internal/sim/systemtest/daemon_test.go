//go:build integration

package systemtest

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/sim/load"
)

// daemon is a skelwatchd process.
type daemon struct {
	*process
	grpc, http string
}

// startDaemon returns once the server is ready.
// Without flags that say otherwise, its state is in a temporary folder.
func startDaemon(t *testing.T, flags ...string) *daemon {
	t.Helper()
	d := &daemon{grpc: freeAddress(t), http: freeAddress(t)}
	env := []string{"XDG_STATE_HOME=" + t.TempDir(), "SKELWATCH_LOG_LEVEL=warn"}
	d.process = launch(t, env, append([]string{"skelwatchd", "--listen", d.grpc, "--http", d.http}, flags...)...)
	d.awaitReady()
	return d
}

func (d *daemon) awaitReady() {
	d.t.Helper()
	awaitPage(d.t, "http://"+d.http+"/readyz")
}

func (d *daemon) metrics() string {
	d.t.Helper()
	return awaitPage(d.t, "http://"+d.http+"/metrics")
}

// metric adds up the series whose name and labels start with prefix.
func (d *daemon) metric(prefix string) (sum float64) {
	d.t.Helper()
	found := false
	for line := range strings.Lines(d.metrics()) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			must(d.t, err)
			sum, found = sum+value, true
		}
	}
	if !found {
		d.t.Fatalf("no metric starts with %s", prefix)
	}
	return sum
}

func dial(t *testing.T, address string) *client.Client {
	t.Helper()
	c, err := client.Dial(client.Options{Server: address})
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// startLoad plays cameras until the returned function is called,
// which fails the test unless every frame was answered.
func startLoad(t *testing.T, address string, config load.Config, footage *load.Footage) (finish func() load.Report) {
	config.Duration = 5 * time.Minute
	ctx, cancel := context.WithCancel(t.Context())
	var report load.Report
	var err error
	var running sync.WaitGroup
	running.Go(func() {
		report, err = load.Run(ctx, client.Options{Server: address, ReconnectFor: patience}, config, footage)
		if err != nil && t.Context().Err() == nil {
			t.Errorf("load: %v", err)
		}
	})
	t.Cleanup(running.Wait)
	return func() load.Report {
		t.Helper()
		cancel()
		running.Wait()
		must(t, err)
		return report
	}
}

// awaitPage returns a page once it is served with status 200.
func awaitPage(t *testing.T, url string) (page string) {
	t.Helper()
	eventually(t, url, func() error {
		response, err := (&http.Client{Timeout: patience}).Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		page = string(body)
		return expect(err == nil && response.StatusCode == http.StatusOK, "%s, %v: %s", response.Status, err, page)
	})
	return page
}
