package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/internal/learn/classify/augment"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// partValues is the most record values that a set holds at once, 256 MB of them.
const partValues = 64 << 20

// example is a window and its class.
type example struct {
	*augment.Window
	class int
}

// exampleSet is shuffled examples, which become records a part at a time.
type exampleSet struct {
	examples      []example
	reader        *classify.Reader
	size, classes int // a record is size values, the classes one-hot, and its class's weight
	// weights are those of the classes in the loss.
	weights []float32
	// logPriors are the logarithms of each class's share of the loss.
	// Training starts from them, as a bias is too slow to get there when one class is most of the data.
	logPriors []float32
	parts     int

	loaded  int
	values  []float32
	records [][]float32
}

// examplesOf returns what a fold learns from, augmented, and what it holds out, as it is.
func examplesOf(
	ctx context.Context, m *model.Model, s *classify.Section, trajectories []*corpus.Trajectory, fold int,
	random *rand.Rand,
) (training, validation *exampleSet, err error) {
	// Each class's runs.
	learned := make([][][]pose.Skeleton, len(s.Names))
	heldOut := make([][][]pose.Skeleton, len(s.Names))
	for _, t := range trajectories {
		class := slices.Index(s.Names, t.Label)
		if class < 0 {
			continue
		}
		runs := s.Recipe.Join(t.Runs)
		if t.Fold == fold {
			heldOut[class] = append(heldOut[class], runs...)
			continue
		}
		for _, run := range runs {
			learned[class] = append(learned[class], run)
			if slices.Contains(s.Augment, Mirror) {
				learned[class] = append(learned[class], augment.Mirror(run, m.Resolution.Width))
			}
		}
	}
	windows, err := oversample(ctx, m, s, learned, random)
	if err != nil {
		return nil, nil, err
	}
	training = newSet(m, s, windows, random)
	for class, runs := range heldOut {
		windows[class] = windowsOf(m, s.Recipe, runs...)
	}
	return training, newSet(m, s, windows, random), nil
}

// oversample cuts each class's runs into windows. Shift and SMOTE fill each class up to the size of the largest.
func oversample(
	ctx context.Context, m *model.Model, s *classify.Section, byClass [][][]pose.Skeleton, random *rand.Rand,
) (windows [][]augment.Window, err error) {
	largest := 0
	for class, runs := range byClass {
		windows = append(windows, windowsOf(m, s.Recipe, runs...))
		largest = max(largest, len(windows[class]))
	}
	for class, runs := range byClass {
		if slices.Contains(s.Augment, Shift) {
			order := random.Perm(len(runs))
			for i := 0; len(runs) > 0 && len(windows[class]) < largest; i++ {
				shifted := augment.Shift(runs[order[i%len(runs)]], random)
				windows[class] = append(windows[class], windowsOf(m, s.Recipe, shifted)...)
			}
		}
		if slices.Contains(s.Augment, SMOTE) {
			if windows[class], err = augment.SMOTE(ctx, windows[class], largest, random); err != nil {
				return nil, err
			}
		}
	}
	return windows, nil
}

func windowsOf(m *model.Model, recipe classify.Recipe, runs ...[]pose.Skeleton) (windows []augment.Window) {
	for _, skeletons := range recipe.Windows(m, runs...) {
		windows = append(windows, augment.Window{Real: skeletons})
	}
	return windows
}

func newSet(m *model.Model, section *classify.Section, byClass [][]augment.Window, random *rand.Rand) *exampleSet {
	s := &exampleSet{
		reader: classify.NewReader(m, section), size: section.Recipe.RecordSize(m), classes: len(byClass), loaded: -1,
	}
	total := 0
	for _, windows := range byClass {
		total += len(windows)
	}
	for class, windows := range byClass {
		weight := 1.0
		if section.Recipe.Linear() {
			// How many videos somebody collected of a class says little of how common it is, so all count alike.
			weight = float64(total) / float64(len(byClass)*max(len(windows), 1))
		}
		s.weights = append(s.weights, float32(weight))
		s.logPriors = append(s.logPriors, float32(math.Log(weight*float64(len(windows))+1)))
		for i := range windows {
			s.examples = append(s.examples, example{&windows[i], class})
		}
	}
	// Logits count only against each other, and the penalty on weights wants them small.
	commonest := slices.Max(s.logPriors)
	for class := range s.logPriors {
		s.logPriors[class] -= commonest
	}
	s.parts = 1 + len(s.examples)*s.recordSize()/partValues
	random.Shuffle(len(s.examples), func(i, j int) { s.examples[i], s.examples[j] = s.examples[j], s.examples[i] })
	return s
}

func (s *exampleSet) recordSize() int { return s.size + s.classes + 1 }

// part returns a part's records, which are valid until another is asked for.
func (s *exampleSet) part(i int) [][]float32 {
	if i == s.loaded {
		return s.records
	}
	examples := s.examples[i*len(s.examples)/s.parts : (i+1)*len(s.examples)/s.parts]
	s.values = slices.Grow(s.values[:0], len(examples)*s.recordSize())
	var windows [][]pose.Skeleton
	for tile := range slices.Chunk(examples, model.TileSize()) {
		windows = windows[:0]
		for _, e := range tile {
			windows = append(windows, e.Skeletons())
		}
		for j, record := range s.reader.Read(windows) {
			s.values = append(append(s.values, record...), make([]float32, s.classes)...)
			s.values[len(s.values)-s.classes+tile[j].class] = 1
			s.values = append(s.values, s.weights[tile[j].class])
		}
	}
	s.loaded = i
	s.records = slices.AppendSeq(s.records[:0], slices.Chunk(s.values, s.recordSize()))
	return s.records
}
