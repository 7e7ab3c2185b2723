package demo

import (
	"bufio"
	"context"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The alarm level and the calibration adapt within minutes, which must not quieten the demo.
func TestEveryMinuteHasItsIncidentsAndNoOthers(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "TMPDIR"} {
		t.Setenv(name, home)
	}
	const rounds = 6
	var out strings.Builder
	if err := Run(t.Context(), Config{HTTP: "127.0.0.1:0", Rounds: rounds}, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	got := map[string]int{}
	for _, row := range regexp.MustCompile(`(?m)^  [\d:]+  (\w+) +(\w+)`).FindAllStringSubmatch(out.String(), -1) {
		got[row[1]+" "+row[2]]++
	}
	want := map[string]int{
		"courtyard fall": rounds, "courtyard down": rounds, "platform fight": rounds, "warehouse intrusion": rounds,
	}
	if !maps.Equal(got, want) || !strings.Contains(out.String(), "entered the loading dock") {
		t.Errorf("got %v, want %v:\n%s", got, want, &out)
	}
	if left, err := os.ReadDir(home); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestStaysUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- Run(ctx, Config{HTTP: "127.0.0.1:0", Stay: true}, out)
		out.Close()
	}()
	var page string
	var status int
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "web page at "); found {
			page = address
		}
		if strings.Contains(lines.Text(), "now live") {
			if answer, err := http.Get(page); err == nil {
				status = answer.StatusCode
				answer.Body.Close()
			}
			interrupt()
		}
	}
	if err := <-ended; err != nil || status != http.StatusOK {
		t.Errorf("the demo ended with %v, and %q answered %d", err, page, status)
	}
}
