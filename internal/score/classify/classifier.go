package classify

import (
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// AllFolds asks for the mean of the folds' networks, which is what is served.
const AllFolds = -1

// Classifier runs a Section. It is safe for concurrent use.
type Classifier struct {
	Section
	model   *model.Model
	workers sync.Pool
}

type worker struct {
	reader   *Reader
	machines []*nn.Machine // by fold
}

// New returns the classifier of a section that fits the model.
func New(m *model.Model, s Section) *Classifier {
	c := &Classifier{Section: s, model: m}
	networks := make([]*Network, len(s.Folds))
	for fold, weights := range s.Folds {
		networks[fold] = s.Recipe.Network(m, len(s.Names), weights)
	}
	c.workers.New = func() any {
		w := &worker{reader: NewReader(m, &c.Section)}
		for _, n := range networks {
			program := nn.Program{Fields: n.Fields, Outputs: []*nn.Node{n.Logits}}
			w.machines = append(w.machines, n.Graph.Compile(program, kernel.Current().Width))
		}
		return w
	}
	return c
}

// Classes names the classes. A nil classifier has none.
func (c *Classifier) Classes() []string {
	if c == nil {
		return nil
	}
	return c.Names
}

// Logits returns one fold's logits for each window of one person's runs, which are in the model's resolution and rate.
func (c *Classifier) Logits(runs [][]pose.Skeleton, fold int) (logits [][]float64) {
	w := c.workers.Get().(*worker)
	defer c.workers.Put(w)
	machines := w.machines
	if fold != AllFolds {
		machines = machines[fold : fold+1]
	}
	for tile := range slices.Chunk(c.Recipe.Windows(c.model, c.Recipe.Join(runs)...), model.TileSize()) {
		for records := range slices.Chunk(w.reader.Read(tile), machines[0].Lanes()) {
			sums := slices.Collect(slices.Chunk(make([]float64, len(records)*len(c.Names)), len(c.Names)))
			for _, m := range machines {
				m.Run(records)
				for lane, sum := range sums {
					for class := range sum {
						sum[class] += float64(m.Output(class)[lane]) / float64(len(machines))
					}
				}
			}
			logits = append(logits, sums...)
		}
	}
	return logits
}
