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

// defaultMethod is the default score. It averages the calibration's evidence and the act network's over time,
// and combines them.
type defaultMethod struct {
	calibration *calibration.Camera
	gains       smoothingGains
	leaveOut    string

	// The rest is for live frames. people goes by the intake's slots.
	people []livePerson
	// evidence and actEvidence are the frame's, averaged.
	evidence, actEvidence float32
	lastAt, scoredAt      time.Duration
	learning              learningClock
}

// livePerson is what the default score remembers of one person on a stream.
type livePerson struct {
	// recent is a ring of the last observations, for explanations. There have been observed of them.
	recent   [network.ExplainedRows]calibration.Observation
	observed int
	// evidence is the newest observation's, and average its exponential moving average.
	evidence, average float32
	actAverage        float32
	rarity            float32
	terms             terms
	subject           calibration.Subject
	// Nothing is learned from the person before normalFrom, because of an act.
	normalFrom time.Duration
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

func (*defaultMethod) network(s *Scorer, schedule network.Schedule) network.Network {
	return s.prediction[schedule]
}

func (m *defaultMethod) warmingUp() bool { return m.calibration.WarmingUp() }

func (m *defaultMethod) measureBody(b *body, rows []pose.Skeleton, out *measurement) {
	for i := range rows {
		b.add(&rows[i], &m.gains)
	}
	out.scorable = b.measured()
	if out.scorable {
		out.body = b.observation(&m.gains)
	}
}

func (m *defaultMethod) evidenceOf(o *calibration.Observation) float32 {
	return m.calibration.EvidenceWithout(m.leaveOut, o)
}

func (m *defaultMethod) actEvidenceOf(measured *measurement) float32 {
	if m.leaveOut == ActsFactor {
		return 0
	}
	return measured.ActEvidence
}

func (m *defaultMethod) scoreFrame(r *Result, measurements []measurement) {
	elapsed := (r.Time - m.lastAt).Seconds()
	m.lastAt = r.Time
	gain, actGain := gainOver(elapsed, calibration.Memory.Seconds()), gainOver(elapsed, personActMemory)
	var highest, highestAct float32
	for i := range measurements {
		person, p := &r.People[i], m.observe(&measurements[i])
		if p == nil {
			continue
		}
		if person.Static {
			p.average, p.actAverage = 0, 0
		} else {
			actEvidence := m.actEvidenceOf(&measurements[i])
			follow(&p.average, p.evidence, gain)
			follow(&p.actAverage, actEvidence, actGain)
			// Half of it is this frame's, so that a fast person's broken tracks still add up.
			highest = max(highest, (p.evidence+p.average)/2)
			highestAct = max(highestAct, actEvidence)
		}
		p.rarity = m.calibration.Rarity(p.average)
		p.terms = newTerms(p.rarity, p.actAverage, r.WarmingUp)
		person.Score = p.terms.score()
		person.Scored = true
		r.Scored = true
		m.scoredAt = r.Time
	}
	follow(&m.evidence, highest, gain)
	if highestAct > m.actEvidence {
		follow(&m.actEvidence, highestAct, gainOver(elapsed, frameActRise))
	} else {
		follow(&m.actEvidence, highestAct, gainOver(elapsed, frameActFall))
	}
	r.Score = newTerms(m.calibration.Rarity(m.evidence), m.actEvidence, r.WarmingUp).score()
	if r.Time-m.scoredAt > fadeTime {
		r.Score, r.Scored = 0, false
	}
	if m.learning.due(r.Time) && !r.WithholdAlarms {
		m.learn(r, measurements)
	}
}

// observe brings a person's evidence up to date. It returns nil for somebody who has none.
func (m *defaultMethod) observe(measured *measurement) *livePerson {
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
	if isActing(&measured.Acts) {
		p.normalFrom = measured.at + actHold
	}
	if !measured.scorable {
		return nil
	}
	if measured.updated {
		p.observed++
		*p.newest() = measured.observation()
		p.evidence = m.evidenceOf(p.newest())
	}
	return p
}

func (m *defaultMethod) learn(r *Result, measurements []measurement) {
	normal := func(i int) bool {
		return r.People[i].Scored && !r.People[i].Static && r.Time >= m.people[measurements[i].slot].normalFrom
	}
	crowd := 0
	for i := range measurements {
		if normal(i) {
			crowd++
		}
	}
	for i := range measurements {
		if normal(i) {
			p := &m.people[measurements[i].slot]
			m.calibration.Learn(p.newest(), p.rarity, &p.subject, crowd)
		}
	}
}

func (m *defaultMethod) divide(e *Explanation, slot int) {
	p := &m.people[slot]
	m.divideBy(e, p.terms, p.recent[:min(p.observed, len(p.recent))])
}

// divideBy takes the shares from a person's recent observations, in any order.
func (m *defaultMethod) divideBy(e *Explanation, t terms, recent []calibration.Observation) {
	e.setGlobalShare(m.calibration.GlobalShare(recent, e.Factors[0].Share))
	e.ScoreFactors = t.shares(m.calibration.Parts(recent))
}
