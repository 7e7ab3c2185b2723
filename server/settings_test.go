package server_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/server"
)

func parse(t *testing.T, file string, args ...string) (server.Settings, error) {
	var flags struct {
		Config   kong.ConfigFlag
		Settings server.Settings `embed:""`
	}
	path := filepath.Join(t.TempDir(), "settings.yaml")
	must(t, os.WriteFile(path, []byte(file), 0o600))
	t.Setenv("SKELWATCH_CONFIG", path)
	_, err := kong.Must(&flags, kong.DefaultEnvars("SKELWATCH"), kong.Configuration(flags.Settings.ReadFile)).Parse(args)
	return flags.Settings, err
}

func TestFlagsWinOverEnvironmentOverFile(t *testing.T) {
	t.Setenv("SKELWATCH_MAX_STREAMS", "2")
	t.Setenv("SKELWATCH_MAX_PEOPLE", "2")
	got, err := parse(t, `
max-streams: 3
max-people: 3
max-tracks: 3
allow-unauthenticated: true
allowed-hosts: [a.example, b.example]
cameras:
  01: {score: plain, idle-time: 1h}
`, "--max-streams=1")
	must(t, err)
	s := got.Scoring
	if s.MaxStreams != 1 || s.MaxPeople != 2 || s.MaxTracks != 3 || s.Cameras["01"].IdleTime != time.Hour {
		t.Errorf("got %+v", s)
	}
	if a := got.Access; !a.AllowUnauthenticated || !slices.Equal(a.AllowedHosts, []string{"a.example", "b.example"}) {
		t.Errorf("got %+v", a)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for file, mention := range map[string]string{
		"max-stream: 3":                   `line 1: "max-stream"`,
		"max-streams: many":               "max-streams",
		"max-streams: -1":                 "max-streams",
		"idle-time: 5":                    "idle-time",
		"cameras: {door: {scor: plain}}":  "scor",
		"cameras: {door: {score: fancy}}": `camera "door": score "fancy"`,
		"tls-cert: a.pem":                 "--tls-key",
		"tokens: /no/such/file":           "/no/such/file",
		"otlp-endpoint: localhost:4317":   "otlp-endpoint",
	} {
		settings, err := parse(t, file, "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--state-dir", t.TempDir())
		if err == nil {
			_, err = server.Start(settings, slog.New(slog.DiscardHandler))
		}
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v, want an error about %s", file, err, mention)
		}
	}
}
