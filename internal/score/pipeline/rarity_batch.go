package pipeline

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/network"
)

// scoreClip is the live score, averaged both ways in time.
func (m *rarityMethod) scoreClip(c *clip) {
	var observations []calibration.Observation
	var points []point
	for _, t := range c.tracks {
		observations, points = m.scoreTrack(t.sightings, observations[:0], points[:0])
	}
	points = points[:0]
	for i := range c.results {
		r := &c.results[i]
		r.takeHighest()
		points = append(points, point{at: r.Time, value: r.Score})
	}
	smooth(points)
	spread(c.results, points)
}

// scoreTrack is given scratch memory, and returns it.
func (m *rarityMethod) scoreTrack(
	sightings []sighting, observations []calibration.Observation, points []point,
) ([]calibration.Observation, []point) {
	first := slices.IndexFunc(sightings, func(s sighting) bool { return s.scorable })
	if first < 0 {
		return observations, points
	}
	var evidence float32
	for i, s := range sightings {
		// The sightings before the first that could be measured take its observation.
		if i == 0 || i > first && s.updated {
			observations = append(observations, sightings[max(i, first)].observation())
			evidence = m.calibration.Evidence(&observations[len(observations)-1])
		}
		p := point{at: s.at}
		if !s.person.Static {
			p.value = evidence
		}
		points = append(points, p)
		if e := s.person.Explanation; e != nil {
			m.divideBy(e, observations[max(0, len(observations)-network.ExplainedRows):])
		}
	}
	smooth(points)
	for i, s := range sightings {
		s.person.Scored = true
		if !s.person.Static {
			s.person.Score = m.calibration.Rarity(points[i].value)
		}
	}
	return observations, points
}

// spread gives the smoothed scores to the frames within fadeTime of one with somebody scored.
func spread(results []Result, points []point) {
	var scored []time.Duration
	for i := range results {
		if results[i].Scored {
			scored = append(scored, results[i].Time)
		}
	}
	next, reached := 0, time.Duration(-1)
	for i := range results {
		r := &results[i]
		for ; next < len(scored) && scored[next] <= r.Time+fadeTime; next++ {
			reached = scored[next] + fadeTime
		}
		if r.Time <= reached {
			r.Score, r.Scored = points[i].value, true
		}
	}
}
