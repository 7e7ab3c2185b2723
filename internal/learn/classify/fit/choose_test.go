package fit

import (
	"math"
	"testing"

	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
)

// result has two classes of so many cases each, of which so many are right.
func result(cases, firstRight, secondRight int) stats.Metrics {
	return stats.Metrics{
		BalancedAccuracy: float64(firstRight+secondRight) / float64(2*cases),
		Confusion:        [][]int{{firstRight, cases - firstRight}, {cases - secondRight, secondRight}},
	}
}

func TestTheSimplestGoodRecipeIsChosen(t *testing.T) {
	for name, c := range map[string]struct {
		results []stats.Metrics
		want    int
	}{
		"one case in ten is chance":     {[]stats.Metrics{result(5, 5, 4), result(5, 5, 5)}, 0},
		"a hundred in a thousand isn't": {[]stats.Metrics{result(500, 500, 400), result(500, 500, 500)}, 1},
		"the first that is near":        {[]stats.Metrics{result(50, 30, 30), result(50, 44, 44), result(50, 45, 45)}, 1},
		"a missed class":                {[]stats.Metrics{result(3, 3, 0), result(3, 2, 2)}, 1},
		"all miss a class":              {[]stats.Metrics{result(3, 2, 0), result(3, 3, 0)}, 1},
	} {
		if got := simplestGood(c.results); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestStandardErrorIsTheBinomialOneForManyCases(t *testing.T) {
	// Smoothing moves a recall of 5,000 cases by less than 1 in 5,000.
	if got, want := standardError(result(5000, 4000, 4000)), math.Sqrt(0.8*0.2/10000); math.Abs(got-want) > 1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
}
