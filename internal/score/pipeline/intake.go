package pipeline

import (
	"fmt"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

const (
	// A person who is unseen for longer than a gap starts afresh. Shorter gaps are filled in.
	// It spans gapFrames of a slow camera, within these bounds.
	shortestGap, longestGap = 600 * time.Millisecond, 2500 * time.Millisecond
	gapFrames               = 2.5
)

// sighting says whose a detection is.
type sighting struct {
	trackKey
	// slot is a small number that is the person's while they stay in view, or nobody.
	slot int
	// fresh says that the slot's earlier skeletons do not lead up to this one.
	fresh  bool
	static bool
}

const nobody = -1

func (s sighting) person() Person {
	return Person{Track: s.track, Tracked: s.sent || s.slot != nobody, Static: s.static}
}

type trackKey struct {
	track int64
	// sent tells the sender's ids from the tracker's.
	sent bool
}

var vacant = trackKey{track: tracker.None}

type slot struct {
	seenAt time.Duration
	seenIn int64
	still  stillness
}

// intake validates one camera's frames, times them and says who is in them. It knows nothing of the model.
type gate struct {
	config Config
	gap    time.Duration

	number int64
	clock  pose.Clock
	// now is the time of the last frame since the first, and elapsed its distance from the one before.
	now, elapsed time.Duration

	tracker   *tracker.Tracker
	sawIDs    bool
	untracked []pose.Detection
	slots     []slot
	free      []int
	// keys says whose each slot is. A scan of it beats a map at these sizes, and never allocates.
	keys      []trackKey
	spots     spots
	sightings []sighting
}

func newIntake(config Config) *gate {
	gap := min(max(seconds(gapFrames/config.FPS), shortestGap), longestGap)
	return &gate{config: config, gap: gap, number: -1, clock: pose.Clock{FPS: config.FPS}}
}

// seconds stops at a day, so that no frame rate overflows it.
func seconds(n float64) time.Duration {
	return time.Duration(min(n, 24*60*60)*float64(time.Second) + 0.5)
}

// admit returns one sighting for each detection, valid until the next call. An error is a *pose.FieldError, and changes nothing.
func (in *gate) admit(frame *pose.Frame) ([]sighting, error) {
	if err := frame.ValidateAfter(in.number); err != nil {
		return nil, err
	}
	if n := len(frame.Detections); n > in.config.MaxTracks {
		return nil, &pose.FieldError{Field: "detections", Reason: pose.ReasonTooManyTracks, Cause: fmt.Sprintf("%d in one frame: the limit of tracks is %d", n, in.config.MaxTracks)}
	}
	now := in.clock.Advance(frame)
	in.number, in.now, in.elapsed = frame.Number, now, now-in.now
	in.identify(frame.Detections)
	in.seat()
	for i := range in.sightings {
		if s := &in.sightings[i]; s.slot != nobody {
			s.static = in.spots.observe(&in.slots[s.slot].still, &frame.Detections[i].Skeleton, in.now)
		}
	}
	return in.sightings, nil
}

// identify gives each detection its sender's id or the tracker's. Those that are kept get slot 0 for now.
func (in *gate) identify(detections []pose.Detection) {
	sent := func(d *pose.Detection) bool { return d.Tracked && !in.config.Retrack }
	withIDs := 0
	for i := range detections {
		if sent(&detections[i]) {
			withIDs++
		}
	}
	in.sawIDs = in.sawIDs || withIDs > 0
	untracked := detections
	if withIDs > 0 {
		in.untracked = in.untracked[:0]
		for i := range detections {
			if !sent(&detections[i]) {
				in.untracked = append(in.untracked, detections[i])
			}
		}
		untracked = in.untracked
	}
	if in.tracker == nil && len(untracked) > 0 {
		in.tracker = tracker.New(tracker.Config{})
	}
	var labels []tracker.Label
	if in.tracker != nil {
		labels = in.tracker.Update(in.now, untracked)
	}

	in.sightings = in.sightings[:0]
	for i := range detections {
		d := &detections[i]
		s := sighting{trackKey: trackKey{d.Track, sent(d)}}
		if !s.sent {
			s.track, s.fresh, labels = labels[0].Track, labels[0].Fresh, labels[1:]
			if in.sawIDs {
				s.track = -s.track // so that ours and the sender's cannot be confused
			}
		}
		if !s.sent && s.track == tracker.None || !hasJoints(&d.Skeleton) {
			s.slot = nobody
		}
		in.sightings = append(in.sightings, s)
	}
}

func hasJoints(s *pose.Skeleton) bool {
	for i := range s {
		if s[i].Present() {
			return true
		}
	}
	return false
}

// seat finds each sighting's slot. People who have one go first, so that no newcomer takes it.
func (in *gate) seat() {
	for i := range in.slots {
		if in.keys[i] != vacant && in.now-in.slots[i].seenAt > in.gap {
			in.release(i)
		}
	}
	const unseated = -2
	for i := range in.sightings {
		if s := &in.sightings[i]; s.slot != nobody {
			if s.slot = slices.Index(in.keys, s.trackKey); s.slot >= 0 {
				in.slots[s.slot].seenAt, in.slots[s.slot].seenIn = in.now, in.number
			} else {
				s.slot = unseated
			}
		}
	}
	for i := range in.sightings {
		if s := &in.sightings[i]; s.slot == unseated {
			s.slot, s.fresh = in.vacancy(), true
			in.slots[s.slot] = slot{seenAt: in.now, seenIn: in.number}
			in.keys[s.slot] = s.trackKey
		}
	}
}

// vacancy returns a free slot. At the limit, that is the one of whoever was unseen the longest.
func (in *gate) vacancy() int {
	if len(in.free) == 0 && len(in.slots) < in.config.MaxTracks {
		in.slots, in.keys = append(in.slots, slot{}), append(in.keys, vacant)
		return len(in.slots) - 1
	}
	if len(in.free) == 0 {
		oldest := 0
		for i := range in.slots {
			if in.slots[i].seenIn < in.slots[oldest].seenIn {
				oldest = i
			}
		}
		in.release(oldest)
	}
	i := in.free[len(in.free)-1]
	in.free = in.free[:len(in.free)-1]
	return i
}

func (in *gate) release(i int) {
	in.keys[i], in.free = vacant, append(in.free, i)
	in.spots.remember(&in.slots[i].still, in.now)
}
