package classify

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// wave stands in for trained values, and is the same in every release.
func wave(size int, height float64) []float32 {
	values := make([]float32, size)
	for i := range values {
		values[i] = float32(height * math.Sin(float64(i*i%1009)))
	}
	return values
}

// dancer has a wrist that comes and goes, and no left ankle.
func dancer(frames int, scale, shift float32) pose.Trajectory {
	var t pose.Trajectory
	for i := range frames {
		var s pose.Skeleton
		for joint := range s {
			if joint != pose.LeftAnkle && (joint != pose.RightWrist || i%3 != 0) {
				x := 200 + float64(i) + 20*math.Sin(float64(joint)+float64(i)/5)
				y := 100 + 8*float64(joint) + 5*math.Cos(float64(i*joint)/20)
				s[joint] = pose.Joint{X: float32(x)*scale + shift, Y: float32(y)*scale + shift, Confidence: 1}
			}
		}
		t.Frames = append(t.Frames, int64(i))
		t.Skeletons = append(t.Skeletons, s)
	}
	return t
}

// version1 returns a model with a classifier as the first release wrote it.
func version1(tb testing.TB, recipe Recipe, weights int) *model.Model {
	tb.Helper()
	m, err := model.New(model.Shape{
		Architecture: model.MPED, Window: 12, Horizon: 6, HiddenGlobal: 8, HiddenLocal: 16,
	}, pose.Resolution{Width: 856, Height: 480}, 25, 0)
	if err != nil {
		tb.Fatal(err)
	}
	m.Weights = wave(len(m.Weights), 0.2)
	list := func(size int, height float64) string {
		return strings.ReplaceAll(fmt.Sprint(wave(size, height)), " ", ",")
	}
	standardiser := ""
	if recipe == Pooled {
		standardiser = fmt.Sprintf(`"center":%s,"scale":%s,`, list(840, 0.5), list(840, 2))
	}
	m.Sections["classifier"] = json.RawMessage(fmt.Sprintf(`{"version":1,"recipe":%q,"model":%q,`+
		`"classes":["a","b","c"],%s"folds":[%s,%s],`+
		`"temperature":1.5,"unknown_below":0.5,"augment":["none"],"resolution":"856x480","data":"0","split":"0"}`,
		recipe, m.ID(), standardiser, list(weights, 0.1), list(weights, 0.3)))
	return m
}

var version1Cases = []struct {
	recipe  Recipe
	weights int
	top     Guess
}{
	{Pooled, 2523, Guess{"c", 0.73540}},
	{Encoded, 5955, Guess{"b", 0.36818}},
	{FineTuned, 17067, Guess{"a", 0.37576}},
	{Decoded, 16083, Guess{"a", 0.38553}},
}

func TestVersion1KeepsItsAnswers(t *testing.T) {
	for _, want := range version1Cases {
		m := version1(t, want.recipe, want.weights)
		c, err := FromModel(m)
		if err != nil {
			t.Errorf("%s: %v", want.recipe, err)
			continue
		}
		v, err := c.Classify(m.Resolution, 25, dancer(70, 1, 0))
		// The kernels round differently from processor to processor.
		if err != nil || v.Top[0].Name != want.top.Name || math.Abs(v.Top[0].Probability-want.top.Probability) > 1e-4 {
			t.Errorf("%s: got %#v, %v, want %#v", want.recipe, v.Top[0], err, want.top)
		}
	}
}

