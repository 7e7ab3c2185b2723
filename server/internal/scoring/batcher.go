package scoring

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
)

// fullBatch is how many people fill one run of the model: a whole number of every kernel's tiles. Fewer leave vector
// lanes empty; more push the cameras' state out of the cache.
const fullBatch = 96

// batcher puts the frames of many cameras into one run of the model. It has no timer and no
// goroutine: a stream adds its frame, lets the streams that are ready to run add theirs, and then
// runs the batch itself unless one of them has.
type batcher struct {
	metrics *metrics.Metrics
	// turns keeps runs to one a core. Each run at once needs an engine, and a preempted one would make more.
	turns chan struct{}

	mu   sync.Mutex
	open *batch
	// spare is a batch that nobody waited for. Below full load most are like that.
	spare atomic.Pointer[batch]
}

type batch struct {
	streams []*pipeline.Stream
	calls   int
	people  int
	opened  time.Time
	done    sync.WaitGroup
	ran     bool
}

// run returns when the streams' prepared frames, of so many people in all, have been through the model.
// It reports false if the run panicked in another call's goroutine.
func (b *batcher) run(people int, othersMayJoin bool, streams ...*pipeline.Stream) bool {
	b.mu.Lock()
	if b.open == nil {
		b.open = b.newBatch()
	}
	mine := b.open
	mine.streams = append(mine.streams, streams...)
	mine.calls++
	mine.people += people
	// The next frame is taken to be like this one. A few people too many would cost a tile of their own.
	if mine.people+people <= fullBatch && othersMayJoin {
		b.mu.Unlock()
		runtime.Gosched()
		b.mu.Lock()
	}
	if b.open != mine {
		b.mu.Unlock()
		mine.done.Wait()
		return mine.ran
	}
	b.open = nil
	b.mu.Unlock()

	defer b.finish(mine)
	b.turns <- struct{}{}
	defer func() { <-b.turns }()
	waited := time.Since(mine.opened)
	windows := pipeline.Run(mine.streams...)
	mine.ran = true
	if windows > 0 {
		b.metrics.QueueSeconds.Observe(waited.Seconds())
		b.metrics.ComputeSeconds.Observe((time.Since(mine.opened) - waited).Seconds())
		b.metrics.BatchWindows.Observe(float64(windows))
		b.metrics.Windows.Add(float64(windows))
	}
	return true
}

func (b *batcher) newBatch() *batch {
	fresh := b.spare.Swap(nil)
	if fresh == nil {
		fresh = &batch{streams: make([]*pipeline.Stream, 0, 16)}
	}
	fresh.opened = time.Now()
	fresh.done.Add(1)
	return fresh
}

func (b *batcher) finish(finished *batch) {
	finished.done.Done()
	if finished.calls == 1 {
		clear(finished.streams)
		*finished = batch{streams: finished.streams[:0]}
		b.spare.Store(finished)
	}
}
