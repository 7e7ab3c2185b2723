package acttrain

import (
	"math"
	"slices"
)

// shortestTrack is the fewest rows that are learned from.
const shortestTrack = 5

// descending stands for the normal people who come down as far as a faller: they sit, or walk out of the image.
const descending Label = "descending"

// pool is tracks to draw from, by weight.
type pool struct {
	tracks     []*track
	cumulative []float64
}

// newPool weighs a track by its length, and a source by the square root of its size.
func newPool(tracks []*track) *pool {
	const usualClip = 80.0
	clips := func(t *track) float64 { return max(1, float64(len(t.skeletons))/usualClip) }
	sizes := map[string]float64{}
	for _, t := range tracks {
		sizes[t.video.Source] += float64(len(t.skeletons))
	}
	p, total := &pool{tracks: tracks}, 0.0
	for _, t := range tracks {
		total += clips(t) / math.Sqrt(sizes[t.video.Source])
		p.cumulative = append(p.cumulative, total)
	}
	return p
}

func (p *pool) draw(d dice) *track {
	i, _ := slices.BinarySearch(p.cumulative, d.Float64()*p.cumulative[len(p.cumulative)-1])
	return p.tracks[i]
}

// tracksOf returns the people that a video's label says something about. Of a fall, that is the faller alone.
func tracksOf(v *Video) (tracks []*track) {
	for _, trajectory := range v.Tracks {
		if len(trajectory.Skeletons) < shortestTrack {
			continue
		}
		t := &track{video: v, skeletons: trajectory.Skeletons, lying: findLying(trajectory.Skeletons)}
		t.descent = findDescent(t.skeletons)
		if v.Label == Fight {
			t.agitated = findAgitation(t.skeletons)
		}
		tracks = append(tracks, t)
	}
	for _, t := range tracks {
		t.others = tracks
	}
	if v.Label != Fall {
		return tracks
	}
	var faller []*track
	deepest := float32(leastDrop)
	for _, t := range tracks {
		if t.descent.drop > deepest {
			faller, deepest = []*track{t}, t.descent.drop
		}
	}
	return faller
}

// sampler draws clips from videos, of which some must be Normal. Any number of goroutines may use it.
type sampler struct {
	pools map[Label]*pool
	// donors lend their noise to other clips.
	donors *pool
}

func newSampler(videos []*Video) *sampler {
	byLabel := map[Label][]*track{}
	for _, v := range videos {
		byLabel[v.Label] = append(byLabel[v.Label], tracksOf(v)...)
	}
	for _, t := range byLabel[Normal] {
		// Going to bed is too much like a fall to be pressed down.
		if t.descent.drop > leastDrop && !slices.Contains(t.lying, yes) {
			byLabel[descending] = append(byLabel[descending], t)
		}
	}
	s := &sampler{pools: map[Label]*pool{}, donors: newPool(byLabel[Normal])}
	for label, tracks := range byLabel {
		if len(tracks) > 0 {
			s.pools[label] = newPool(tracks)
		}
	}
	return s
}

// draw makes a new clip in the memory of an old one.
func (s *sampler) draw(d dice, c clip) clip {
	for {
		r := &recipes[d.IntN(len(recipes))]
		if s.pools[r.from] == nil || d.Float64() > r.share {
			continue
		}
		// Several tries keep a recipe's share up when few tracks suit it.
		for range 10 {
			c = c[:0]
			r.make(d, s.pools[r.from].draw(d), &c)
			if len(c) > 0 {
				d.viewpoint().apply(c)
				d.degrade(c, s.donors.draw(d))
				return c
			}
		}
	}
}
