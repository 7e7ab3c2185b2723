package store

import "testing"

// BenchmarkStart is what the first camera waits for: opening the store and reading its calibration.
func BenchmarkStart(b *testing.B) {
	used := b.TempDir()
	for name, folder := range map[string]func() string{"new": b.TempDir, "used": func() string { return used }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := must(Open(Options{Dir: folder()}, quiet))
				must(s.Learned(b.Context(), "door", "model"))
				b.StopTimer()
				<-s.ready
				check(s.Close())
				b.StartTimer()
			}
		})
	}
}
