package monitor

import (
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

// changeTo plays until the stream has changed over to a scorer, and the camera has what is stored for it.
func (p *player) changeTo(t *testing.T, scorer *pipeline.Scorer) {
	for p.stream.Scorer() != scorer {
		p.stream.ChangeScorer(scorer)
		p.play(1, 0.1)
	}
	p.loaded(t)
}

func TestEachModelKeepsWhatItLearned(t *testing.T) {
	t.Parallel()
	r, shipped := start(t, Options{}), model.Default()
	a, b := defaultScorer(), must(pipeline.New(must(model.New(shipped.Shape, shipped.Resolution, shipped.FPS, 1))))
	p := r.attachTo(a, "door").loaded(t)
	p.play(1000, 0.1)
	observed, watched := p.observed(), p.watched()

	p.changeTo(t, b)
	if observed == 0 || watched == 0 || p.watched() >= watched {
		t.Fatalf("model A observed %v and watched %v; B starts with %v watched", observed, watched, p.watched())
	}
	p.play(100, 0.1)
	p.changeTo(t, a)
	p.play(1, 0.1)
	p.leave(t)

	if p = r.attachTo(a, "door").loaded(t); p.observed() < observed || p.watched() < watched {
		t.Errorf("after A, B, A: observed %v and watched %v, want %v and %v", p.observed(), p.watched(), observed, watched)
	}
}

func TestAPlainStreamLeavesTheCalibratedHistoryAlone(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	p := r.attach("door").loaded(t)
	p.play(500, 0.1)
	watched := p.watched()
	p.leave(t)

	plain := r.attachAs(defaultScorer(), pipeline.Config{Camera: "door", Plain: true}).loaded(t)
	if plain.watched() != 0 {
		t.Errorf("plain scores start with %v of calibrated ones' history", plain.watched())
	}
	plain.play(1, 0.1)
	plain.leave(t)

	if got := r.attach("door").loaded(t).watched(); watched == 0 || got != watched {
		t.Errorf("after a plain frame the history covers %v, want %v", got, watched)
	}
}
