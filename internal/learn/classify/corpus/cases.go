package corpus

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// Case is one thing that a classifier is measured on: a trajectory under its label, or a video under its folder's.
type Case struct {
	Label  string
	People []*Trajectory
}

// Cases returns a case for each trajectory, or for each video. A video's trajectories must follow each other.
func Cases(trajectories []*Trajectory, byVideo bool) (cases []Case) {
	for i, t := range trajectories {
		switch {
		case !byVideo:
			cases = append(cases, Case{t.Label, []*Trajectory{t}})
		case i > 0 && trajectories[i-1].Video == t.Video:
			last := &cases[len(cases)-1]
			last.People = append(last.People, t)
		default:
			cases = append(cases, Case{t.Folder, []*Trajectory{t}})
		}
	}
	return cases
}

// Fold is the one that holds the case out.
func (c Case) Fold() int { return c.People[0].Fold }

// Logits returns one fold's logits for each window of the person who looks least Normal. It reads no label.
func (c Case) Logits(classifier *classify.Classifier, fold int) (chosen [][]float64) {
	if len(c.People) == 1 {
		return classifier.Logits(c.People[0].Runs, fold)
	}
	normal := slices.Index(classifier.Names, classify.Normal)
	var lowest float64
	for _, person := range c.People {
		logits := classifier.Logits(person.Runs, fold)
		probability := classify.Probabilities(classify.Mean(logits), 1)[normal]
		if chosen == nil || probability < lowest {
			chosen, lowest = logits, probability
		}
	}
	return chosen
}
