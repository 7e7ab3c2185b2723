package fit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// walker keeps its fold as the height of its joints, which no augmentation changes.
func walker(label string, fold, frames int) *corpus.Trajectory {
	run := make([]pose.Skeleton, frames)
	for i := range run {
		for joint := range run[i] {
			run[i][joint] = pose.Joint{X: float32(10 + i + joint), Y: float32(100 + fold), Confidence: 1}
		}
	}
	return &corpus.Trajectory{Runs: [][]pose.Skeleton{run}, Label: label, Fold: fold}
}

func TestOnlyTrainingFoldsAreAugmented(t *testing.T) {
	m := model.Default()
	frames := func(windows int) int { return m.Window - 1 + windows }
	trajectories := []*corpus.Trajectory{
		walker("a", 0, frames(9)), walker("b", 0, frames(2)), walker("a", 1, frames(20)), walker("b", 1, frames(5)),
	}
	for name, want := range map[string][2]int{None: {20, 5}, Mirror: {40, 10}, Shift: {20, 20}, SMOTE: {20, 20}} {
		section := &classify.Section{Recipe: classify.Encoded, Names: []string{"a", "b"}, Augment: []string{name}}
		training, validation, err := examplesOf(t.Context(), m, section, trajectories, 0, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		for fold, c := range []struct {
			set  *exampleSet
			want [2]int
		}{{validation, [2]int{9, 2}}, {training, want}} {
			var got [2]int
			for _, e := range c.set.examples {
				if got[e.class]++; e.Skeletons()[0][0].Y != float32(100+fold) {
					t.Fatalf("%s: a window has crossed into fold %d", name, fold)
				}
			}
			if got != c.want {
				t.Errorf("%s: fold %d gave %v windows, want %v", name, fold, got, c.want)
			}
		}
	}
}

func TestPartsHoldEveryExampleOnce(t *testing.T) {
	m := model.Default()
	section := &classify.Section{Recipe: classify.Encoded, Names: []string{"a", "b"}}
	s, _, err := examplesOf(t.Context(), m, section, []*corpus.Trajectory{walker("a", 1, 80), walker("b", 1, 30)}, 0,
		rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	s.parts = 7
	reader := classify.NewReader(m, section)
	next := 0
	for part := range s.parts {
		for _, record := range s.part(part) {
			e := s.examples[next]
			next++
			if record[0] != reader.Read([][]pose.Skeleton{e.Real})[0][0] || record[s.size+e.class] != 1 ||
				record[s.size+1-e.class] != 0 {
				t.Fatalf("record %d is not its example's", next)
			}
		}
	}
	if next != len(s.examples) {
		t.Errorf("got %d records of %d examples", next, len(s.examples))
	}
}

func TestTemperatureIsRecovered(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, want := range []float64{0.5, 3} {
		var logits [][]float64
		var truths []int
		for range 4000 {
			row := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			odds := []float64{math.Exp(row[0]), math.Exp(row[1]), math.Exp(row[2])}
			floats.Scale(want, row)
			logits = append(logits, row)
			truths = append(truths, int(distuv.NewCategorical(odds, random).Rand()))
		}
		// A tenth is about three standard errors.
		if got := bestTemperature(logits, truths); math.Abs(got/want-1) > 0.1 {
			t.Errorf("temperature %v, want %v", got, want)
		}
	}
}
