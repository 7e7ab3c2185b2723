package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// A table is trimmed to the low mark once it passes the high mark, so that a write rarely has to wait for room.
// The marks are percentages of its room.
const (
	highMark = 95
	lowMark  = 90
)

var errTooLarge = errors.New("the record is larger than its stream; raise --event-mib or --recording-mib")

// worth orders what one camera loses. Nothing above ordinary is evicted while any camera has something ordinary.
type worth int

const (
	ordinary worth = iota
	undelivered
	marked
	stillOpen
)

// candidate is something that eviction can remove: an event, a clip, or a piece of a recorded video.
type candidate struct {
	key   string
	worth worth
	// extent has the last sequence number, and the bytes of all the records.
	extent
}

func newEvictedCounter() *prometheus.CounterVec {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "skelwatch_store_evicted_total",
		Help: "Events, clips and recorded batches removed for lack of room. Protected ones were marked, undelivered or open.",
	}, []string{"kind", "protected"})
	for _, kind := range []string{"event", "clip"} {
		counter.WithLabelValues(kind, "false")
		counter.WithLabelValues(kind, "true")
	}
	counter.WithLabelValues("recording", "false")
	return counter
}

// Metrics counts what the store has evicted.
func (s *Store) Metrics() prometheus.Collector { return s.evicted }

// evictingTables are those that make room by themselves. Events come first, since their clips go with them.
func (s *Store) evictingTables() []*table { return []*table{s.events, s.clips, s.recordings} }

func (t *table) evicts() bool { return slices.Contains(t.store.evictingTables(), t) }

// awaitRoom asks for room for a record that the table has refused, and waits a moment.
func (t *table) awaitRoom(ctx context.Context, size int64) error {
	size += 2 * recordOverhead
	if size > t.room {
		return errTooLarge
	}
	// If another writer's larger wish is lost here, it asks again.
	t.wanted.Store(max(t.wanted.Load(), size))
	wake(t.store.roomWanted)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(20 * time.Millisecond):
		return nil
	}
}

// makeRoom trims each table that is nearly full, or that has refused a write.
func (s *Store) makeRoom(ctx context.Context) error {
	var failures []error
	for _, t := range s.evictingTables() {
		if t.wanted.Load() > 0 || int64(t.latest.Load().State.Bytes) > t.room*highMark/100 {
			failures = append(failures, s.trim(ctx, t))
		}
	}
	return errors.Join(failures...)
}

func (s *Store) trim(ctx context.Context, t *table) error {
	candidates, err := s.candidates(ctx, t)
	if err != nil {
		return err
	}
	state, err := t.state(ctx, "")
	if err != nil {
		return err
	}
	used, wanted := int64(state.Bytes), t.wanted.Swap(0)
	if used <= t.room*highMark/100 && used+wanted <= t.room {
		return nil
	}
	var evicted, protected int
	for _, victim := range chooseVictims(candidates, used-min(t.room*lowMark/100, t.room-wanted)) {
		var removed bool
		if removed, err = s.evict(ctx, t, victim); err != nil {
			break
		}
		// Another replica may have come first, and has then counted it.
		if !removed {
			continue
		}
		evicted++
		if victim.worth > ordinary {
			protected++
		}
		s.evicted.WithLabelValues(strings.TrimSuffix(t.name, "s"), strconv.FormatBool(victim.worth > ordinary)).Inc()
	}
	if evicted > 0 {
		s.log.Warn("the store is full, so the cameras that use most have lost their oldest "+t.name,
			"evicted", evicted, "protected", protected)
		t.notify()
	}
	return err
}

func (s *Store) evict(ctx context.Context, t *table, victim candidate) (removed bool, err error) {
	if t == s.events {
		return s.removeEvent(ctx, victim.key)
	}
	purged, err := t.purgeThrough(ctx, victim.key, victim.sequence)
	return purged > 0, err
}

