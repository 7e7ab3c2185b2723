package posefile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// readsSafely checks that whatever is read from content is valid frames in order.
func readsSafely(t *testing.T, name, format string, content []byte) {
	t.Helper()
	must(t, os.WriteFile(name, content, 0o600))
	input, err := posefile.Open(name, posefile.Options{Resolution: resolution, Format: format, Warn: func(error) {}})
	if err != nil {
		return
	}
	defer input.Close()
	previous, count := int64(-1), 0
	for frame, err := range input.Videos[0].Frames() {
		if count++; err != nil || count > 1000 {
			return
		}
		must(t, frame.ValidateAfter(previous))
		previous = frame.Number
	}
}

func FuzzFile(f *testing.F) {
	for _, s := range everyFormat(walk(2)) {
		for _, content := range s.files {
			f.Add([]byte(content), "")
			f.Add([]byte(content), s.format)
		}
	}
	name := filepath.Join(f.TempDir(), "1.txt")
	f.Fuzz(func(t *testing.T, content []byte, format string) { readsSafely(t, name, format, content) })
}

func FuzzZip(f *testing.F) {
	for _, seed := range []files{paper(walk(2)), openPose(walk(2), coco18, "xyc")} {
		content, err := os.ReadFile(seed.zip(f))
		must(f, err)
		f.Add(content)
	}
	name := filepath.Join(f.TempDir(), "poses.zip")
	f.Fuzz(func(t *testing.T, content []byte) { readsSafely(t, name, "", content) })
}
