package event

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/model/acts"
)

// taughtPrefix lets a kind be checked without the model, and keeps a site's names apart from the built-in ones.
const taughtPrefix = "taught:"

// TaughtKind is the kind of the events of an act that a site has taught the model.
func TaughtKind(name string) Kind { return Kind(taughtPrefix + name) }

// IsTaught reports whether the kind is a TaughtKind.
func (k Kind) IsTaught() bool { return strings.HasPrefix(string(k), taughtPrefix) }

func taughtSpec(name string) kindSpec {
	return kindSpec{
		kind: TaughtKind(name), pause: Pause, longest: longestEvent, reach: 1, explained: true,
		observe: func(d *Detector, kind *kindState) {
			act := acts.TaughtAct(slices.Index(d.taught, name))
			threshold := kind.Sensitivity.threshold()
			for _, p := range d.people.inView {
				if !p.counts || p.acts[act] < threshold {
					continue
				}
				if e := d.report(kind, p, p.acts[act], ""); e != nil {
					e.Act = name
					e.ActProbability = e.Strength
					d.supersedeUnusual(p)
				}
			}
		},
		summarize: func(e *openEvent) string {
			return fmt.Sprintf("%s did what was taught as %q%s", e.who(), name, e.where())
		},
	}
}

// followTaught gives the detector a kind for each of the model's taught acts, which can change at a reload.
func (d *Detector) followTaught(names []string) {
	if slices.Equal(names, d.taught) {
		return
	}
	gone := func(kind *kindState) bool {
		name, taught := strings.CutPrefix(string(kind.kind), taughtPrefix)
		return taught && !slices.Contains(names, name)
	}
	d.endWhere(Disarmed, func(e *openEvent) bool { return gone(e.kind) })
	d.kinds = slices.DeleteFunc(d.kinds, gone)
	for _, name := range names {
		if !slices.Contains(d.taught, name) {
			unusual := slices.IndexFunc(d.kinds, func(kind *kindState) bool { return kind.kind == Unusual })
			state := &kindState{kindSpec: taughtSpec(name), KindRule: d.rules.Kinds[TaughtKind(name)]}
			d.kinds = slices.Insert(d.kinds, unusual, state)
		}
	}
	d.taught = slices.Clone(names)
}
