package pipeline

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// fadeTime is how long a frame still has a default score after the last person had one.
const fadeTime = time.Second

// lane scores a stream with one model. A stream has two while it changes model.
type lane struct {
	scorer      *Scorer
	config      *Config
	keeping     *keeping
	calibration *calibration.Camera
	// tracks goes by slot, and inView by detection, with nil for a vacant slot and for those who have none.
	tracks, inView []*track
	waiting        bool

	result Result
	// evidence is the frame's, averaged, and gain this frame's weight in the averages.
	evidence, gain     float32
	scoredAt, learnDue time.Duration
}

func (s *Scorer) newLane(config *Config, known *calibration.Camera) *lane {
	if known == nil || known.Status().Model != s.id {
		known = s.NewCalibration(config.Camera)
	} else {
		s.calibrations.Adopt(known)
	}
	l := &lane{scorer: s, config: config, keeping: &s.rarity, calibration: known}
	if config.Plain {
		l.keeping = &s.plain
	}
	l.result = Result{Model: s.id, live: l}
	return l
}

func (l *lane) prepare(frame *pose.Frame, in *gate, sightings []sighting) {
	r := &l.result
	r.Admitted = frame
	r.Frame, r.Time, r.People, l.inView = frame.Number, in.now, r.People[:0], emptied(l.inView)
	l.gain, l.waiting = gainOver(in.elapsed.Seconds(), calibration.Memory.Seconds()), true
	for len(l.tracks) < len(in.slots) {
		l.tracks = append(l.tracks, nil)
	}
	for slot, t := range l.tracks {
		if t != nil && in.keys[slot] == vacant {
			l.keeping.giveBack(t)
			l.tracks[slot] = nil
		}
	}
	for i, s := range sightings {
		var t *track
		if s.slot != nobody {
			if l.tracks[s.slot] == nil {
				l.tracks[s.slot] = l.keeping.take()
			}
			t = l.tracks[s.slot]
			t.feed(l, &frame.Detections[i].Skeleton, in.now, s.fresh)
		}
		r.People, l.inView = append(r.People, s.person()), append(l.inView, t)
	}
}

// run scores the worker's lanes, which are this scorer's and all plain or all not, in one engine call.
func (s *Scorer) run(w *worker, plain bool) (windows int) {
	engine := w.engine(s.model, w.lanes[0].keeping.details)
	for _, l := range w.lanes {
		l.gather(w)
	}
	engine.Embed(w.rows)
	results := engine.Run(w.windows)
	for _, l := range w.lanes {
		if plain {
			windows = l.scorePlain(results, windows)
		} else {
			windows = l.scoreRarity(results, windows)
		}
	}
	w.lanes, w.rows, w.windows = emptied(w.lanes), emptied(w.rows), emptied(w.windows)
	return windows
}

// gather lists the rows to embed and the windows to run.
func (l *lane) gather(w *worker) {
	s := l.scorer
	for _, t := range l.inView {
		if t == nil {
			continue
		}
		for ago := l.keeping.delay; ago < min(l.keeping.delay+t.pending, s.span); ago++ {
			w.rows = append(w.rows, t.newest(ago, 1))
		}
		if l.config.Plain {
			for ago := t.plainWindows(s) - 1; ago >= 0; ago-- {
				w.windows = append(w.windows, t.newest(ago, s.model.Window))
			}
		} else if t.due() {
			w.windows = append(w.windows, t.newest(0, s.span))
		}
	}
}

// due reports whether the default score has something new to judge.
func (t *track) due() bool { return t.pending > 0 && t.body.measured() }

// scorePlain and scoreRarity read the results from index next on, and return where they stopped.
func (l *lane) scorePlain(results *model.Results, next int) int {
	r := &l.result
	r.Score, r.Scored = 0, false
	for i, t := range l.inView {
		if t == nil {
			continue
		}
		t.scorePlain(l.scorer, results, next)
		next += t.plainWindows(l.scorer)
		if t.scored {
			r.People[i].Score, r.People[i].Scored = t.raw, true
			r.Score, r.Scored = max(r.Score, t.raw), true
		}
	}
	return next
}

func (l *lane) scoreRarity(results *model.Results, next int) int {
	r := &l.result
	var highest float32
	crowd := 0
	for i, t := range l.inView {
		if t == nil {
			continue
		}
		if t.due() {
			t.observation, t.observed = &t.observations[t.observed%explainedRows], t.observed+1
			*t.observation = t.body.observation(&l.scorer.pace)
			t.observation.Error = newestError(results, next)
			t.raw, t.scored = l.calibration.Evidence(t.observation), true
			next++
		}
		if !t.scored {
			continue
		}
		if r.People[i].Static {
			t.smoothed = 0
		} else {
			t.smoothed = flushed(t.smoothed + l.gain*(t.raw-t.smoothed))
			// Half of it is this frame's, so that a fast person's broken tracks still add up.
			highest = max(highest, (t.raw+t.smoothed)/2)
			crowd++
		}
		r.People[i].Score, r.People[i].Scored = l.calibration.Rarity(t.smoothed), true
		r.Scored, l.scoredAt = true, r.Time
	}
	l.evidence = flushed(l.evidence + l.gain*(highest-l.evidence))
	if r.Score = l.calibration.Rarity(l.evidence); r.Time-l.scoredAt > fadeTime {
		r.Score, r.Scored = 0, false
	}
	r.WarmingUp = l.calibration.Status().WarmingUp
	l.learn(crowd)
	return next
}

func (l *lane) learn(crowd int) {
	now := l.result.Time
	if now-l.learnDue < 0 {
		return
	}
	l.learnDue = max(l.learnDue+calibration.Interval, now)
	for i, t := range l.inView {
		if p := &l.result.People[i]; p.Scored && !p.Static {
			l.calibration.Learn(t.observation, p.Score, &t.subject, crowd)
		}
	}
}
