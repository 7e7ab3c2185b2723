package network

import (
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// batchPlain is equation 16: a row's score is the mean loss of the windows that hold it.
type batchPlain struct {
	model *model.Model
	spare pool[batchPlainTrack]
}

type batchPlainTrack struct {
	history
	// Windows start every stride rows, the next one at nextStart.
	stride, nextStart int
	// losses has an entry for each row.
	losses   []term
	requests []batchPlainRequest
}

type batchPlainRequest struct {
	row int
	out *Output
}

func (n *batchPlain) FPS() float64 { return n.model.FPS }

func (n *batchPlain) NewTrack(stride int) Track {
	t := n.spare.get()
	*t = batchPlainTrack{history: t.restarted(n.model, false), stride: stride, losses: t.losses[:0], requests: t.requests}
	return t
}

func (n *batchPlain) NewEngine() Engine {
	return &batchPlainEngine{batchPlain: n, windows: newWindowQueue(n.model, 0)}
}

type batchPlainEngine struct {
	*batchPlain
	windows windowQueue
	// ranges says whose rows each waiting window holds.
	ranges []rowRange
	ended  []*batchPlainTrack
}

type rowRange struct {
	track      *batchPlainTrack
	first, end int
}

func (e *batchPlainEngine) Add(track Track, rows []pose.Skeleton) {
	t := track.(*batchPlainTrack)
	for i := range rows {
		t.add(e.model, &rows[i])
		t.losses = append(t.losses, term{})
		e.queueWindows(t, e.model.Span())
	}
}

// queueWindows queues those that have at least so many rows.
func (e *batchPlainEngine) queueWindows(t *batchPlainTrack, least int) {
	for ; t.nextStart+least <= t.count; t.nextStart += t.stride {
		e.windows.add(&t.history, t.nextStart, t.count)
		e.ranges = append(e.ranges, rowRange{t, t.nextStart, t.count})
	}
}

func (*batchPlainEngine) Ask(track Track, out *Output) {
	t := track.(*batchPlainTrack)
	t.requests = append(t.requests, batchPlainRequest{t.count - 1, out})
}

func (*batchPlainEngine) EndScene() {}

// End queues the last windows, whose future is cut short.
func (e *batchPlainEngine) End(track Track) {
	t, least := track.(*batchPlainTrack), e.model.Window
	if e.model.PredictOnly {
		least++
	}
	e.queueWindows(t, least)
	e.ended = append(e.ended, t)
}

func (e *batchPlainEngine) Run() int {
	results, windows := e.windows.run()
	for i, r := range e.ranges {
		reconstruction, prediction := results.Errors(i)
		value, _ := loss(termOf(reconstruction), termOf(prediction[:r.end-r.first-e.model.Window]))
		for row := r.first; row < r.end; row++ {
			r.track.losses[row].add(value)
		}
	}
	for _, t := range e.ended {
		for _, r := range t.requests {
			r.out.Error = t.losses[r.row].mean()
			r.out.HasError = t.losses[r.row].count > 0
		}
		t.requests = emptied(t.requests)
		if t.fitsPool() && len(t.losses) <= largestPooled/8 {
			e.spare.put(t)
		}
	}
	e.ranges = emptied(e.ranges)
	e.ended = emptied(e.ended)
	return windows
}
