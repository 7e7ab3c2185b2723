package model

import "github.com/skelwatch/skelwatch/internal/compute/nn"

// Detail is what an Engine computes besides the step errors of the scored part. Details combine with |.
type Detail uint

// The details. Each of the first four adds a few percent to the work.
const (
	PartErrors  Detail = 1 << iota // the step errors of every part
	States                         // the encoder's last states
	Predictions                    // the scored part's predicted rows
	Outputs                        // every part's reconstructed and predicted rows
	// NewestOnly keeps just the error of the last predicted row, or of the last reconstructed one
	// in a network that does not predict. Unless other details need the rest, that saves nearly half the work.
	NewestOnly
	// LastReconstructed and LastPredicted give every part of that one row, instead of the errors and all else.
	LastReconstructed
	LastPredicted
	// Unembedded has Run take rows that Embed has not seen. That is faster for many windows that share no rows.
	Unembedded
	// Overlaid has Embed write a row's embedding over its features, which halves its size: see Shape.OverlaidRowSize.
	// Only the rows of a window's future, which are not embedded, then have errors that mean anything.
	Overlaid
)

// Results are what an Engine computed, by the window's index. Steps run oldest first, and rows are
// scaled features, end to end. What the network lacks, or the engine was not asked for, is empty.
type Results struct {
	shape  Shape
	values []float32
	stride int

	reconstructionErrors, predictionErrors [parts]span
	reconstructed, predicted               [parts]span
	state                                  span
}

// span is a place within one window's values.
type span struct{ start, end int }

func (r *Results) at(window int, s span) []float32 {
	return r.values[window*r.stride:][s.start:s.end:s.end]
}

// Errors returns the scored part's step errors. A future row that the window does not hold has error 0.
func (r *Results) Errors(window int) (reconstruction, prediction []float32) {
	return r.PartErrors(window, r.shape.Scored())
}

// PartErrors is Errors for any part.
func (r *Results) PartErrors(window int, p Part) (reconstruction, prediction []float32) {
	return r.at(window, r.reconstructionErrors[p]), r.at(window, r.predictionErrors[p])
}

// Reconstructed returns a part of the window's rows as the network recalls them.
func (r *Results) Reconstructed(window int, p Part) []float32 {
	return r.at(window, r.reconstructed[p])
}

// Predicted returns a part of the rows that the network expects after the window.
func (r *Results) Predicted(window int, p Part) []float32 { return r.at(window, r.predicted[p]) }

// State returns the encoder's last states, global before local.
func (r *Results) State(window int) []float32 { return r.at(window, r.state) }

// choose returns the nodes that the details need, and notes where each will be.
func (r *Results) choose(u *unrolled, details Detail) []*nn.Node {
	var list outputList
	if details&(LastReconstructed|LastPredicted) != 0 {
		r.chooseLastRows(&list, u, details)
		return list.nodes
	}
	window, first := r.shape.Window, 0
	if details&NewestOnly != 0 {
		first = len(u.errors) - 1
	}
	for p := range parts {
		scored := p == r.shape.Scored()
		if scored || details&PartErrors != 0 {
			r.reconstructionErrors[p] = list.addSteps(u.errors[min(first, window):window], p)
			r.predictionErrors[p] = list.addSteps(u.errors[max(first, window):], p)
		}
		if details&Outputs != 0 {
			r.reconstructed[p] = list.addSteps(u.outputs[:window], p)
		}
		if details&Outputs != 0 || scored && details&Predictions != 0 {
			r.predicted[p] = list.addSteps(u.outputs[window:], p)
		}
	}
	if details&States != 0 {
		r.state = list.add(u.encoded[:])
	}
	return list.nodes
}

func (r *Results) chooseLastRows(list *outputList, u *unrolled, details Detail) {
	window := r.shape.Window
	for p := range parts {
		if details&LastReconstructed != 0 {
			r.reconstructed[p] = list.addSteps(u.outputs[window-1:window], p)
		}
		if details&LastPredicted != 0 {
			r.predicted[p] = list.addSteps(u.outputs[max(len(u.outputs)-1, window):], p)
		}
	}
}

// outputList is a program's outputs, which hold size values for each window.
type outputList struct {
	nodes []*nn.Node
	size  int
}

// add passes over nil nodes, and returns the place of the others.
func (l *outputList) add(nodes []*nn.Node) span {
	start := l.size
	for _, n := range present(nodes) {
		l.nodes = append(l.nodes, n)
		l.size += nn.Rows(n)
	}
	return span{start, l.size}
}

func (l *outputList) addSteps(steps []step, p Part) span {
	nodes := make([]*nn.Node, len(steps))
	for t := range steps {
		nodes[t] = steps[t][p]
	}
	return l.add(nodes)
}
