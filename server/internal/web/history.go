package web

import (
	"slices"
	"sync"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A timeline holds the highest score of each step in which a frame arrived, for two minutes.
	// It goes by the server's clock, so a camera that stops leaves a gap, whatever its frames say of the time.
	step  = 250 * time.Millisecond
	steps = 480

	// A camera is stalled once it has been silent for stallFactor times its usual interval between frames, and for at
	// least minStallTime. The usual interval is the median of the last stallSamples.
	stallFactor  = 3
	stallSamples = 15
	minStallTime = 2 * time.Second
	// firstStallTime applies until there are two frames to tell the interval from.
	firstStallTime = 10 * time.Second

	// The map divides the image into cells. Each holds a moving average of about its last heatMemory scores.
	heatColumns, heatRows = 32, 18
	heatMemory            = 1000
	// heatPrior scores of zero are added to a cell's own, so that one passer-by does not outshine a busy place.
	heatPrior = 2
)

// history is one camera's recent scores, over time and over the image.
type history struct {
	mu sync.Mutex
	records
}

type records struct {
	// timeline is a ring buffer, and added counts all that it was ever given.
	timeline [steps]point
	added    int
	// start is when step 0 began.
	start time.Time
	heat  [heatRows][heatColumns]float32
	// visits counts the scores in each cell of heat, up to heatMemory.
	visits [heatRows][heatColumns]uint16
}

// point is the highest score of a step, or unscored. It is small, because every camera holds hundreds.
type point struct {
	step  uint32
	score float32
}

const unscored = -1

// tryAdd records a score, and with the first frame of each step the places of its people.
// It gives up, and reports false, rather than wait for a reader.
func (h *history) tryAdd(
	now time.Time, score float32, frame *pose.Frame, result *pipeline.Result, image pose.Resolution,
) bool {
	if !h.mu.TryLock() {
		return false
	}
	defer h.mu.Unlock()
	if h.added == 0 {
		h.start = now
	}
	current := uint32(now.Sub(h.start) / step)
	if h.added > 0 {
		if last := h.at(h.added - 1); last.step == current {
			last.score = max(last.score, score)
			return true
		}
	}
	*h.at(h.added) = point{current, score}
	h.added++
	h.addHeat(frame, result, image)
	return true
}

func (r *records) at(i int) *point { return &r.timeline[i%steps] }

func (r *records) addHeat(frame *pose.Frame, result *pipeline.Result, image pose.Resolution) {
	for i := range result.People {
		person := &result.People[i]
		if !person.Scored || person.Static {
			continue
		}
		box, _ := frame.Detections[i].Skeleton.Extent()
		x, y := box.Center()
		row, column := cellAt(y, image.Height, heatRows), cellAt(x, image.Width, heatColumns)
		visits := min(r.visits[row][column]+1, heatMemory)
		r.visits[row][column] = visits
		r.heat[row][column] += (person.Score - r.heat[row][column]) / float32(visits)
	}
}

// cellAt counts a place outside the image to the nearest cell.
func cellAt(place float32, side, cells int) int {
	return int(min(max(place/float32(side)*float32(cells), 0), float32(cells-1)))
}

func (h *history) copy() *records {
	h.mu.Lock()
	defer h.mu.Unlock()
	return new(h.records)
}

func (h *history) clear() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records = records{}
}

// stallTime is the silence after which this camera's next frame is overdue.
func (r *records) stallTime() time.Duration {
	var intervals []time.Duration
	for i := max(r.added-stallSamples, 1); i < r.added; i++ {
		intervals = append(intervals, time.Duration(r.at(i).step-r.at(i-1).step)*step)
	}
	if len(intervals) == 0 {
		return firstStallTime
	}
	slices.Sort(intervals)
	return max(minStallTime, stallFactor*intervals[len(intervals)/2])
}

// historyJSON is the answer of live/history. Times are in seconds since 1970, by the server's clock.
type historyJSON struct {
	Now float64 `json:"now"`
	// Span is the seconds that a full timeline covers.
	Span float64 `json:"span"`
	// Timeline has a point without a score wherever nobody was scored or the camera was stalled.
	Timeline []pointJSON `json:"timeline"`
	// Heat is each cell's mean score, or 0 where nobody has been.
	Heat [heatRows][heatColumns]float32 `json:"heat"`
}

type pointJSON struct {
	Seconds float64  `json:"seconds"`
	Score   *float32 `json:"score,omitempty"`
}

func (r *records) json() historyJSON {
	answer := historyJSON{Now: unixSeconds(time.Now()), Span: (steps * step).Seconds(), Timeline: []pointJSON{}}
	stallTime := r.stallTime()
	var previous time.Time
	for i := max(r.added-steps, 0); i < r.added; i++ {
		p := r.at(i)
		at := r.start.Add(time.Duration(p.step) * step)
		if !previous.IsZero() && at.Sub(previous) > stallTime {
			answer.Timeline = append(answer.Timeline, pointJSON{Seconds: unixSeconds(previous.Add(step))})
		}
		answer.Timeline = append(answer.Timeline, pointJSON{unixSeconds(at), optional(p.score, p.score != unscored)})
		previous = at
	}
	for row := range heatRows {
		for column, visits := range r.visits[row] {
			answer.Heat[row][column] = r.heat[row][column] * float32(visits) / float32(visits+heatPrior)
		}
	}
	return answer
}

func unixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func optional(score float32, scored bool) *float32 {
	if !scored {
		return nil
	}
	return &score
}
