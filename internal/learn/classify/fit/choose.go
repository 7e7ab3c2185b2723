package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
)

// simplestGood is the one-standard-error rule (Breiman et al., 1984). Of results in order from the simplest recipe, it
// picks the first that cannot be told from the best. The folds share their cameras, which flatters a large recipe.
// One that misses a class entirely is picked only if it is the best.
func simplestGood(results []stats.Metrics) int {
	best := slices.MaxFunc(results, func(a, b stats.Metrics) int {
		return cmp.Compare(a.BalancedAccuracy, b.BalancedAccuracy)
	})
	return slices.IndexFunc(results, func(m stats.Metrics) bool {
		return m.BalancedAccuracy == best.BalancedAccuracy ||
			m.BalancedAccuracy >= best.BalancedAccuracy-standardError(best) && !missesClass(m)
	})
}

func missesClass(m stats.Metrics) bool {
	for class, row := range m.Confusion {
		if row[class] == 0 && slices.Max(row) > 0 {
			return true
		}
	}
	return false
}

// standardError is that of the balanced accuracy. Laplace's rule of succession keeps it above 0 where a few cases
// were all right.
func standardError(m stats.Metrics) float64 {
	var variance, classes float64
	for class, row := range m.Confusion {
		cases := 0
		for _, count := range row {
			cases += count
		}
		if cases > 0 {
			recall := float64(row[class]+1) / float64(cases+2)
			variance += recall * (1 - recall) / float64(cases)
			classes++
		}
	}
	return math.Sqrt(variance) / max(classes, 1)
}
