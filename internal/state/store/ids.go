package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// NewID returns an id for an event or a recorded video. Ids sort by their start, to the millisecond.
func NewID(start time.Time) string {
	return fmt.Sprintf("%s%012x", idPrefix(start), rand.Uint64()>>16)
}

func idPrefix(t time.Time) string { return fmt.Sprintf("%012x", min(max(t.UnixMilli(), 0), 1<<48-1)) }

// IsID reports whether text has the form of an id.
var IsID = regexp.MustCompile(`^[0-9a-f]{24}$`).MatchString

// eventKey names an event in the tables of events, clips and marks.
type eventKey struct{ camera, id string }

func parseEventKey(key string) eventKey {
	camera, id, _ := strings.Cut(key, ".")
	return eventKey{camera, id}
}

func (k eventKey) String() string { return k.camera + "." + k.id }

// eventIndex remembers the keys of all events for as long as their table does not change.
type eventIndex struct {
	mu          sync.Mutex
	last, count uint64
	keys        []eventKey
}

// eventKeys lists all events, the latest start first. The caller must not change the list.
func (s *Store) eventKeys(ctx context.Context) ([]eventKey, error) {
	state, err := s.events.state(ctx, "")
	if err != nil {
		return nil, err
	}
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	if state.LastSeq == s.index.last && state.Msgs == s.index.count {
		return s.index.keys, nil
	}
	listed, err := s.events.keys(ctx, ">")
	if err != nil {
		return nil, err
	}
	keys := make([]eventKey, len(listed))
	for i, key := range listed {
		keys[i] = parseEventKey(key)
	}
	slices.SortFunc(keys, func(a, b eventKey) int { return strings.Compare(b.id, a.id) })
	s.index.last, s.index.count, s.index.keys = state.LastSeq, state.Msgs, keys
	return keys, nil
}
