package evaluate

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// rounding allows for sums taken in another order, and for the recorded root finder's tolerance.
const rounding = 1e-9

func near(a, b *Metrics) bool {
	return math.Abs(a.AUC-b.AUC) < rounding &&
		math.Abs(a.AveragePrecision-b.AveragePrecision) < rounding &&
		math.Abs(a.EqualErrorRate-b.EqualErrorRate) < rounding
}

func TestMetricsMatchScikitLearn(t *testing.T) {
	recorded, err := os.ReadFile("testdata/metrics.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Labels string
		Scores       []*float64
		Want         Metrics
	}
	if err := json.Unmarshal(recorded, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d recorded cases: %v", len(cases), err)
	}
	for _, c := range cases {
		var video Scored
		for i, score := range c.Scores {
			if score == nil {
				score = new(math.NaN())
			}
			video.Scores = append(video.Scores, *score)
			video.Labels = append(video.Labels, c.Labels[i] == '1')
		}
		if got := Measure([]Scored{video}); !near(got, &c.Want) {
			t.Errorf("%s: got %+v, scikit-learn has %+v", c.Name, *got, c.Want)
		}
	}
}

// randomVideos draws videos whose anomalous frames score higher by shift, and which each have a bias of their own.
func randomVideos(seed uint64, count int, shift float64) []Scored {
	random := rand.New(rand.NewPCG(seed, 0))
	videos := make([]Scored, count)
	for v := range videos {
		bias := random.NormFloat64()
		for frame := range 20 {
			anomalous, score := frame >= 12, bias+random.NormFloat64()
			if anomalous {
				score += shift
			}
			videos[v].Scores, videos[v].Labels = append(videos[v].Scores, score), append(videos[v].Labels, anomalous)
		}
	}
	return videos
}

func TestAWeightEqualsRepeatingTheVideo(t *testing.T) {
	v := randomVideos(1, 3, 1)
	got, want := rank(v).measure([]float64{2, 0, 1}), Measure([]Scored{v[0], v[0], v[2]})
	if !near(got, want) {
		t.Errorf("weighted %+v, repeated %+v", *got, *want)
	}
}

func TestIgnoredFramesDoNotCount(t *testing.T) {
	video := Scored{Scores: []float64{9, 1, 2}, Labels: []bool{false, false, true}, Ignored: []bool{true, false, false}}
	if got := Summarize([]Scored{video}); got.AUC != 1 || got.Frames != 2 || got.Anomalous != 1 || got.Interval != nil {
		t.Errorf("got %+v with %+v", got, *got.Metrics)
	}
}

func TestOneKindOfFrameHasNoFigures(t *testing.T) {
	normal := Scored{Camera: "a", Scores: []float64{1, 2}, Labels: []bool{false, false}}
	got, err := json.Marshal(SummarizeCameras([]Scored{normal, normal}))
	if want := `[{"camera":"a","videos":2,"frames":4,"anomalous_frames":0}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestIntervalCoversTheTrueAUC(t *testing.T) {
	// Two frames of different videos differ by a normal variable of mean 1 and variance 4.
	truth := (1 + math.Erf(0.5/math.Sqrt2)) / 2
	const trials = 20
	covered := 0
	for seed := range uint64(trials) {
		interval := Summarize(randomVideos(seed, 30, 1)).Interval.AUC
		if interval[0] <= truth && truth <= interval[1] && interval[1]-interval[0] < 0.15 {
			covered++
		}
	}
	if covered < 16 {
		t.Errorf("%d of %d intervals are tight and hold the true AUC %.3f; want about 95%%", covered, trials, truth)
	}
}

func TestCompareIsPaired(t *testing.T) {
	better, worse := randomVideos(1, 30, 1.1), randomVideos(1, 30, 1)
	if Summarize(better).Interval.AUC[0] > Summarize(worse).Interval.AUC[1] {
		t.Fatal("the two intervals should overlap for this test to mean anything")
	}
	d := Compare(better, worse)
	if d.Interval.AUC[0] <= 0 || math.Abs(d.AUC-(Measure(better).AUC-Measure(worse).AUC)) > rounding {
		t.Errorf("a gain on every video gives %+v in %+v", *d.Metrics, *d.Interval)
	}
	if d := Compare(worse, slices.Clone(worse)); *d.Interval != (Intervals{}) {
		t.Errorf("a model against itself gives %+v", *d.Interval)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
