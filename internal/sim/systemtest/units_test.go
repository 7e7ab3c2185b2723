//go:build integration

package systemtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSystemdUnit(t *testing.T) {
	unit := strings.ReplaceAll(read(t, root+"/deploy/systemd/skelwatchd.service"), "/usr/local/bin", bin)
	// It only warns of a setting that it does not know.
	output, err := exec.Command("systemd-analyze", "verify", write(t, "skelwatchd.service", unit)).CombinedOutput()
	if err != nil || strings.Contains(string(output), "skelwatchd") {
		t.Errorf("%v\n%s", err, output)
	}
}

// No Docker engine is needed: Compose reads the file, and the server starts on the environment that it gives.
func TestCompose(t *testing.T) {
	t.Setenv("GRAFANA_PASSWORD", "test")
	var project struct {
		Services map[string]struct {
			Environment map[string]string
			Volumes     []struct{ Type, Source string }
		}
	}
	config := run(t, "docker-compose", "-f", root+"/deploy/compose/compose.yaml", "config", "--format", "json")
	must(t, json.Unmarshal([]byte(config), &project))
	for name, service := range project.Services {
		for _, volume := range service.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("service %s: %v", name, err)
			}
		}
	}
	state, http := t.TempDir(), freeAddress(t)
	env := []string{"XDG_STATE_HOME=" + state}
	loopback := strings.NewReplacer(":7420", freeAddress(t), ":7421", http)
	for name, value := range project.Services["skelwatch"].Environment {
		env = append(env, name+"="+loopback.Replace(value))
	}
	launch(t, env, "skelwatchd")
	awaitPage(t, "http://"+http+"/readyz")
	// The image's volume is this folder under its XDG_STATE_HOME.
	_, err := os.Stat(filepath.Join(state, "skelwatch"))
	must(t, err)
}
