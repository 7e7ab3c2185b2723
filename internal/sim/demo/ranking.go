package demo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// listed is how many people the ranking shows.
const listed = 5

// ranking holds the highest score of each of the server's tracks.
type ranking struct{ peaks map[int64]peak }

type peak struct {
	track int64
	score float32
	at    time.Duration
	// act is the scene's own account, which the server never sees.
	act scene.Act
}

func (r *ranking) add(s *scene.Scene, reply *skelwatchv1.StreamResponse) {
	if r.peaks == nil {
		r.peaks = map[int64]peak{}
	}
	for i, person := range reply.Detections {
		if track := person.GetTrack(); person.Score != nil && *person.Score >= r.peaks[track].score {
			r.peaks[track] = peak{track, *person.Score, s.Time(reply.Frame), s.Act(reply.Frame, i)}
		}
	}
}

func (r *ranking) write(out io.Writer) {
	peaks := slices.SortedFunc(maps.Values(r.peaks), func(a, b peak) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.track, b.track))
	})
	shown := peaks[:min(listed, len(peaks))]
	fmt.Fprintln(out, "  track  highest score                 when  what they were doing")
	for _, p := range shown {
		bar := strings.Repeat("#", int(20*p.score/max(peaks[0].score, 1)))
		fmt.Fprintf(out, "  %5d  %5.1f %-20s  %3.0f s  %v\n", p.track, p.score, bar, p.at.Seconds(), p.act)
	}
	fmt.Fprintf(out, "  and %d more people with lower scores\n\n", len(peaks)-len(shown))
	fmt.Fprintln(out, "A score is a rarity: 2 means one normal moment in 100, and 4 one in 10,000.")
}
