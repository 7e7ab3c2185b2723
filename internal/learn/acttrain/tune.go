package acttrain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	tuningSequences = 96
	tuningRate      = 0.001
	// anchorStrength is weight decay towards the old weights instead of zero (L2-SP, Li et al., 2018).
	anchorStrength = 10
	// harmlessFall is the probability that a false fall is pressed down to. Going on to 0 loses real falls that
	// look like it.
	harmlessFall = 0.1
)

// Tuner fine-tunes a trained network on one site's marks, without the videos that it was trained on. So that it
// forgets nothing, it also learns to repeat what the old network says of all else (distillation, as in Li and Hoiem's
// Learning without Forgetting).
type Tuner struct {
	Steps int
	Seed  uint64
	// Rehearsal is the videos of which the old network's opinion is kept. Some must be Normal.
	Rehearsal []*Video
	// FalseAlarms show the people of events in which nothing was wrong. They are labelled Normal.
	FalseAlarms []*Video
	// Incidents are labelled Fall, Fight, Run or Ride.
	Incidents []*Video
	// Taught holds the examples of each of the site's own acts, by its name. They are labelled Other.
	Taught map[string][]*Video
	// Harmless lists the built-in acts that were false alarms here. The old opinion that they are anomalies is not kept.
	Harmless []acts.Act
}

// source is one kind of clip to learn from.
type source struct {
	share float64
	draw  func(dice) clip
	// marked says that the clips' truths overrule the old network.
	marked bool
	// taught is the name of the act that the clips show, if it is one of the site's own.
	taught string
}

// Tune returns a fine-tuned copy of a network.
func (t Tuner) Tune(ctx context.Context, old *acts.Network) (*acts.Network, error) {
	sources, err := t.sources()
	if err != nil {
		return nil, err
	}
	d := dice{rand.New(rand.NewPCG(t.Seed, 0))}
	n := old.Clone()
	if err := t.tunePerson(ctx, d, old, n, sources); err != nil {
		return nil, err
	}
	return n, t.tuneHead(ctx, d, old, n, sources)
}

func (t Tuner) sources() ([]source, error) {
	rehearsal := newSampler(t.Rehearsal)
	if rehearsal.pools[Normal] == nil {
		return nil, errors.New("no normal video shows anybody")
	}
	// An incident should be known from any angle, and a false alarm should be excused only as the site sees it.
	const seldom, often = 0.1, 0.6
	from := func(videos []*Video, cut func(dice, *track, *clip), turned float32) func(dice) clip {
		var tracks []*track
		for _, v := range videos {
			tracks = append(tracks, tracksOf(v)...)
		}
		if tracks == nil {
			return nil
		}
		people := newPool(tracks)
		return func(d dice) (c clip) {
			cut(d, people.draw(d), &c)
			if len(c) > 0 && d.chance(turned) {
				d.viewpoint().apply(c)
			}
			if len(c) > 0 && d.chance(0.3) {
				d.degrade(c, rehearsal.donors.draw(d))
			}
			return c
		}
	}
	sources := []source{
		{share: 0.45, draw: func(d dice) clip { return rehearsal.draw(d, nil) }},
		{share: 0.3, draw: rehearsal.variedFall},
		{share: 0.2, draw: from(t.Rehearsal, dice.asItIs, seldom)},
		{share: 0.1, draw: from(t.FalseAlarms, dice.falseAlarm, seldom), marked: true},
		{share: 0.1, draw: from(t.Incidents, dice.incident, often), marked: true},
	}
	for _, name := range slices.Sorted(maps.Keys(t.Taught)) {
		draw := from(t.Taught[name], dice.taughtAct, often)
		if draw == nil {
			return nil, fmt.Errorf("nobody is seen for long enough in the examples of %q", name)
		}
		sources = append(sources, source{share: 0.1, draw: draw, marked: true, taught: name})
	}
	return slices.DeleteFunc(sources, func(s source) bool { return s.draw == nil }), nil
}

// variedFall topples a normal person or alters a real fall, and shows it from any angle through a poor estimator.
// Falls are what must not be forgotten, so more are rehearsed than the sampler would draw. The clip may be empty.
func (s *sampler) variedFall(d dice) (c clip) {
	if falls := s.pools[Fall]; falls != nil && d.chance(0.5) {
		d.realFall(falls.draw(d), &c)
	} else {
		d.madeUpFall(s.pools[Normal].draw(d), &c)
	}
	if len(c) > 0 {
		d.viewpoint().apply(c)
		d.degrade(c, s.donors.draw(d))
	}
	return c
}

