package web

import (
	"sync"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A timeline holds the highest frame score of each step, for two minutes.
	step  = 250 * time.Millisecond
	steps = 480
	// The map divides the image into cells, and each holds the mean of about its last heatMemory scores.
	heatColumns, heatRows = 32, 18
	heatMemory            = 1000
	// heatDoubt scores of zero are added to a cell's own, so that one passer-by does not outshine a busy place.
	heatDoubt = 2
)

// history is one stream's recent scores, over time and over the image.
type history struct {
	mu sync.Mutex
	records
}

type records struct {
	// timeline is a ring, of which added counts all entries ever.
	timeline [steps]point
	added    int
	heat     heat
}

type heat struct {
	means  [heatRows][heatColumns]float32
	counts [heatRows][heatColumns]uint16
}

// point is the highest score of a step, or unscored. It is small, because every camera holds hundreds.
type point struct {
	step  uint32
	score float32
}

const unscored = -1

// add records a step's highest score and the places of one frame's people.
// It gives up, and reports false, rather than wait for a reader.
func (h *history) add(highest point, frame *pose.Frame, result *pipeline.Result, image pose.Resolution) bool {
	if !h.mu.TryLock() {
		return false
	}
	defer h.mu.Unlock()
	h.timeline[h.added%steps] = highest
	h.added++
	for i := range result.People {
		if person := &result.People[i]; person.Scored && !person.Static {
			box, _ := frame.Detections[i].Skeleton.Extent()
			x, y := box.Center()
			row, column := cellAt(y, image.Height, heatRows), cellAt(x, image.Width, heatColumns)
			mean, count := &h.heat.means[row][column], &h.heat.counts[row][column]
			*count = min(*count+1, heatMemory)
			*mean += (person.Score - *mean) / float32(*count)
		}
	}
	return true
}

// cellAt counts a place outside the image to the nearest cell.
func cellAt(place float32, side, cells int) int {
	return int(min(max(place/float32(side)*float32(cells), 0), float32(cells-1)))
}

func (h *history) copy() records {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.records
}

func (h *history) clear() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records = records{}
}

// historyJSON is the answer of live/history.
type historyJSON struct {
	// Span is the seconds that a full timeline covers.
	Span     float64     `json:"span"`
	Timeline []pointJSON `json:"timeline"`
	// Heat is each cell's mean score, or 0 where nobody has been.
	Heat [heatRows][heatColumns]float32 `json:"heat"`
}

type pointJSON struct {
	Seconds float64  `json:"seconds"`
	Score   *float32 `json:"score,omitempty"`
}

func (r *records) json() historyJSON {
	answer := historyJSON{Span: (steps * step).Seconds(), Timeline: []pointJSON{}}
	for i := max(r.added-steps, 0); i < r.added; i++ {
		p := r.timeline[i%steps]
		answer.Timeline = append(answer.Timeline, pointJSON{float64(p.step) * step.Seconds(), optional(p.score, p.score != unscored)})
	}
	for y, row := range r.heat.counts {
		for x, count := range row {
			answer.Heat[y][x] = r.heat.means[y][x] * float32(count) / float32(count+heatDoubt)
		}
	}
	return answer
}

func optional(score float32, scored bool) *float32 {
	if !scored {
		return nil
	}
	return &score
}
