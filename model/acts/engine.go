package acts

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/pose"
)

// Result is what the network makes of one person in one frame.
type Result struct {
	Probabilities Probabilities
	// Evidence speaks against the movement being normal, on any camera: softplus(2 + the log odds of an anomaly).
	// A walker has about 0, and even odds give 2.1. It is not averaged over time.
	Evidence float32
	// Logits are the acts' averaged logits, before calibration.
	Logits [Count]float32
}

// logitLimit bounds the logits that are averaged, so that no single row decides. An average starts at its negative.
const logitLimit = 8

// memories is how long, in seconds, each act's logit is averaged over.
var memories = [Count]float64{Fall: 0.1, Lying: 0.3, Fight: 0.5, Run: 0.2, Ride: 0.2}

var rowRetentions = retentions(1)

// retentions is the share of each average that is left after so many rows. The last is for taught acts.
func retentions(rows int) (kept [Count + 1]float32) {
	for act, memory := range memories {
		kept[act] = float32(math.Exp(-float64(rows) / (memory * FPS)))
	}
	kept[Count] = float32(math.Exp(-float64(rows) / (taughtMemory * FPS)))
	return kept
}

// Track is what the network remembers of one person. The zero value is a new person.
// It must be neither reset nor copied between an Add and the next Run.
type Track struct {
	measurer Measurer
	state    [StateSize]float32
	latest   outputs
	// rows counts the rows added, and averagedRows those that the averages cover.
	rows, averagedRows int
	// averages are of the logits plus logitLimit, so that zero is their start.
	averages [Count + MaxTaught]float32
	// waiting counts the rows that wait for Run, and newest is the index of the last one's reading.
	waiting, newest int
}

// Prefetch brings the track into the processor's cache.
func (t *Track) Prefetch() { prefetch.Value(t) }

// outputs are the network's for one row.
type outputs struct {
	summary [summarySize]float32
	logits  [Logits]float32
	taught  [MaxTaught]float32
}

// reading is a row's outputs, with the figure that they were about.
type reading struct {
	outputs
	figure   figure
	velocity pose.Vector
	rows     int
}

// step is a row that waits. Its record is the features and then the state.
type step struct {
	track   *Track
	reading int
	record  [FeatureSize + StateSize]float32
}

// sighting is a person in a frame that waits.
type sighting struct {
	track   *Track
	reading int
	result  *Result
	// fight is the highest logit of the pairs that the person is in.
	fight float32
}

// Engine runs a network for one goroutine. Add the rows and frames of any number of cameras, then Run them all at
// once. Once warm, it does not allocate.
type Engine struct {
	// ObservePair, if set, is shown the features of each pair that is judged. It must not keep them.
	ObservePair func(features []float32)

	calibration   [Count]Platt
	person, pairs *nn.Runner
	// taught is the number of taught acts.
	taught int

	// rounds[i] holds the rows that have i earlier ones of their track waiting. Each round is one batch.
	rounds    [][]step
	readings  []reading
	sightings []sighting
	// frameEnds has the index after each frame's last sighting.
	frameEnds []int
	records   [][]float32
	pairing   pairing
}

// NewEngine returns an engine on the current kernels.
func (n *Network) NewEngine() *Engine {
	g := nn.NewGraph()
	pair := g.Input(PairFeatureSize)
	fight := newPairLayers(&layout{graph: g, values: n.Pair}).judge(g, pair)
	return &Engine{
		calibration: n.Calibration,
		taught:      len(n.Taught),
		person:      n.newPersonRunner(),
		pairs:       g.NewRunner(nn.Program{Fields: map[*nn.Node]int{pair: 0}, Outputs: []*nn.Node{fight}}),
	}
}

// Where the logits are in a row's outputs, after the state and the summary.
const (
	logitsAt = StateSize + summarySize
	taughtAt = logitsAt + Logits
)

// newPersonRunner returns a runner of records that hold a row's features and the state before it.
func (n *Network) newPersonRunner() *nn.Runner {
	g := nn.NewGraph()
	features, state := g.Input(FeatureSize), g.Input(StateSize)
	next, summary, logits := newPersonLayers(&layout{graph: g, values: n.Person}).step(g, features, state)
	outputs := []*nn.Node{next, summary, logits}
	if len(n.Taught) > 0 {
		outputs = append(outputs, newHeadLayers(&layout{graph: g, values: n.Head}).apply(g, features, next))
	}
	return g.NewRunner(nn.Program{Fields: map[*nn.Node]int{features: 0, state: FeatureSize}, Outputs: outputs})
}

