package posefile_test

import (
	"regexp"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// BenchmarkRead reads from disk to valid frames, with numbers as Python prints them and rounded to two places.
func BenchmarkRead(b *testing.B) {
	frames := walk(2000)
	decimals := regexp.MustCompile(`(\.\d\d)\d+`)
	round := func(s string) string { return decimals.ReplaceAllString(s, "$1") }
	for _, s := range []sample{
		{name: "alphapose", files: alphaPose(frames, coco, jpg, number)},
		{name: "alphapose-rounded", files: alphaPose(frames, coco, jpg, number).edit(round)},
		{name: "openpose", files: openPose(frames, body25, "xyc").edit(round)},
		{name: "mmpose", files: files{"video.json": toJSON(mmPose(frames, coco, "xy"))}},
		{name: "csv", files: wideCSV(frames, mediaPipe, "XYzg", byName)},
		{name: "paper", files: paper(frames).edit(round)},
	} {
		name, size := s.files.path(b), 0
		for _, content := range s.files {
			size += len(content)
		}
		b.Run(s.name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				input, err := posefile.Open(name, sized)
				must(b, err)
				for _, err := range input.Videos[0].Frames() {
					must(b, err)
				}
				must(b, input.Close())
			}
		})
	}
}
