package store

import (
	"os"
	"path/filepath"
	"testing"
)

// Each stream is left as a crash leaves it at one step of its creation or of an update.
func TestAFolderOpensAfterACrashInTheSetUp(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{}, "test")
	dir, event := s.embedded.dir, putEnded(t, s, "a", 0)
	check(s.Close())
	file := func(name string) string { return filepath.Join(dir, "jetstream/$G/streams", name) }
	check(os.Rename(file("SKELWATCH_MARKS/meta.inf"), file("SKELWATCH_MARKS/meta.inf.tmp")))
	check(os.Remove(file("SKELWATCH_MARKS/meta.sum")))
	check(os.Remove(file("SKELWATCH_STATUS/meta.sum")))
	check(os.WriteFile(file("SKELWATCH_CLIPS/meta.sum"), []byte("0123456789abcdef"), 0o600))
	check(os.Remove(file("SKELWATCH_EVENTS/obs/test/meta.sum")))

	s = must(Open(Options{Dir: dir}, quiet, "test"))
	eventually(t, "the store is set up", s.isReady)
	if countClips(t, s, must(s.Event(ctx, event.GetId()))) != 1 {
		t.Error("the clip is lost")
	}
	// The queue that was made again must outlast a restart.
	putEnded(t, s, "a", 0)
	check(s.Close())
	if backlogs := must(open(t, Options{Dir: dir}, "test").Backlogs(ctx)); backlogs["test"].Waiting == 0 {
		t.Error("the undelivered event is forgotten")
	}
}