// Add queues a person's next row, at FPS. The skeleton may be in any camera's pixels, and is not kept.
func (e *Engine) Add(t *Track, row *pose.Skeleton) {
	if t.waiting == len(e.rounds) {
		e.rounds = append(e.rounds, nil)
	}
	s := extend(&e.rounds[t.waiting])
	s.track = t
	s.reading = len(e.readings)
	t.measurer.Measure(row, (*[FeatureSize]float32)(s.record[:]))
	t.waiting++
	t.rows++
	e.addReading(t)
}

// addReading describes a person as of their last row. It leaves the outputs to the caller.
func (e *Engine) addReading(t *Track) *reading {
	t.newest = len(e.readings)
	r := extend(&e.readings)
	r.figure = t.measurer.last
	r.velocity = t.measurer.brief
	r.rows = t.rows
	return r
}

// extend lengthens a list by one element, which holds what it last held. That saves clearing and copying it.
func extend[T any](list *[]T) *T {
	*list = slices.Grow(*list, 1)[:len(*list)+1]
	return &(*list)[len(*list)-1]
}

// AddFrame queues the people that one camera sees at one moment, as of the rows added so far.
// Run writes results[i] for tracks[i], and passes over a nil track. The slice of tracks is not kept.
func (e *Engine) AddFrame(tracks []*Track, results []Result) {
	for i, t := range tracks {
		if t == nil {
			continue
		}
		if t.waiting == 0 {
			e.addReading(t).outputs = t.latest
		}
		e.sightings = append(e.sightings, sighting{track: t, reading: t.newest, result: &results[i], fight: -logitLimit})
	}
	e.frameEnds = append(e.frameEnds, len(e.sightings))
}

// Run computes all that was added.
func (e *Engine) Run() {
	for i, round := range e.rounds {
		if len(round) == 0 {
			break
		}
		for tile := range slices.Chunk(round, e.person.TileSize()) {
			e.runSteps(tile)
		}
		e.rounds[i] = round[:0]
	}
	e.judgePairs()
	for i := range e.sightings {
		e.answer(&e.sightings[i])
	}
	clear(e.sightings) // An idle engine keeps no track alive.
	e.sightings = e.sightings[:0]
	e.readings = e.readings[:0]
	e.frameEnds = e.frameEnds[:0]
}

func (e *Engine) runSteps(steps []step) {
	e.records = e.records[:0]
	for i := range steps {
		s := &steps[i]
		copy(s.record[FeatureSize:], s.track.state[:])
		e.records = append(e.records, s.record[:])
	}
	values, stride := e.person.Run(e.records)
	for i := range steps {
		t, r, row := steps[i].track, &e.readings[steps[i].reading], values[i*stride:]
		copy(t.state[:], row)
		copy(r.summary[:], row[StateSize:])
		copy(r.logits[:], row[logitsAt:])
		if e.taught > 0 {
			copy(r.taught[:], row[taughtAt:])
		}
		t.waiting--
		if t.waiting == 0 {
			t.latest = r.outputs
		}
		steps[i].track = nil
	}
}

// answer moves a person's averages on to this frame, and calibrates them.
func (e *Engine) answer(s *sighting) {
	t, r := s.track, &e.readings[s.reading]
	*s.result = Result{}
	if r.figure.size > 0 {
		s.result.Evidence = nn.Softplus(2 + r.logits[Anomaly])
	}
	kept := rowRetentions
	if rows := r.rows - t.averagedRows; rows != 1 {
		kept = retentions(rows)
	}
	t.averagedRows = r.rows
	logits := [Count]float32(r.logits[:Count])
	logits[Fight] = s.fight
	for act, logit := range logits {
		averaged := t.average(Act(act), logit, kept[act])
		s.result.Logits[act] = averaged
		s.result.Probabilities[act] = nn.Sigmoid(e.calibration[act].Slope*averaged + e.calibration[act].Offset)
	}
	for i, logit := range r.taught[:e.taught] {
		s.result.Probabilities[TaughtAct(i)] = nn.Sigmoid(t.average(TaughtAct(i), logit, kept[Count]))
	}
}

// average adds a logit to an act's exponential moving average, and returns that.
func (t *Track) average(act Act, logit, kept float32) float32 {
	target := clip(logit, logitLimit) + logitLimit
	t.averages[act] = flushToZero(target + kept*(t.averages[act]-target))
	return t.averages[act] - logitLimit
}
