package web

import (
	"sync"
	"time"

	"github.com/skelwatch/skelwatch/internal/pipeline"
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
	heat     [heatRows][heatColumns]struct{ mean, count float32 }
}

type point struct {
	time   time.Duration
	score  float32
	scored bool
}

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
			cell := &h.heat[cellAt(y, image.Height, heatRows)][cellAt(x, image.Width, heatColumns)]
			cell.count = min(cell.count+1, heatMemory)
			cell.mean += (person.Score - cell.mean) / cell.count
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
		answer.Timeline = append(answer.Timeline, pointJSON{p.time.Seconds(), optional(p.score, p.scored)})
	}
	for y, row := range r.heat {
		for x, cell := range row {
			answer.Heat[y][x] = cell.mean * cell.count / (cell.count + heatDoubt)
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
