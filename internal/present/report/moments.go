package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/present/render"
)

const (
	// gallerySize is how many moments a gallery shows.
	gallerySize = 6
	// sameIncident is the time within which two peaks of one video show the same thing.
	sameIncident = 10 * time.Second
	// samePerson is that time for peaks of one person. It is bounded, as a room with one occupant may have one track.
	samePerson = time.Minute
)

// moment is one frame of a clip.
type moment struct {
	clip  *render.Clip
	index int
}

func (m moment) frame() *render.Frame { return &m.clip.Frames[m.index] }

// score ranks a frame with no score lowest.
func (m moment) score() float64 {
	if !m.frame().Scored {
		return math.Inf(-1)
	}
	return float64(m.frame().Score)
}

// moments returns the clip's scored frames whose numbers are wanted.
func moments(clip *render.Clip, wanted func(frame int64) bool) []moment {
	var found []moment
	for i, frame := range clip.Frames {
		if frame.Scored && wanted(frame.Number) {
			found = append(found, moment{clip, i})
		}
	}
	return found
}

func sortByScore(moments []moment) {
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(b.score(), a.score()) })
}

// distinct picks a gallery's worth of moments, in the order given, leaving out any that repeats an earlier one.
func distinct(candidates []moment) []moment {
	var picked []moment
	for _, m := range candidates {
		if len(picked) == gallerySize {
			break
		}
		if !slices.ContainsFunc(picked, m.repeats) {
			picked = append(picked, m)
		}
	}
	return picked
}

// repeats reports whether two moments show the same thing: they are close in time, or have the same person
// scoring highest, as one long incident does.
func (m moment) repeats(other moment) bool {
	if m.clip != other.clip {
		return false
	}
	apart := (m.frame().Time - other.frame().Time).Abs()
	track, known := m.subject()
	otherTrack, otherKnown := other.subject()
	return apart < sameIncident || known && otherKnown && track == otherTrack && apart < samePerson
}

// subject returns the track of the person with the highest score.
func (m moment) subject() (track int64, known bool) {
	var highest float32
	for _, person := range m.frame().People {
		if person.Scored && (!known || person.Score > highest) {
			track, highest, known = person.Track, person.Score, true
		}
	}
	return track, known
}

// highestMoments picks the highest peaks. A moment counts only if it is the highest of its stretch of high scores, so
// the slopes of one long incident do not fill the gallery.
func highestMoments(candidates []moment) []moment {
	var peaks []moment
	var previous moment
	for _, m := range candidates {
		continues := m.clip == previous.clip && m.isHigh() && previous.isHigh() &&
			m.frame().Time-previous.frame().Time < sameIncident
		switch {
		case !continues:
			peaks = append(peaks, m)
		case m.score() > peaks[len(peaks)-1].score():
			peaks[len(peaks)-1] = m
		}
		previous = m
	}
	sortByScore(peaks)
	return distinct(peaks)
}

func (m moment) isHigh() bool { return m.score() >= float64(m.clip.Level) }

// place gives a frame's number, and its time from the start of its video.
func place(frame *render.Frame) string {
	return fmt.Sprintf("frame %d at %s", frame.Number, clockText(frame.Time))
}

// clockText writes a time as a video player does, to a tenth of a second: 1:05.2, or 2:01:05.2.
func clockText(offset time.Duration) string {
	clock := time.Time{}.Add(offset.Round(100 * time.Millisecond))
	if hours := int(clock.Sub(time.Time{}).Hours()); hours > 0 {
		return fmt.Sprintf("%d:%s", hours, clock.Format("04:05.0"))
	}
	return clock.Format("4:05.0")
}
