// Package stats holds the statistics of classification that gonum lacks: two ways to split scores in two,
// the metrics of a classifier, and the tests that compare two classifiers.
// Each agrees with scikit-learn or SciPy on the cases in testdata.
package stats

import (
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Scores is a sorted sample that can be split at a threshold: the scores above it are the high group.
type Scores struct {
	sorted []float64
	sums   []float64 // sums[i] is the total of sorted[:i]
}

// NewScores copies a sample of finite values, of which at least two must differ.
func NewScores(values []float64) (Scores, error) {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	if len(sorted) < 2 || sorted[0] == sorted[len(sorted)-1] {
		return Scores{}, errors.New("a split needs at least two different scores")
	}
	sums := make([]float64, len(sorted)+1)
	floats.CumSum(sums[1:], sorted)
	return Scores{sorted, sums}, nil
}

func (s Scores) countUpTo(threshold float64) int {
	return sort.Search(len(s.sorted), func(i int) bool { return s.sorted[i] > threshold })
}

// Silhouette is the mean silhouette coefficient of the split at threshold, or 0 if a group is empty.
// On a line, the distances from a score to a whole group follow from running sums, so it takes linear time.
func (s Scores) Silhouette(threshold float64) float64 {
	n := len(s.sorted)
	low := s.countUpTo(threshold)
	if low == 0 || low == n {
		return 0
	}
	lowMean := s.sums[low] / float64(low)
	highMean := (s.sums[n] - s.sums[low]) / float64(n-low)
	return (s.silhouetteSum(0, low, highMean) + s.silhouetteSum(low, n, lowMean)) / float64(n)
}

func (s Scores) silhouetteSum(from, to int, otherMean float64) float64 {
	if to-from == 1 {
		return 0
	}
	total := 0.0
	for i := from; i < to; i++ {
		x := s.sorted[i]
		below := x*float64(i-from) - (s.sums[i] - s.sums[from])
		above := s.sums[to] - s.sums[i] - x*float64(to-i)
		own := (below + above) / float64(to-from-1)
		other := math.Abs(x - otherMean)
		total += (other - own) / max(own, other)
	}
	return total
}

// BestThreshold returns the candidate with the highest silhouette. The candidates are the 5th to the 95th
// percentile in steps of a half: further out, cutting off one wild score would always win.
func (s Scores) BestThreshold() float64 {
	best := s.sorted[0]
	highest := math.Inf(-1)
	for step := 10; step <= 190; step++ {
		candidate := s.sorted[(len(s.sorted)-1)*step/200]
		if silhouette := s.Silhouette(candidate); silhouette > highest {
			best, highest = candidate, silhouette
		}
	}
	return best
}

// Component is one Gaussian of a Mixture.
type Component struct {
	Weight   float64 `json:"weight"`
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
}

func (c Component) logDensity(x float64) float64 {
	return math.Log(c.Weight) + distuv.Normal{Mu: c.Mean, Sigma: math.Sqrt(c.Variance)}.LogProb(x)
}

// Mixture is two Gaussians, the one with the lower mean first.
type Mixture [2]Component

const (
	mixtureIterations = 100
	mixtureTolerance  = 1e-3 // on the mean log-likelihood
	// varianceFloor keeps a component from collapsing onto one score. It is a share of the sample's variance:
	// a fixed floor would swamp reconstruction errors, which are often around 0.0002.
	varianceFloor = 1e-6
)

// FitMixture fits two Gaussians by expectation maximisation, starting from the best two-means split.
func (s Scores) FitMixture() Mixture {
	n := len(s.sorted)
	shares := [2][]float64{make([]float64, n), make([]float64, n)}
	floats.AddConst(1, shares[0][:s.twoMeans()])
	floats.AddConst(1, shares[1][s.twoMeans():])
	mixture := s.maximise(shares)
	previous := math.Inf(-1)
	for range mixtureIterations {
		likelihood := 0.0
		for i, x := range s.sorted {
			low := mixture[0].logDensity(x)
			high := mixture[1].logDensity(x)
			both := floats.LogSumExp([]float64{low, high})
			shares[0][i] = math.Exp(low - both)
			shares[1][i] = math.Exp(high - both)
			likelihood += both / float64(n)
		}
		mixture = s.maximise(shares)
		if math.Abs(likelihood-previous) < mixtureTolerance {
			break
		}
		previous = likelihood
	}
	if mixture[0].Mean > mixture[1].Mean {
		return Mixture{mixture[1], mixture[0]}
	}
	return mixture
}

func (s Scores) maximise(shares [2][]float64) (mixture Mixture) {
	floor := varianceFloor * stat.PopVariance(s.sorted, nil)
	for i, share := range shares {
		mean, variance := stat.PopMeanVariance(s.sorted, share)
		mixture[i] = Component{floats.Sum(share) / float64(len(share)), mean, variance + floor}
	}
	return mixture
}

// twoMeans returns the size of the low group in the split with the least variance inside the groups.
func (s Scores) twoMeans() (best int) {
	n, widest := len(s.sorted), -1.0
	for low := 1; low < n; low++ {
		gap := (s.sums[n]-s.sums[low])/float64(n-low) - s.sums[low]/float64(low)
		if between := gap * gap * float64(low) * float64(n-low); between > widest {
			best, widest = low, between
		}
	}
	return best
}

// MixtureThreshold returns the score above which the mixture's high component takes over.
// A wide high component is also the likelier one far below the low mean; such scores stay low.
func (s Scores) MixtureThreshold(m Mixture) float64 {
	for i := max(1, s.countUpTo(m[0].Mean)); i < len(s.sorted); i++ {
		if x := s.sorted[i]; m[1].logDensity(x) > m[0].logDensity(x) {
			return s.sorted[i-1]
		}
	}
	return s.sorted[len(s.sorted)-1]
}
