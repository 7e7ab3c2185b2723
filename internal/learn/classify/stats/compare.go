package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Test is the outcome of a statistical test.
type Test struct {
	Statistic float64 `json:"statistic"`
	P         float64 `json:"p"`
}

// ShapiroWilk tests whether a sample is normal, with Royston's approximations (Applied Statistics 44, 1995).
// The sample must hold at least three values, not all equal.
func ShapiroWilk(sample []float64) Test {
	sorted := slices.Sorted(slices.Values(sample))
	n := float64(len(sorted))
	w := min(1, math.Pow(stat.Correlation(shapiroWeights(len(sorted)), sorted, nil), 2))
	var z float64
	switch {
	case n == 3:
		return Test{w, max(0, 1-6/math.Pi*math.Acos(math.Sqrt(w)))}
	case n <= 11:
		z = -math.Log(polynomial(n, -2.273, 0.459) - math.Log(1-w))
		z -= polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
		z /= math.Exp(polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322))
	default:
		z = math.Log(1-w) - polynomial(math.Log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
		z /= math.Exp(polynomial(math.Log(n), -0.4803, -0.082676, 0.0030302))
	}
	return Test{w, distuv.UnitNormal.Survival(z)}
}

// shapiroWeights are the expected normal order statistics, with the outermost ones corrected.
func shapiroWeights(n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = distuv.UnitNormal.Quantile((float64(i+1) - 0.375) / (float64(n) + 0.25))
	}
	if n == 3 {
		return weights
	}
	u := 1 / math.Sqrt(float64(n))
	norm := floats.Norm(weights, 2)
	outer := []float64{polynomial(u, weights[n-1]/norm, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)}
	if n > 5 {
		outer = append(outer, polynomial(u, weights[n-2]/norm, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633))
	}
	inner := weights[len(outer) : n-len(outer)]
	floats.Scale(math.Sqrt(1-2*floats.Dot(outer, outer))/floats.Norm(inner, 2), inner)
	for i, weight := range outer {
		weights[i], weights[n-1-i] = -weight, weight
	}
	return weights
}

// polynomial takes its coefficients with the constant first.
func polynomial(x float64, coefficients ...float64) (y float64) {
	for _, c := range slices.Backward(coefficients) {
		y = y*x + c
	}
	return y
}

// PairedT is the two-sided t-test on the differences of pairs. There must be at least two, not all equal.
func PairedT(differences []float64) Test {
	mean, deviation := stat.MeanStdDev(differences, nil)
	n := float64(len(differences))
	t := mean / stat.StdErr(deviation, n)
	return Test{t, 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.Survival(math.Abs(t))}
}

// Wilcoxon is the exact two-sided signed-rank test on the differences of pairs.
// Zeros are left out and ties share their mean rank. Its time grows with the cube of their number.
func Wilcoxon(differences []float64) Test {
	sorted := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	slices.SortFunc(sorted, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	// Ranks are doubled, so that shared ones are whole. chance[s] is that of a positive-rank sum s under random signs.
	total := len(sorted) * (len(sorted) + 1)
	chance := make([]float64, total+1)
	chance[0] = 1
	positive := 0
	for _, d := range sorted {
		rank := 1
		for _, other := range sorted {
			rank += 1 + cmp.Compare(math.Abs(d), math.Abs(other))
		}
		if d > 0 {
			positive += rank
		}
		for sum := total; sum >= rank; sum-- {
			chance[sum] += chance[sum-rank]
		}
		floats.Scale(0.5, chance)
	}
	smaller := min(positive, total-positive)
	return Test{float64(smaller) / 2, min(1, 2*floats.Sum(chance[:smaller+1]))}
}
