package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/pose"
)

// fadeTime is how long a frame still has a default score after the last person had one.
const fadeTime = time.Second

// rarityMethod is the default score. It averages the calibration's evidence over time, and has that rated.
type rarityMethod struct {
	calibration *calibration.Camera
	gains       smoothingGains

	// The rest is for live frames. people goes by the intake's slots.
	people []livePerson
	// evidence is the frame's, averaged.
	evidence         float32
	lastAt, scoredAt time.Duration
	learning         learningClock
}

// livePerson is what the default score remembers of one person on a stream.
type livePerson struct {
	// recent is a ring of the last observations, for explanations. There have been observed of them.
	recent   [network.ExplainedRows]calibration.Observation
	observed int
	// evidence is the newest observation's, and average its exponential moving average.
	evidence, average float32
	subject           calibration.Subject
}

func (p *livePerson) newest() *calibration.Observation {
	return &p.recent[(p.observed-1)%len(p.recent)]
}

// learningClock picks the frames that a calibration learns from.
type learningClock struct{ next time.Duration }

func (c *learningClock) due(now time.Duration) bool {
	if now < c.next {
		return false
	}
	c.next = max(c.next+calibration.Interval, now)
	return true
}

func (*rarityMethod) network(s *Scorer, schedule network.Schedule) network.Network {
	return s.prediction[schedule]
}

func (m *rarityMethod) warmingUp() bool { return m.calibration.WarmingUp() }

func (m *rarityMethod) measureBody(b *body, rows []pose.Skeleton, out *measurement) {
	for i := range rows {
		b.add(&rows[i], &m.gains)
	}
	out.scorable = b.measured()
	if out.scorable {
		out.body = b.observation(&m.gains)
	}
}

func (m *rarityMethod) scoreFrame(r *Result, measurements []measurement) {
	gain := gainOver((r.Time - m.lastAt).Seconds(), calibration.Memory.Seconds())
	m.lastAt = r.Time
	var highest float32
	for i := range measurements {
		person, p := &r.People[i], m.observe(&measurements[i])
		if p == nil {
			continue
		}
		if person.Static {
			p.average = 0
		} else {
			p.average = flushToZero(p.average + gain*(p.evidence-p.average))
			// Half of it is this frame's, so that a fast person's broken tracks still add up.
			highest = max(highest, (p.evidence+p.average)/2)
		}
		person.Score = m.calibration.Rarity(p.average)
		person.Scored = true
		r.Scored = true
		m.scoredAt = r.Time
	}
	m.evidence = flushToZero(m.evidence + gain*(highest-m.evidence))
	r.Score = m.calibration.Rarity(m.evidence)
	if r.Time-m.scoredAt > fadeTime {
		r.Score, r.Scored = 0, false
	}
	if m.learning.due(r.Time) && !r.WithholdAlarms {
		m.learn(r, measurements)
	}
}

// observe brings a person's evidence up to date. It returns nil for somebody who has none.
func (m *rarityMethod) observe(measured *measurement) *livePerson {
	if measured.slot == intake.NoSlot {
		return nil
	}
	for len(m.people) <= measured.slot {
		m.people = append(m.people, livePerson{})
	}
	p := &m.people[measured.slot]
	if measured.started {
		*p = livePerson{}
	}
	if !measured.scorable {
		return nil
	}
	if measured.updated {
		p.observed++
		*p.newest() = measured.observation()
		p.evidence = m.calibration.Evidence(p.newest())
	}
	return p
}

func (m *rarityMethod) learn(r *Result, measurements []measurement) {
	crowd := 0
	for i := range r.People {
		if r.People[i].Scored && !r.People[i].Static {
			crowd++
		}
	}
	for i := range r.People {
		if person := &r.People[i]; person.Scored && !person.Static {
			p := &m.people[measurements[i].slot]
			m.calibration.Learn(p.newest(), person.Score, &p.subject, crowd)
		}
	}
}

func (m *rarityMethod) divide(e *Explanation, slot int) {
	p := &m.people[slot]
	m.divideBy(e, p.recent[:min(p.observed, len(p.recent))])
}

// divideBy takes the shares from a person's recent observations, in any order.
func (m *rarityMethod) divideBy(e *Explanation, recent []calibration.Observation) {
	e.setGlobalShare(m.calibration.GlobalShare(recent, e.Factors[0].Share))
}