func TestDamagedSectionsAreRefused(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"version":1`, `"version":2`, "upgrade"},
		{`"encoded"`, `"other"`, "unknown recipe"},
		{`"model":"`, `"model":"f`, "was trained on network"},
		{`"a","b","c"`, `"a"`, "1 classes"},
		{`"a","b","c"`, `"a","b"`, "fold 1 has 5955 weights"},
		{`"temperature":1.5`, `"temperature":0`, "temperature"},
		{`"folds"`, `"center":[1],"folds"`, "1 centres"},
		{`"folds"`, `"gone"`, "0 folds"},
		{`{`, `[`, "invalid character"},
	} {
		m := version1(t, Encoded, 5955)
		m.Sections["classifier"] = json.RawMessage(strings.Replace(string(m.Sections["classifier"]), c.from, c.to, 1))
		if _, err := FromModel(m); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.to, err, c.want)
		}
	}
}

func TestDoubtIsUnknown(t *testing.T) {
	s := &Section{Names: []string{"a", "b", "c"}, Temperature: 2, UnknownBelow: 0.5}
	for want, logits := range map[string][]float64{
		"b 80%":                   {0, 2 * math.Log(8), 0},
		"unknown (perhaps c 43%)": {0, 0, 2 * math.Log(1.5)},
		"unknown":                 {0, math.NaN(), 0},
	} {
		if got := s.Verdict(logits).String(); got != want {
			t.Errorf("%v: got %q, want %q", logits, got, want)
		}
	}
}

func TestTooLittleToGoOnIsUnknown(t *testing.T) {
	m := version1(t, Pooled, 2523)
	c, err := FromModel(m)
	if err != nil {
		t.Fatal(err)
	}
	faceOnly := dancer(30, 1, 0)
	for i := range faceOnly.Skeletons {
		clear(faceOnly.Skeletons[i][pose.LeftShoulder:])
	}
	for name, person := range map[string]pose.Trajectory{
		"nobody": {}, "short": dancer(m.Window-1, 1, 0), "face only": faceOnly,
	} {
		if v, err := c.Classify(m.Resolution, 0, person); err != nil || v.Label != Unknown || len(v.Top) != 0 {
			t.Errorf("%s: got %v, %v", name, v, err)
		}
	}
}

func TestPooledWindowsCoverTheRun(t *testing.T) {
	m := version1(t, Pooled, 0)
	for frames, want := range map[int]int{11: 0, 12: 1, 40: 1, 41: 2, 60: 2, 61: 3, 200: 9} {
		run := dancer(frames, 1, 0).Skeletons
		windows := Pooled.Windows(m, run)
		if len(windows) != want || want > 0 && (&windows[0][0] != &run[0] ||
			&windows[want-1][min(frames, 40)-1] != &run[frames-1]) {
			t.Errorf("%d frames: got %d windows, want %d from end to end", frames, len(windows), want)
		}
	}
}

func TestSummaryIgnoresPlaceAndSize(t *testing.T) {
	near := summarise(nil, dancer(30, 2, 50).Skeletons)
	far := summarise(nil, dancer(30, 0.5, 0).Skeletons)
	unseen := 0
	for i := range near {
		if math.IsNaN(float64(near[i])) {
			unseen++
		} else if !(math.Abs(float64(near[i]-far[i])) < 1e-3) { // float32 rounding, magnified by roots
			t.Errorf("statistic %d: %v and %v", i, near[i], far[i])
		}
	}
	// The ankle itself, its twelve pairs and its one limb.
	if len(near) != summarySize || unseen != 8*(1+12+1) {
		t.Errorf("%d statistics, of which %d are unseen", len(near), unseen)
	}
}

func TestSignalAgreesWithGonum(t *testing.T) {
	times := []float64{2, 3, 5, 9}
	values := []float64{7, 9, 4, 3}
	var samples []sample
	for i := range times {
		samples = append(samples, sample{float32(times[i]), [2]float32{1, float32(values[i])}})
	}
	mean, spread := stat.PopMeanStdDev(values, nil)
	want := []float64{
		mean, math.Sqrt(spread), math.Sqrt(8.0 / 7), -math.Sqrt(-spread * stat.Correlation(times, values, nil)),
	}
	if got := widen(appendStatistics(nil, samples)[4:]); !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLogAgreesWithTheLibrarys(t *testing.T) {
	for x := float32(1e-3); x < 1e7; x *= 1.003 {
		if got, want := float64(fastLog(x)), math.Log(float64(x)); math.Abs(got-want) > 2e-7*max(1, math.Abs(want)) {
			t.Fatalf("fastLog(%v) = %v, want %v", x, got, want)
		}
	}
}

func BenchmarkSummarise(b *testing.B) {
	window := dancer(40, 1, 0).Skeletons
	var summary []float32
	for b.Loop() {
		summary = summarise(summary[:0], window)
	}
}

func widen(values []float32) (wide []float64) {
	for _, v := range values {
		wide = append(wide, float64(v))
	}
	return wide
}

func TestSlidingWindowsReadLikeSeparateOnes(t *testing.T) {
	m := version1(t, Pooled, 0)
	for _, recipe := range []Recipe{Encoded, FineTuned, Decoded} {
		windows := recipe.Windows(m, dancer(16, 1, 0).Skeletons, dancer(13, 2, 0).Skeletons)
		alone := NewReader(m, &Section{Recipe: recipe})
		for i, got := range NewReader(m, &Section{Recipe: recipe}).Read(windows) {
			if len(got) != recipe.RecordSize(m) || !slices.Equal(got, alone.Read(windows[i : i+1])[0]) {
				t.Errorf("%s: window %d differs", recipe, i)
			}
		}
	}
}

func TestLSTMFollowsItsEquations(t *testing.T) {
	const classes = 3
	m := version1(t, Pooled, 0)
	weights := wave(16083, 0.3)
	record := wave(Decoded.RecordSize(m), 1)
	// dense takes a bias and then a row of weights for each input.
	dense := func(weights []float32, outputs int, inputs []float64) []float64 {
		sums := widen(weights[:outputs])
		for i, input := range inputs {
			floats.AddScaled(sums, input, widen(weights[(1+i)*outputs:][:outputs]))
		}
		return sums
	}
	gateSize := (1 + imageSize + lstmSize) * lstmSize
	cell := make([]float64, lstmSize)
	state := make([]float64, lstmSize)
	for row := range slices.Chunk(widen(record), imageSize) {
		var sums [4][]float64
		for gate := range sums {
			sums[gate] = dense(weights[gate*gateSize:], lstmSize, slices.Concat(row, state))
		}
		for i := range cell {
			open := func(gate int) float64 { return min(max(0.2*sums[gate][i]+0.5, 0), 1) }
			cell[i] = open(1)*cell[i] + open(0)*math.Tanh(sums[3][i])
			state[i] = open(2) * math.Tanh(cell[i])
		}
	}
	n := Decoded.Network(m, classes, weights)
	machine := n.Graph.Compile(nn.Program{Fields: n.Fields, Outputs: []*nn.Node{n.Logits}}, nn.TapeLanes)
	machine.Run([][]float32{record})
	for class, want := range dense(weights[4*gateSize:], classes, state) {
		if got := float64(machine.Output(class)[0]); math.Abs(got-want) > 1e-4 { // float32, over twelve steps
			t.Errorf("logit %d = %v, want %v", class, got, want)
		}
	}
}

// BenchmarkClassify gives a verdict on one person seen for ten seconds.
func BenchmarkClassify(b *testing.B) {
	for _, c := range version1Cases {
		b.Run(string(c.recipe), func(b *testing.B) {
			m := version1(b, c.recipe, c.weights)
			person := dancer(250, 1, 0)
			classifier, err := FromModel(m)
			for b.Loop() && err == nil {
				_, err = classifier.Classify(m.Resolution, 25, person)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
