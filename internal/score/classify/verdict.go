package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// Unknown is the label of a doubtful case. No class may have this name.
	Unknown = "unknown"
	// Normal is the class in which nothing happens: that of a folder with this name, in any letter case.
	Normal = "Normal"
)

const topClasses = 5

// Verdict is what kind of act some skeletons look like.
type Verdict struct {
	// Label is the likeliest class, or Unknown.
	Label string `json:"label"`
	// Top is the likeliest classes, the likeliest first. It is empty when there was too little to go on.
	Top []Guess `json:"top"`
}

// Guess is a class and its calibrated probability.
type Guess struct {
	Name        string  `json:"name"`
	Probability float64 `json:"probability"`
}

// Probabilities is the softmax of logits at a temperature.
func Probabilities(logits []float64, temperature float64) []float64 {
	p := floats.ScaleTo(make([]float64, len(logits)), 1/temperature, logits)
	total := floats.LogSumExp(p)
	for i := range p {
		p[i] = math.Exp(p[i] - total)
	}
	return p
}

// Verdict ranks the classes by their logits, which are nil when nothing was seen.
func (s *Section) Verdict(logits []float64) Verdict {
	v := Verdict{Label: Unknown, Top: []Guess{}}
	if logits == nil {
		return v
	}
	probabilities := Probabilities(logits, s.Temperature)
	if floats.HasNaN(probabilities) {
		return v
	}
	for class, p := range probabilities {
		v.Top = append(v.Top, Guess{s.Names[class], p})
	}
	slices.SortStableFunc(v.Top, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	v.Top = v.Top[:min(len(v.Top), topClasses)]
	if v.Top[0].Probability >= s.UnknownBelow {
		v.Label = v.Top[0].Name
	}
	return v
}

func (v Verdict) String() string {
	switch {
	case len(v.Top) == 0:
		return v.Label
	case v.Label == Unknown:
		return fmt.Sprintf("%s (perhaps %v)", v.Label, v.Top[0])
	default:
		return v.Top[0].String()
	}
}

func (g Guess) String() string { return fmt.Sprintf("%s %.0f%%", g.Name, 100*g.Probability) }
