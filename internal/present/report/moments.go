package report

import (
	"cmp"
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

func sortDown(moments []moment) {
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(b.score(), a.score()) })
}

// peaks picks the highest moments, no two of the same incident.
func peaks(candidates []moment) []moment {
	sortDown(candidates)
	var picked []moment
	for _, m := range candidates {
		shown := slices.ContainsFunc(picked, func(other moment) bool {
			return other.clip == m.clip && (other.frame().Time-m.frame().Time).Abs() < sameIncident
		})
		if !shown && len(picked) < gallerySize {
			picked = append(picked, m)
		}
	}
	return picked
}