// candidates lists all that a table could lose.
func (s *Store) candidates(ctx context.Context, t *table) (all []candidate, err error) {
	if t == s.recordings {
		err = s.recordingIndex.read(ctx, func(entries map[string]*entry[struct{}]) error {
			for key, e := range entries {
				for _, piece := range e.records {
					all = append(all, candidate{key: key, extent: piece})
				}
			}
			return nil
		})
		return all, err
	}
	if t == s.events {
		all, err = wholeKeys(ctx, &s.eventIndex)
	} else {
		all, err = wholeKeys(ctx, &s.clipIndex)
	}
	if err != nil {
		return nil, err
	}
	worths, err := s.eventWorths(ctx)
	for i, c := range all {
		var hasEvent bool
		all[i].worth, hasEvent = worths[c.key]
		// A clip is stored just before its event.
		if t == s.clips && !hasEvent && time.Since(c.time()) < Silence {
			all[i].worth = stillOpen
		}
	}
	return all, err
}

// wholeKeys makes one candidate of each key's records.
func wholeKeys[V any](ctx context.Context, x *index[V]) (all []candidate, err error) {
	err = x.read(ctx, func(entries map[string]*entry[V]) error {
		for key, e := range entries {
			whole := candidate{key: key, extent: e.last()}
			for _, earlier := range e.records[:len(e.records)-1] {
				whole.bytes += earlier.bytes
			}
			all = append(all, whole)
		}
		return nil
	})
	return all, err
}

func (s *Store) eventWorths(ctx context.Context) (map[string]worth, error) {
	waiting, queuedThrough, err := s.undelivered(ctx)
	if err != nil {
		return nil, err
	}
	worths := map[string]worth{}
	return worths, s.eachEvent(ctx, func(event indexedEvent) {
		w := ordinary
		switch {
		case event.open:
			w = stillOpen
		case event.isMarked():
			w = marked
		case waiting[event.key] || len(s.destinations) > 0 && event.latest.sequence > queuedThrough:
			w = undelivered
		}
		worths[event.key.String()] = w
	})
}

// cameraUsage is what one camera has in a table.
type cameraUsage struct {
	bytes int64
	// candidates are in the order in which they go.
	candidates []candidate
}

// chooseVictims frees bytes by max-min fairness: again and again, the camera that uses most loses its oldest.
// Protected candidates are taken only once no camera has an ordinary one.
func chooseVictims(candidates []candidate, bytes int64) (victims []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.worth, b.worth), cmp.Compare(a.stored, b.stored), cmp.Compare(a.sequence, b.sequence))
	})
	byCamera := map[string]*cameraUsage{}
	for _, c := range candidates {
		camera := parseEventKey(c.key).camera
		if byCamera[camera] == nil {
			byCamera[camera] = new(cameraUsage)
		}
		byCamera[camera].bytes += c.bytes
		byCamera[camera].candidates = append(byCamera[camera].candidates, c)
	}
	// Ties go by sequence number, so that replicas which evict at the same time choose the same.
	losesFirst := func(a, b *cameraUsage) int {
		x, y := a.candidates[0], b.candidates[0]
		return cmp.Or(cmp.Compare(min(x.worth, undelivered), min(y.worth, undelivered)),
			cmp.Compare(b.bytes, a.bytes), cmp.Compare(x.sequence, y.sequence))
	}
	queue := slices.SortedFunc(maps.Values(byCamera), losesFirst)
	for bytes > 0 && len(queue) > 0 {
		camera := queue[0]
		queue = queue[1:]
		victim := camera.candidates[0]
		camera.candidates = camera.candidates[1:]
		camera.bytes -= victim.bytes
		bytes -= victim.bytes
		victims = append(victims, victim)
		if len(camera.candidates) > 0 {
			place, _ := slices.BinarySearchFunc(queue, camera, losesFirst)
			queue = slices.Insert(queue, place, camera)
		}
	}
	return victims
}
