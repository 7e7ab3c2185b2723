package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestASecondProcessOnAFolderIsRefused(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	first := must(Open(Options{}, quiet))
	defer first.Close()
	for name, options := range map[string]Options{"default": {}, "named": {Dir: first.embedded.dir}} {
		_, err := Open(options, quiet)
		if err == nil || !strings.Contains(err.Error(), "--state-dir") || !strings.Contains(err.Error(), first.embedded.dir) {
			t.Errorf("the %s folder, which is in use: %v", name, err)
		}
	}
}

func TestRecordsExpire(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{EventRetention: time.Second})
	event := putEnded(t, s, "a", 0)
	eventually(t, "the event and its clip expire", func() bool {
		_, err := s.Event(ctx, event.GetId())
		return errors.Is(err, ErrNotFound) && must(s.Clip(ctx, event)) == nil && len(listIDs(t, s, Query{})) == 0
	})
}

func TestClosingDuringTheSetUpLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for pause := range 15 {
		s := must(Open(Options{Dir: t.TempDir()}, quiet, "test"))
		time.Sleep(time.Duration(pause) * 2 * time.Millisecond)
		check(s.Close())
	}
}

func TestTheEmbeddedServerIsRestartedWhenItFails(t *testing.T) {
	t.Parallel()
	ctx, s, event := t.Context(), open(t, Options{timeout: requestTimeout}), newEvent("a", noon)
	eventually(t, "the event is stored", func() bool { return s.PutEvent(ctx, event, nil) == nil })
	// This is what the server does to itself when the disk is full.
	check(s.embedded.server.Load().ShutdownJetStream())
	eventually(t, "writes work again", func() bool { return s.PutEvent(ctx, newEvent("a", noon), nil) == nil })
	must(s.Event(ctx, event.GetId()))
}
