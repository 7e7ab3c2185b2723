package pipeline

import (
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/pose"
)

// plainMethod is the paper's score: MPED-RNN's error, with no calibration. A frame takes its highest person's
// (equation 17).
type plainMethod struct{}

func (plainMethod) network(s *Scorer, schedule network.Schedule) network.Network {
	return s.plain[schedule]
}

func (plainMethod) measureBody(_ *body, _ []pose.Skeleton, m *measurement) { m.scorable = true }

func (plainMethod) scoreFrame(r *Result, measurements []measurement) {
	for i := range measurements {
		r.People[i].Score = measurements[i].Error
		r.People[i].Scored = measurements[i].HasError
	}
	r.takeHighest()
}

func (plainMethod) scoreClip(c *clip) {
	for _, t := range c.tracks {
		for _, s := range t.sightings {
			s.person.Score = s.Error
			s.person.Scored = s.HasError
		}
	}
	for i := range c.results {
		c.results[i].takeHighest()
	}
}

// divide leaves an explanation with the shares of the movement.
func (plainMethod) divide(*Explanation, int) {}

func (plainMethod) warmingUp() bool { return false }
