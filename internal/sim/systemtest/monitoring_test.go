//go:build integration

package systemtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

const rulesFile = root + "/deploy/prometheus/rules.yml"

func TestAlertRules(t *testing.T) {
	run(t, "promtool", "test", "rules", root+"/deploy/prometheus/rules_test.yml")
}

// sendRefusedFrames keeps up a camera whose people have too few joints, because only a problem has a series.
func sendRefusedFrames(t *testing.T, server *daemon) {
	stream, err := skelwatchv1.NewScoringServiceClient(dial(t, server.grpc)).Stream(t.Context())
	must(t, err)
	go func() {
		request := &skelwatchv1.StreamRequest{Camera: &skelwatchv1.Camera{Id: "broken", Width: 640, Height: 480}}
		for {
			request.Frame = &skelwatchv1.Frame{Detections: []*skelwatchv1.Detection{{Joints: []float32{1}}}}
			// A failure to send is reported by Recv.
			_ = stream.Send(request)
			if _, err := stream.Recv(); err != nil {
				return
			}
			request.Camera = nil
			time.Sleep(40 * time.Millisecond)
		}
	}()
}

// Prometheus runs on Compose's configuration, with only the addresses and the pace changed.
func TestQueriesFindData(t *testing.T) {
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer webhook.Close()
	server := startDaemon(t, "--webhook", webhook.URL, "--model", root+"/model/default.safetensors")
	must(t, server.cmd.Process.Signal(syscall.SIGHUP))
	rules, err := filepath.Abs(rulesFile)
	must(t, err)
	local := strings.NewReplacer("skelwatch:7421", server.http, "15s", "1s", "rules.yml", rules)
	config := write(t, "prometheus.yml", local.Replace(read(t, root+"/deploy/compose/prometheus.yml")))
	prometheus := freeAddress(t)
	launch(t, nil, "prometheus", "--config.file", config, "--web.listen-address", prometheus,
		"--storage.tsdb.path", t.TempDir())
	finish := startLoad(t, server.grpc, load.Config{Cameras: 3, Rate: 25}, load.Generate(scene.Config{Walkers: 3}))
	sendRefusedFrames(t, server)
	run(t, "grpcurl", "-plaintext", server.grpc, "skelwatch.v1.ScoringService/GetModel")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(t, json.Unmarshal([]byte(read(t, root+"/deploy/grafana/dashboard.json")), &dashboard))
	// A healthy server fires no rule, so the rules are checked by the metrics that they name.
	queries := regexp.MustCompile(`skelwatch_\w+`).FindAllString(read(t, rulesFile), -1)
	if len(queries) == 0 || len(dashboard.Panels) == 0 {
		t.Fatal("found nothing to check")
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	for _, query := range queries {
		eventually(t, query, func() error {
			page := awaitPage(t, "http://"+prometheus+"/api/v1/query?query="+url.QueryEscape(query))
			return expect(strings.Contains(page, `"value"`) && !strings.Contains(page, "NaN"), "no data: %s", page)
		})
	}
	eventually(t, "every rule to be evaluated", func() error {
		page := awaitPage(t, "http://"+prometheus+"/api/v1/rules")
		return expect(strings.Count(page, `"health":"ok"`) == strings.Count(read(t, rulesFile), "- alert:"), "%s", page)
	})
	finish()
}
