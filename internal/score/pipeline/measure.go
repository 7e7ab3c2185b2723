package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/internal/score/stitch"
	"github.com/skelwatch/skelwatch/pose"
)

// measurement is all that is known of one detection before it is scored.
type measurement struct {
	// slot is the intake's, and started says that a new track begins in it.
	slot    int
	started bool
	// updated says that a row came with this frame. A camera that is faster than the model has frames without.
	updated bool
	// scorable says that the person has been seen for long enough to ask MPED-RNN about them.
	scorable bool
	at       time.Duration
	body     calibration.Observation
	// Output is filled in when the networks run.
	network.Output
}

// observation joins what was measured of the body with what the networks made of it.
func (m *measurement) observation() calibration.Observation {
	o := m.body
	o.Error = m.Error
	return o
}

// method is a way from measurements to scores: the default one or the plain one. Each camera has its own.
type method interface {
	// network picks the use of MPED-RNN that the score needs.
	network(s *Scorer, schedule network.Schedule) network.Network
	// measureBody takes a track's new rows, and sets m.body and m.scorable.
	measureBody(b *body, rows []pose.Skeleton, m *measurement)
	// scoreFrame gives a live frame its scores. There is a measurement for each of its people.
	scoreFrame(r *Result, measurements []measurement)
	// scoreClip gives a whole clip its scores, and its explanations their shares.
	scoreClip(c *clip)
	// divide gives its shares to the explanation of a live person.
	divide(e *Explanation, slot int)
	// prefetch covers what scoreFrame will need.
	prefetch()
	// warmingUp reports whether the scores wait for a calibration.
	warmingUp() bool
}

func (s *Scorer) newMethod(config *Config, camera *calibration.Camera) method {
	if config.Plain {
		return plainMethod{}
	}
	return &defaultMethod{calibration: camera, gains: s.gains, leaveOut: config.LeaveOut}
}

// track is what is kept of one unbroken track, for MPED-RNN and the body's measures.
type track struct {
	last      sample
	resampler resampler
	body      body
	// mped is nil while the slot is vacant.
	mped network.Track
}

// chain is what is kept of one person across broken tracks, for the act network.
type chain struct {
	chainResampler
	// acts is nil while the chain is closed.
	acts network.Track
}

// measurer takes one camera's admitted frames, in order, up to the networks' outputs. Live streams, batch calls
// and calibration all use it, and differ only in when they have the worker run.
type measurer struct {
	method     method
	view       view
	mped, acts network.Network
	stride     int
	// tracks goes by the intake's slots, and chains by the stitcher's.
	tracks   []track
	stitcher stitch.Stitcher
	chains   []chain
	// withoutErrors spares MPED-RNN the windows of a frame whose scores nobody needs.
	withoutErrors bool
}

func (s *Scorer) newMeasurer(config *Config, method method, schedule network.Schedule, stride int) measurer {
	return measurer{
		method: method,
		view:   newView(config.Resolution, s.model.Resolution),
		mped:   method.network(s, schedule),
		acts:   s.acts,
		stride: stride,
	}
}

// measure writes a measurement for each person in the frame, which the worker's next run completes.
// It returns the number of rows that the frame made for MPED-RNN.
func (m *measurer) measure(w *worker, in *intake.Intake, frame *intake.Frame, out []measurement) (rows int) {
	links := m.stitcher.Update(frame)
	for len(m.tracks) < in.Slots() {
		m.tracks = append(m.tracks, track{})
	}
	for len(m.chains) < m.stitcher.Len() {
		m.chains = append(m.chains, chain{})
	}
	mped, acts := w.engine(m.mped), w.engine(m.acts)
	m.endUnless(mped, acts, in.Occupied, m.stitcher.Open)

	for i, person := range frame.People {
		out[i] = measurement{slot: person.Slot, at: frame.At}
		if person.Slot == intake.NoSlot {
			continue
		}
		next := sample{at: frame.At}
		m.view.toModel(&frame.Detections[i].Skeleton, &next.skeleton)
		w.rows = m.extendTrack(mped, w.rows[:0], person, &next, &out[i])
		rows += len(w.rows)
		w.rows = m.extendChain(acts, w.rows[:0], links[i], person, &next)
		m.tracks[person.Slot].last = next
	}
	m.lookAtScene(acts, frame, links, out)
	return rows
}

// extendTrack makes the new rows in the memory of rows, and returns them.
func (m *measurer) extendTrack(
	mped network.Engine, rows []pose.Skeleton, person intake.Person, next *sample, out *measurement,
) []pose.Skeleton {
	t := &m.tracks[person.Slot]
	if person.Fresh || t.mped == nil {
		end(mped, &t.mped)
		*t = track{resampler: newResampler(m.mped.FPS(), next.at), mped: m.mped.NewTrack(m.stride)}
		out.started = true
	}
	rows = t.resampler.appendRows(rows, &t.last, next)
	out.updated = len(rows) > 0
	m.method.measureBody(&t.body, rows, out)
	mped.Add(t.mped, rows)
	if out.scorable && !m.withoutErrors {
		mped.Ask(t.mped, &out.Output)
	}
	return rows
}

// extendChain is extendTrack for the act network.
func (m *measurer) extendChain(
	acts network.Engine, rows []pose.Skeleton, link stitch.Link, person intake.Person, next *sample,
) []pose.Skeleton {
	c := &m.chains[link.Chain]
	if link.New {
		end(acts, &c.acts)
		c.acts = m.acts.NewTrack(m.stride)
	}
	rows = c.appendRows(rows, m.acts.FPS(), link, person, &m.tracks[person.Slot].last, next)
	acts.Add(c.acts, rows)
	return rows
}

// lookAtScene is the stage that sees everybody at once, for what takes two people. A poster is nobody's partner.
func (m *measurer) lookAtScene(acts network.Engine, frame *intake.Frame, links []stitch.Link, out []measurement) {
	for i, link := range links {
		if link.Chain != stitch.None && !frame.People[i].Static {
			acts.Ask(m.chains[link.Chain].acts, &out[i].Output)
		}
	}
	acts.EndScene()
}

func end(engine network.Engine, track *network.Track) {
	if *track != nil {
		engine.End(*track)
		*track = nil
	}
}

// endUnless ends the tracks and chains that do not go on.
func (m *measurer) endUnless(mped, acts network.Engine, trackGoesOn, chainGoesOn func(int) bool) {
	for slot := range m.tracks {
		if !trackGoesOn(slot) {
			end(mped, &m.tracks[slot].mped)
		}
	}
	for i := range m.chains {
		if !chainGoesOn(i) {
			end(acts, &m.chains[i].acts)
		}
	}
}

// endTracks is for the end of a clip.
func (m *measurer) endTracks(w *worker) {
	never := func(int) bool { return false }
	m.endUnless(w.engine(m.mped), w.engine(m.acts), never, never)
}

// restartActs forgets what another act network made of the people.
func (m *measurer) restartActs() {
	for i := range m.chains {
		if c := &m.chains[i]; c.acts != nil {
			c.acts = m.acts.NewTrack(m.stride)
		}
	}
}
