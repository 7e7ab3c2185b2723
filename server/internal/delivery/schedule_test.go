package delivery

import (
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

func failedMessage(sequence uint64) *message {
	return &message{Delivery: store.Delivery{Sequence: sequence, Alarm: true}, failures: 1}
}

func TestANewAlarmPassesABacklogAndAPause(t *testing.T) {
	now := time.Now()
	s := newSchedule()
	for sequence := range uint64(1000) {
		s.add(failedMessage(sequence))
	}
	var inFlight []*message
	for m := s.next(now); m != nil; m = s.next(now) {
		inFlight = append(inFlight, m)
	}
	if len(inFlight) != maxInFlight[retries] {
		t.Fatalf("%d retries are in flight", len(inFlight))
	}
	s.pause(now.Add(time.Minute))
	alarm := &message{Delivery: store.Delivery{Sequence: 1000, Alarm: true}}
	s.add(alarm)
	if got := s.next(now); got != alarm {
		t.Fatalf("got %+v, want the new alarm", got)
	}
	s.finish(inFlight[0], true, now)
	if got := s.next(now.Add(59 * time.Second)); got != nil {
		t.Errorf("%+v is retried during the pause", got)
	}
	if s.next(now.Add(time.Minute)) == nil {
		t.Error("nothing is retried after the pause")
	}
}

func TestRetriesBackOffExponentially(t *testing.T) {
	now := time.Now()
	s := newSchedule()
	s.add(&message{})
	for i, want := range append([]int{1, 2, 4, 8, 16}, slices.Repeat([]int{30}, 100)...) {
		s.finish(s.next(now), true, now)
		wait := s.idleTime(now)
		if wait != time.Duration(want)*time.Second || s.next(now.Add(wait-1)) != nil {
			t.Fatalf("failure %d is followed by a wait of %v, want %d s", i+1, wait, want)
		}
		now = now.Add(wait)
	}
}
