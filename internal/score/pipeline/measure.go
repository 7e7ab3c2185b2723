package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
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
	// warmingUp reports whether the scores wait for a calibration.
	warmingUp() bool
}

func (s *Scorer) newMethod(config *Config, camera *calibration.Camera) method {
	if config.Plain {
		return plainMethod{}
	}
	return &defaultMethod{calibration: camera, gains: s.gains, leaveOut: config.LeaveOut}
}

// track is what is kept of one person from frame to frame. Its mped is nil while the slot is vacant.
type track struct {
	last              sample
	mpedRows, actRows resampler
	body              body
	mped, acts        network.Track
}

// measurer takes one camera's admitted frames, in order, up to the networks' outputs. Live streams, batch calls
// and calibration all use it, and differ only in when they have the worker run.
type measurer struct {
	method     method
	view       view
	mped, acts network.Network
	stride     int
	// tracks goes by the intake's slots.
	tracks []track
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
	mped, acts := w.engine(m.mped), w.engine(m.acts)
	for len(m.tracks) < in.Slots() {
		m.tracks = append(m.tracks, track{})
	}
	for slot := range m.tracks {
		if !in.Occupied(slot) {
			m.tracks[slot].end(mped, acts)
		}
	}
	for i, person := range frame.People {
		out[i] = measurement{slot: person.Slot, at: frame.At}
		if person.Slot == intake.NoSlot {
			continue
		}
		t := &m.tracks[person.Slot]
		if person.Fresh || t.mped == nil {
			t.end(mped, acts)
			*t = m.newTrack(frame.At)
			out[i].started = true
		}
		next := sample{at: frame.At}
		m.view.toModel(&frame.Detections[i].Skeleton, &next.skeleton)

		w.rows = t.mpedRows.appendRows(w.rows[:0], &t.last, &next)
		rows += len(w.rows)
		out[i].updated = len(w.rows) > 0
		m.method.measureBody(&t.body, w.rows, &out[i])
		mped.Add(t.mped, w.rows)
		if out[i].scorable && !m.withoutErrors {
			mped.Ask(t.mped, &out[i].Output)
		}

		w.rows = t.actRows.appendRows(w.rows[:0], &t.last, &next)
		acts.Add(t.acts, w.rows)
		t.last = next
	}
	m.lookAtScene(acts, frame, out)
	return rows
}

// lookAtScene is the stage that sees everybody at once, for what takes two people. A poster is nobody's partner.
func (m *measurer) lookAtScene(acts network.Engine, frame *intake.Frame, out []measurement) {
	for i, person := range frame.People {
		if person.Slot != intake.NoSlot && !person.Static {
			acts.Ask(m.tracks[person.Slot].acts, &out[i].Output)
		}
	}
	acts.EndScene()
}

func (m *measurer) newTrack(start time.Duration) track {
	return track{
		mpedRows: newResampler(m.mped.FPS(), start),
		actRows:  newResampler(m.acts.FPS(), start),
		mped:     m.mped.NewTrack(m.stride),
		acts:     m.acts.NewTrack(m.stride),
	}
}

func (t *track) end(mped, acts network.Engine) {
	if t.mped != nil {
		mped.End(t.mped)
		acts.End(t.acts)
		t.mped, t.acts = nil, nil
	}
}

// endTracks is for the end of a clip.
func (m *measurer) endTracks(w *worker) {
	mped, acts := w.engine(m.mped), w.engine(m.acts)
	for slot := range m.tracks {
		m.tracks[slot].end(mped, acts)
	}
}

// restartActs forgets what another act network made of the people.
func (m *measurer) restartActs() {
	for slot := range m.tracks {
		if t := &m.tracks[slot]; t.mped != nil {
			t.acts = m.acts.NewTrack(m.stride)
		}
	}
}
