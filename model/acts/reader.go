package acts

import (
	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/pose"
)

// Activations are the network's values in one row of one person, neither averaged nor calibrated.
type Activations struct {
	// Seen says whether the skeleton showed enough to have features.
	Seen     bool
	Features []float32
	State    []float32
	Logits   []float32
	// Taught has MaxTaught logits, or none if the network has no taught acts.
	Taught []float32
}

// Reader runs the network for one person over whole sequences, for those who learn from it.
// It serves one goroutine at a time.
type Reader struct {
	runner *nn.Runner
	taught bool
}

// NewReader returns a reader on the current kernels.
func (n *Network) NewReader() *Reader {
	return &Reader{runner: n.newPersonRunner(), taught: len(n.Taught) > 0}
}

// readerLane is a sequence that is being read.
type readerLane struct {
	sequence, row int
	seen          bool
	measurer      Measurer
	record        [FeatureSize + StateSize]float32
}

// Read calls visit with each row of each sequence of skeletons at FPS. The rows of one sequence come in order,
// among those of others. visit must not keep the activations.
func (r *Reader) Read(sequences [][]pose.Skeleton, visit func(sequence, row int, a *Activations)) {
	var lanes []*readerLane
	var records [][]float32
	var a Activations
	for next := 0; next < len(sequences) || len(lanes) > 0; {
		for ; next < len(sequences) && len(lanes) < r.runner.TileSize(); next++ {
			if len(sequences[next]) > 0 {
				lanes = append(lanes, &readerLane{sequence: next})
			}
		}
		records = records[:0]
		for _, l := range lanes {
			l.seen = l.measurer.Measure(&sequences[l.sequence][l.row], (*[FeatureSize]float32)(l.record[:]))
			records = append(records, l.record[:])
		}
		values, stride := r.runner.Run(records)
		unfinished := lanes[:0]
		for i, l := range lanes {
			outputs := values[i*stride:]
			copy(l.record[FeatureSize:], outputs)
			a = Activations{
				Seen: l.seen, Features: l.record[:FeatureSize], State: outputs[:StateSize],
				Logits: outputs[logitsAt:taughtAt],
			}
			if r.taught {
				a.Taught = outputs[taughtAt:][:MaxTaught]
			}
			visit(l.sequence, l.row, &a)
			l.row++
			if l.row < len(sequences[l.sequence]) {
				unfinished = append(unfinished, l)
			}
		}
		lanes = unfinished
	}
}
