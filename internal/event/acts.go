package event

import (
	"fmt"

	"github.com/skelwatch/skelwatch/model/acts"
)

// The act network's probabilities are calibrated, so the same thresholds serve every camera.
const (
	unlikely = 0.25
	likely   = 0.5
	certain  = 0.8
)

// threshold is the probability from which an act raises an event.
func (s Sensitivity) threshold() float32 { return choose[float32](s, certain, likely, unlikely) }

func fallSpec() kindSpec {
	spec := actSpec(Fall, acts.Fall)
	spec.reach = 1
	spec.summarize = func(e *openEvent) string { return "Somebody fell" + e.where() }
	return spec
}

func fightSpec() kindSpec {
	spec := actSpec(Fight, acts.Fight)
	spec.reach = 2
	spec.summarize = func(e *openEvent) string {
		if len(e.members) > 2 {
			return fmt.Sprintf("A fight among about %d people%s", len(e.members), e.where())
		}
		return "A fight" + e.where()
	}
	return spec
}

// actSpec describes a kind that is raised while somebody is likely to be doing an act.
func actSpec(kind Kind, act acts.Act) kindSpec {
	return kindSpec{
		kind: kind, pause: Pause, longest: longestEvent, emergency: true, explained: true, acts: []acts.Act{act},
		observe: func(d *Detector, kind *kindState) {
			threshold := kind.Sensitivity.threshold()
			for _, p := range d.people.inView {
				if p.counts && p.acts[act] >= threshold {
					d.report(kind, p, p.acts[act], "")
				}
			}
		},
	}
}
