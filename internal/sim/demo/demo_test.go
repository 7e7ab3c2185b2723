package demo

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestRunnerAndFallerLead(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "TMPDIR"} {
		t.Setenv(name, home)
	}
	var out strings.Builder
	if err := Run(t.Context(), Config{HTTP: "127.0.0.1:0"}, &out); err != nil {
		t.Fatal(err)
	}
	scores := map[string]float64{}
	for _, row := range regexp.MustCompile(`(?m)^ +\d+ +([\d.]+) .* s +(\w+)$`).FindAllStringSubmatch(out.String(), -1) {
		score, _ := strconv.ParseFloat(row[1], 64)
		scores[row[2]] = max(scores[row[2]], score)
	}
	if len(scores) != 3 || min(scores["running"], scores["falling"]) < scores["walking"]+1 {
		t.Errorf("want the runner and the faller ten times rarer than any walker:\n%s", &out)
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
