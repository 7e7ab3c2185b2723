package pipeline

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/network"
)

// scoreClip is the live score, averaged both ways in time.
func (m *defaultMethod) scoreClip(c *clip) {
	var series trackSeries
	for _, t := range c.tracks {
		m.scoreTrack(t.sightings, &series)
	}
	points := make([]point, len(c.results))
	for i := range c.results {
		r := &c.results[i]
		r.takeHighest()
		points[i] = point{at: r.Time, value: r.Score}
	}
	smooth(points)
	spread(c.results, points)
}

// trackSeries is scratch memory, with an entry for each sighting of one track.
type trackSeries struct {
	evidence, actEvidence []point
	// observations skips the sightings that brought no row. observed counts those up to each sighting.
	observations []calibration.Observation
	observed     []int
}

func (m *defaultMethod) scoreTrack(sightings []sighting, series *trackSeries) {
	first := slices.IndexFunc(sightings, func(s sighting) bool { return s.scorable })
	if first < 0 {
		return
	}
	m.fillSeries(series, sightings, first)
	smooth(series.evidence)
	smooth(series.actEvidence)
	warmingUp := m.warmingUp()
	for i, s := range sightings {
		var t terms
		if !s.person.Static {
			t = newTerms(m.calibration.Rarity(series.evidence[i].value), series.actEvidence[i].value, warmingUp)
		}
		s.person.Score = t.score()
		s.person.Scored = true
		if e, end := s.person.Explanation, series.observed[i]; e != nil {
			m.divideBy(e, t, series.observations[max(0, end-network.ExplainedRows):end])
		}
	}
}

// fillSeries gives the sightings before the first that could be measured that one's observation.
func (m *defaultMethod) fillSeries(series *trackSeries, sightings []sighting, first int) {
	*series = trackSeries{series.evidence[:0], series.actEvidence[:0], series.observations[:0], series.observed[:0]}
	var newest float32
	for i, s := range sightings {
		if i == 0 || i > first && s.updated {
			series.observations = append(series.observations, sightings[max(i, first)].observation())
			newest = m.evidenceOf(&series.observations[len(series.observations)-1])
		}
		evidence, actEvidence := point{at: s.at}, point{at: s.at}
		if !s.person.Static {
			evidence.value = newest
			actEvidence.value = m.actEvidenceOf(s.measurement)
		}
		series.evidence = append(series.evidence, evidence)
		series.actEvidence = append(series.actEvidence, actEvidence)
		series.observed = append(series.observed, len(series.observations))
	}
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
