package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Rates are precision, recall and their harmonic mean. One that is undefined is 0.
type Rates struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

func (r *Rates) add(other Rates, weight float64) {
	r.Precision += weight * other.Precision
	r.Recall += weight * other.Recall
	r.F1 += weight * other.F1
}

// Metrics say how well a classifier did on a set of cases.
type Metrics struct {
	Cases    int     `json:"cases"`
	Accuracy float64 `json:"accuracy"`
	// BalancedAccuracy is the mean recall of the classes that have cases.
	BalancedAccuracy float64 `json:"balanced_accuracy"`
	Top3             float64 `json:"top3"`
	Top5             float64 `json:"top5"`
	// Macro is the plain mean over the classes that have cases or were predicted.
	Macro Rates `json:"macro"`
	// Weighted is the mean over the classes, each weighted by its cases.
	Weighted Rates   `json:"weighted"`
	PerClass []Rates `json:"per_class"`
	// LogLoss is the mean of minus the logarithm of the true class's probability.
	LogLoss float64 `json:"log_loss"`
	// CalibrationError is the mean gap between the top probability and the accuracy, over ten bins of that probability.
	CalibrationError float64 `json:"calibration_error"`
	// Confusion counts cases as [true class][predicted class].
	Confusion [][]int `json:"confusion"`
}

// Tally gathers cases for Metrics without keeping them.
type Tally struct {
	confusion [][]int
	ranks     []float64 // cases by the place of their true class, best first
	logLoss   float64
	excess    [10]float64 // top probability less correctness, by bin
}

// NewTally returns an empty tally for that many classes.
func NewTally(classes int) *Tally {
	t := &Tally{confusion: make([][]int, classes), ranks: make([]float64, max(classes, 5))}
	for i := range t.confusion {
		t.confusion[i] = make([]int, classes)
	}
	return t
}

// Add counts one case. Of equally likely classes, the first ranks highest.
func (t *Tally) Add(truth int, probabilities []float64) {
	predicted := floats.MaxIdx(probabilities)
	rank := 0
	for class, p := range probabilities {
		if p > probabilities[truth] || p == probabilities[truth] && class < truth {
			rank++
		}
	}
	t.confusion[truth][predicted]++
	t.ranks[rank]++
	t.logLoss -= math.Log(max(probabilities[truth], 1e-15))
	top := probabilities[predicted]
	bin := min(int(top*float64(len(t.excess))), len(t.excess)-1)
	t.excess[bin] += top
	if predicted == truth {
		t.excess[bin]--
	}
}

// Metrics sums up the cases so far.
func (t *Tally) Metrics() Metrics {
	cases := floats.Sum(t.ranks)
	m := Metrics{
		Cases:            int(cases),
		Accuracy:         Ratio(t.ranks[0], cases),
		Top3:             Ratio(floats.Sum(t.ranks[:3]), cases),
		Top5:             Ratio(floats.Sum(t.ranks[:5]), cases),
		LogLoss:          Ratio(t.logLoss, cases),
		CalibrationError: Ratio(floats.Norm(t.excess[:], 1), cases),
		Confusion:        t.confusion,
	}
	var sum Rates
	var withCases, seen float64
	for class, row := range t.confusion {
		actual, predicted := 0, 0
		for other, count := range row {
			actual += count
			predicted += t.confusion[other][class]
		}
		rates := NewRates(row[class], predicted, actual)
		m.PerClass = append(m.PerClass, rates)
		m.Weighted.add(rates, Ratio(float64(actual), cases))
		sum.add(rates, 1)
		withCases += float64(min(actual, 1))
		seen += float64(min(actual+predicted, 1))
	}
	m.Macro.add(sum, Ratio(1, seen))
	m.BalancedAccuracy = Ratio(sum.Recall, withCases)
	return m
}

// NewRates takes how many cases were rightly given a class, were given it at all, and truly have it.
func NewRates(right, predicted, actual int) Rates {
	return Rates{Ratio(right, predicted), Ratio(right, actual), Ratio(2*right, predicted+actual)}
}

// Ratio is part over whole, or 0 where there is no whole.
func Ratio[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
