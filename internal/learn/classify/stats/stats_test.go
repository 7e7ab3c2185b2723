package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
)

// recorded holds the answers of scikit-learn and SciPy, written by testdata/record.py.
type recorded struct {
	Splits []struct {
		Scores                                  []float64
		Mixture                                 Mixture
		High                                    int
		MixtureSilhouette, Best, BestSilhouette float64
	}
	Comparisons []struct {
		Differences          []float64
		Shapiro, T, Wilcoxon Test
	}
	Classifications []struct {
		Truth         []int
		Probabilities [][]float64
		Metrics       Metrics
	}
}

func load(t *testing.T) (cases recorded) {
	t.Helper()
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	if min(len(cases.Splits), len(cases.Comparisons), len(cases.Classifications)) == 0 {
		t.Fatal("a kind of case is missing")
	}
	return cases
}

// near allows one part in a million: SciPy's Shapiro-Wilk uses a normal quantile of about that accuracy.
func near(t *testing.T, index int, pairs map[string][2]float64) {
	t.Helper()
	for name, pair := range pairs {
		if got, want := pair[0], pair[1]; !(math.Abs(got-want) <= 1e-6*math.Abs(want)+1e-7) {
			t.Errorf("case %d: %s = %v, want %v", index, name, got, want)
		}
	}
}

func TestSplitsAgreeWithScikitLearn(t *testing.T) {
	for i, want := range load(t).Splits {
		scores, err := NewScores(want.Scores)
		if err != nil {
			t.Fatal(err)
		}
		mixture := scores.FitMixture()
		for c, got := range mixture {
			near(t, i, map[string][2]float64{
				"weight":    {got.Weight, want.Mixture[c].Weight},
				"mean":      {got.Mean, want.Mixture[c].Mean},
				"deviation": {math.Sqrt(got.Variance), math.Sqrt(want.Mixture[c].Variance)},
			})
		}
		threshold := scores.MixtureThreshold(mixture)
		near(t, i, map[string][2]float64{
			"high scores":        {float64(len(want.Scores) - scores.countUpTo(threshold)), float64(want.High)},
			"mixture silhouette": {scores.Silhouette(threshold), want.MixtureSilhouette},
			"best threshold":     {scores.BestThreshold(), want.Best},
			"best silhouette":    {scores.Silhouette(want.Best), want.BestSilhouette},
		})
	}
}

func TestEqualScoresCannotBeSplit(t *testing.T) {
	for _, values := range [][]float64{nil, {1}, {2, 2, 2}} {
		if _, err := NewScores(values); err == nil {
			t.Errorf("NewScores(%v) succeeded", values)
		}
	}
}

func TestComparisonsAgreeWithSciPy(t *testing.T) {
	for i, want := range load(t).Comparisons {
		shapiro := ShapiroWilk(want.Differences)
		paired := PairedT(want.Differences)
		wilcoxon := Wilcoxon(want.Differences)
		near(t, i, map[string][2]float64{
			"W": {shapiro.Statistic, want.Shapiro.Statistic}, "Shapiro-Wilk p": {shapiro.P, want.Shapiro.P},
			"t": {paired.Statistic, want.T.Statistic}, "t-test p": {paired.P, want.T.P},
			"rank sum": {wilcoxon.Statistic, want.Wilcoxon.Statistic}, "Wilcoxon p": {wilcoxon.P, want.Wilcoxon.P},
		})
	}
}

func TestMetricsAgreeWithScikitLearn(t *testing.T) {
	for i, c := range load(t).Classifications {
		tally := NewTally(len(c.Probabilities[0]))
		for j, truth := range c.Truth {
			tally.Add(truth, c.Probabilities[j])
		}
		got, want := tally.Metrics(), c.Metrics
		near(t, i, map[string][2]float64{
			"accuracy": {got.Accuracy, want.Accuracy}, "balanced": {got.BalancedAccuracy, want.BalancedAccuracy},
			"top 3": {got.Top3, want.Top3}, "top 5": {got.Top5, want.Top5}, "log loss": {got.LogLoss, want.LogLoss},
			"macro precision": {got.Macro.Precision, want.Macro.Precision}, "weighted precision": {got.Weighted.Precision,
				want.Weighted.Precision},
			"macro recall": {got.Macro.Recall, want.Macro.Recall}, "weighted recall": {got.Weighted.Recall,
				want.Weighted.Recall},
			"macro F1": {got.Macro.F1, want.Macro.F1}, "weighted F1": {got.Weighted.F1, want.Weighted.F1},
		})
		if !reflect.DeepEqual(got.Confusion, want.Confusion) {
			t.Errorf("case %d: confusion = %v, want %v", i, got.Confusion, want.Confusion)
		}
	}
}

func TestCalibrationError(t *testing.T) {
	tally := NewTally(2)
	for _, truth := range []int{0, 0, 0, 1} {
		tally.Add(truth, []float64{0.75, 0.25}) // right as often as it claims
		tally.Add(truth, []float64{0.95, 0.05}) // 0.2 too sure
	}
	near(t, 0, map[string][2]float64{"calibration error": {tally.Metrics().CalibrationError, 0.1}})
}

// BenchmarkSplit runs both splits and their silhouettes on as many scores as HR-Crime has trajectories.
func BenchmarkSplit(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 500_000)
	for i := range values {
		values[i] = math.Exp(random.NormFloat64() - 5)
	}
	for b.Loop() {
		scores, err := NewScores(values)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(scores.Silhouette(scores.MixtureThreshold(scores.FitMixture())), "mixture-silhouette")
		b.ReportMetric(scores.Silhouette(scores.BestThreshold()), "best-silhouette")
	}
}
