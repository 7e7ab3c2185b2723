package delivery

import (
	"cmp"
	"container/heap"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

// The wait before a retry doubles from the first of these to the second.
const (
	firstRetry   = time.Second
	longestRetry = 30 * time.Second
)

// class is a group of messages with its own limit on attempts in progress, so that no group can starve another.
type class int

const (
	newAlarms  class = iota // starts of events, not tried yet
	newUpdates              // updates and ends, not tried yet
	retries
	classCount
)

var maxInFlight = [classCount]int{newAlarms: 32, newUpdates: 8, retries: 4}

// message is a delivery with its place in the schedule.
type message struct {
	store.Delivery
	failures int
	due      time.Time
	// incident is set while the message waits to see whether its incident turns out to be something graver.
	incident string
	// superseded means that it did, so that the message is not to be sent.
	superseded bool
}

func (m *message) class() class {
	switch {
	case m.failures > 0:
		return retries
	case m.Alarm:
		return newAlarms
	}
	return newUpdates
}

// keepsOrder reports whether later messages of its series wait for this one. An event's do so for one attempt, so a
// receiver that works gets them in order. Outages always do: a chat's last word on a camera must be the true one.
func (m *message) keepsOrder() bool { return m.failures == 0 || m.IsOutage() }

// schedule decides which of a destination's messages is tried next. It is not safe for concurrent use.
type schedule struct {
	// known holds the sequence numbers of the messages that are anywhere in the schedule or in flight.
	known map[uint64]bool
	// inOrder lists each series' messages that keep their order, the oldest first.
	// Only the first of a list is scheduled.
	inOrder map[string][]*message
	// held finds the messages that have an incident.
	held map[string]*message

	delayed  priorityQueue
	ready    [classCount]priorityQueue
	inFlight [classCount]int
	// pausedUntil is the end of the latest Retry-After.
	pausedUntil time.Time
}

func newSchedule() *schedule {
	s := &schedule{known: map[uint64]bool{}, inOrder: map[string][]*message{}, held: map[string]*message{}}
	s.delayed.compare = func(a, b *message) int { return a.due.Compare(b.due) }
	s.ready[newAlarms].compare = func(a, b *message) int { return cmp.Compare(b.Sequence, a.Sequence) }
	s.ready[newUpdates].compare = func(a, b *message) int { return cmp.Compare(a.Sequence, b.Sequence) }
	// What has failed least is most likely to get through, and to be recent.
	s.ready[retries].compare = func(a, b *message) int {
		return cmp.Or(cmp.Compare(a.failures, b.failures), cmp.Compare(a.Sequence, b.Sequence))
	}
	return s
}

// add schedules a message, unless it is scheduled already.
func (s *schedule) add(m *message) {
	if s.known[m.Sequence] {
		return
	}
	s.known[m.Sequence] = true
	if m.incident != "" {
		s.held[m.incident] = m
	}
	if m.keepsOrder() {
		s.inOrder[m.Series()] = append(s.inOrder[m.Series()], m)
		if len(s.inOrder[m.Series()]) > 1 {
			return
		}
	}
	heap.Push(&s.delayed, m)
}

// supersede cancels the message that is held for an incident, if there is one.
func (s *schedule) supersede(incident string) {
	if m := s.held[incident]; m != nil {
		m.superseded = true
	}
}

// next returns a message to try now, or nil. finish must follow.
func (s *schedule) next(now time.Time) *message {
	for s.delayed.Len() > 0 && !s.delayed.messages[0].due.After(now) {
		m := heap.Pop(&s.delayed).(*message)
		heap.Push(&s.ready[m.class()], m)
	}
	for c := range classCount {
		// A new alarm gets its one attempt even while the receiver has asked for a pause.
		paused := c != newAlarms && now.Before(s.pausedUntil)
		if paused || s.ready[c].Len() == 0 || s.inFlight[c] == maxInFlight[c] {
			continue
		}
		m := heap.Pop(&s.ready[c]).(*message)
		s.inFlight[c]++
		if s.held[m.incident] == m {
			delete(s.held, m.incident)
		}
		return m
	}
	return nil
}

// finish ends an attempt. The message is scheduled again if retry is set, and forgotten otherwise.
func (s *schedule) finish(m *message, retry bool, now time.Time) {
	s.inFlight[m.class()]--
	waitsForRetry := retry && m.IsOutage()
	if m.keepsOrder() && !waitsForRetry {
		s.releaseNext(m.Series())
	}
	if !retry {
		delete(s.known, m.Sequence)
		return
	}
	// The shift is bounded so that it cannot overflow.
	m.due = now.Add(min(firstRetry<<min(m.failures, 16), longestRetry))
	m.failures++
	heap.Push(&s.delayed, m)
}

func (s *schedule) releaseNext(series string) {
	rest := s.inOrder[series][1:]
	if len(rest) == 0 {
		delete(s.inOrder, series)
		return
	}
	s.inOrder[series] = rest
	heap.Push(&s.delayed, rest[0])
}

// pause holds back all but new alarms.
func (s *schedule) pause(until time.Time) {
	if until.After(s.pausedUntil) {
		s.pausedUntil = until
	}
}

// retryNow ends every wait.
func (s *schedule) retryNow() {
	s.pausedUntil = time.Time{}
	for _, m := range s.delayed.messages {
		m.due = time.Time{}
	}
}

// idleTime is how long next will return nil, unless a message is added or finished.
func (s *schedule) idleTime(now time.Time) time.Duration {
	idle := time.Hour
	if s.delayed.Len() > 0 {
		idle = s.delayed.messages[0].due.Sub(now)
	}
	if now.Before(s.pausedUntil) {
		idle = min(idle, s.pausedUntil.Sub(now))
	}
	return idle
}

// priorityQueue is a heap.Interface whose first message is the least by compare.
type priorityQueue struct {
	messages []*message
	compare  func(a, b *message) int
}

func (q *priorityQueue) Len() int           { return len(q.messages) }
func (q *priorityQueue) Less(i, j int) bool { return q.compare(q.messages[i], q.messages[j]) < 0 }
func (q *priorityQueue) Swap(i, j int)      { q.messages[i], q.messages[j] = q.messages[j], q.messages[i] }
func (q *priorityQueue) Push(m any)         { q.messages = append(q.messages, m.(*message)) }

func (q *priorityQueue) Pop() any {
	last := len(q.messages) - 1
	m := q.messages[last]
	q.messages[last] = nil
	q.messages = q.messages[:last]
	return m
}