// falseAlarm says nothing of lying, running and riding, which can be true and harmless.
func (d dice) falseAlarm(t *track, c *clip) {
	d.excerpt(t, d.pace(), d.rows(2, 8), c)
	for i := range *c {
		(*c)[i].truths = truths{acts.Fall: no, acts.Fight: no, acts.Anomaly: no}
	}
}

func (d dice) incident(t *track, c *clip) {
	if t.video.Label == Fall {
		d.realFall(t, c)
	} else {
		d.asItIs(t, c)
	}
}

// taughtAct leaves the built-in acts open, as a site's class may be a kind of fall or fight.
func (d dice) taughtAct(t *track, c *clip) {
	d.excerpt(t, d.pace(), d.rows(1, 6), c)
	for i := range *c {
		(*c)[i].truths = truths{}
	}
	c.markDuring(acts.Anomaly, span{onset: 0, end: len(*c)})
}

// drawnClips is clips with their sources and their skeletons.
type drawnClips struct {
	sources   []*source
	clips     []clip
	skeletons [][]pose.Skeleton
}

func (d dice) drawClips(sources []source, count int) (drawn drawnClips) {
	for len(drawn.clips) < count {
		s := &sources[d.IntN(len(sources))]
		if d.Float64() > s.share {
			continue
		}
		c := s.draw(d)
		if len(c) == 0 {
			continue
		}
		skeletons := make([]pose.Skeleton, len(c))
		for i := range c {
			skeletons[i] = c[i].skeleton
		}
		drawn.sources = append(drawn.sources, s)
		drawn.clips = append(drawn.clips, c)
		drawn.skeletons = append(drawn.skeletons, skeletons)
	}
	return drawn
}

func (t Tuner) tunePerson(ctx context.Context, d dice, old, n *acts.Network, sources []source) error {
	teacher := old.NewReader()
	learner := nn.NewLearner(n.PersonObjective(batchRows))
	learner.Start(tuningRate, 0)
	batch := make([][]float32, tuningSequences)
	for i := range batch {
		batch[i] = acts.NewSequence(batchRows)
	}
	// unshown[i] is the rest of sequence i's clip, and waiting holds whole clips.
	unshown := make([][]acts.Lesson, tuningSequences)
	var waiting [][]acts.Lesson
	for step := range t.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range batch {
			for row := range batchRows {
				if len(waiting) == 0 {
					waiting = t.lessons(teacher, d.drawClips(sources, 2*tuningSequences))
				}
				if len(unshown[i]) == 0 {
					unshown[i] = waiting[0]
					waiting = waiting[1:]
				}
				unshown[i][0].Put(batch[i], row)
				unshown[i] = unshown[i][1:]
			}
		}
		rate := tuningRate * oneCycle(step, t.Steps)
		if _, err := learner.StepAdamW(batch, rate, 0); err != nil {
			return err
		}
		for i, anchor := range old.Person {
			n.Person[i] += float32(rate*anchorStrength) * (anchor - n.Person[i])
		}
	}
	return nil
}

// lessons gives each row the old network's probabilities as its targets, except where a mark says otherwise.
func (t Tuner) lessons(teacher *acts.Reader, drawn drawnClips) [][]acts.Lesson {
	lessons := make([][]acts.Lesson, len(drawn.clips))
	for i, c := range drawn.clips {
		lessons[i] = make([]acts.Lesson, len(c))
	}
	teacher.Read(drawn.skeletons, func(i, row int, a *acts.Activations) {
		lesson := &lessons[i][row]
		*lesson = acts.Lesson{First: row == 0, Features: [acts.FeatureSize]float32(a.Features), Weights: importance}
		for logit, value := range a.Logits {
			lesson.Targets[logit] = nn.Sigmoid(value)
		}
		if drawn.sources[i].marked {
			overrule(lesson, &drawn.clips[i][row].truths, a.Seen)
		} else if slices.ContainsFunc(t.Harmless, func(act acts.Act) bool { return a.Logits[act] > 0 }) {
			lesson.Weights[acts.Anomaly] = 0
		}
	})
	return lessons
}

func overrule(lesson *acts.Lesson, known *truths, seen bool) {
	for logit, truth := range known {
		switch {
		case truth == no && logit == int(acts.Fall):
			lesson.Targets[logit] = min(lesson.Targets[logit], harmlessFall)
		case truth == no:
			lesson.Targets[logit] = 0
		case truth == yes && seen && !lesson.First:
			lesson.Targets[logit] = 1
		}
	}
}
