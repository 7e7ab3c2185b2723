package calibration

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// street makes observations of people who walk left or right, on a camera where bodies have some size.
type street struct {
	*rand.Rand
	size, x float32
}

func newStreet(seed uint64, size float32) *street {
	return &street{Rand: rand.New(rand.NewPCG(seed, 0)), size: size}
}

func (s *street) walker() Observation {
	normal := func(mean, deviation float32) float32 { return mean + deviation*float32(s.NormFloat64()) }
	vx, vy := normal(float32(2*s.IntN(2)-1)*0.6, 0.1), normal(0, 0.1)
	size, tilt := normal(s.size, 0.2), normal(0.2, 0.04)
	return Observation{
		Age: 1, Error: normal(-4+s.size, 0.7),
		Motion: Point{vx, vy, size, normal(0, 0.1)},
		Gait:   Point{vx, vy, normal(-1, 0.3), tilt},
		Place:  Point{normal(1+s.x, 0.1), normal(0.5, 0.05), size, tilt},
	}
}

func (s *street) walkers(span time.Duration) []Observation {
	all := make([]Observation, span/Interval)
	for i := range all {
		all[i] = s.walker()
	}
	return all
}

func (s *street) runner() Observation {
	o := s.walker()
	o.Motion[0], o.Gait[0], o.Error = 2, 2, o.Error+2
	return o
}

// viewer scores and learns one person as a stream does.
type viewer struct {
	subject  Subject
	evidence float32
}

func (v *viewer) see(c *Camera, o Observation, crowd int) float32 {
	v.evidence = averaged(v.evidence, c.Evidence(&o), &o)
	rarity := c.Rarity(v.evidence)
	c.Learn(&o, rarity, &v.subject, crowd)
	return rarity
}

func watch(c *Camera, observations []Observation) (rarities []float32) {
	var v viewer
	for _, o := range observations {
		rarities = append(rarities, v.see(c, o, 1))
	}
	return rarities
}

func calibrated(t *testing.T, s *street, span time.Duration) *Camera {
	t.Helper()
	set, err := FitSet(map[string][]Observation{"gate": s.walkers(span)})
	if err != nil {
		t.Fatal(err)
	}
	return set.Start("model", "gate")
}

func uncalibrated() *Camera { return (&Set{General: guess()}).Start("model", "new") }

// wantRarities checks what a score promises: 1 is passed a tenth of the time, 2 a hundredth, and so on.
func wantRarities(t *testing.T, rarities []float32, highest, tolerance float64) {
	t.Helper()
	for level := 1.0; level <= highest; level++ {
		above := 0.0
		for _, r := range rarities {
			if float64(r) > level {
				above++
			}
		}
		if got := -math.Log10(above / float64(len(rarities))); math.Abs(got-level) > tolerance*level {
			t.Errorf("a rarity of %v is passed as often as one of %.2f should be", level, got)
		}
	}
}

func TestTailMatchesSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var h histogram
	values := make([]float32, 100_000)
	for i := range values {
		values[i] = 2 * float32(random.ExpFloat64())
		h.add(values[i], 1)
	}
	slices.Sort(values)
	tail := h.tail()
	// The last two are extrapolated.
	for _, want := range []float64{0.3, 0.8, 1, 2, 2.5, 3, 3.5} {
		value := values[int(float64(len(values))*(1-math.Pow(10, -want)))]
		if got := tail.rarity(value); math.Abs(float64(got)-want) > 0.04*want {
			t.Errorf("rarity(%v) = %v, want %v", value, got, want)
		}
	}
}

func TestCostIsHalfTheSquaredMahalanobisDistance(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	points := mat.NewDense(2000, dimensions, nil)
	var m mixture
	for i := range 2000 {
		var p Point
		shared := random.NormFloat64()
		for j := range p {
			p[j] = float32(float64(j)*shared + random.NormFloat64())
			points.Set(i, j, float64(p[j]))
		}
		m[0].add(&p, 1)
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, points, nil)
	mean := mat.NewVecDense(dimensions, nil)
	for j := range dimensions {
		mean.SetVec(j, stat.Mean(mat.Col(nil, j, points), nil))
		covariance.SetSym(j, j, covariance.At(j, j)*(1+blur)+minVariance)
	}
	var factor mat.Cholesky
	factor.Factorize(&covariance)
	distance := stat.Mahalanobis(mat.NewVecDense(dimensions, []float64{3, -2, 1, 4}), mean, &factor)
	d := m.density()
	// gonum divides by one point fewer.
	if got, want := float64(d.cost(&Point{3, -2, 1, 4})), distance*distance/2; math.Abs(got/want-1) > 1e-3 {
		t.Errorf("cost = %v, want %v", got, want)
	}
}

func TestRarityMeansTheSameOnEveryCamera(t *testing.T) {
	for _, size := range []float32{-2.5, -0.5} {
		s := newStreet(3, size)
		c := calibrated(t, s, time.Hour)
		c.Freeze(true)
		wantRarities(t, watch(c, s.walkers(4*time.Hour)), 3, 0.1)
	}
}

func TestStandingBetweenTwoDirectionsIsRare(t *testing.T) {
	s := newStreet(4, -1.5)
	c, o := calibrated(t, s, 20*time.Minute), s.walker()
	o.Motion[0], o.Gait[0] = 0, 0
	if got := c.Rarity(c.Evidence(&o)); got < 4 {
		t.Errorf("rarity = %v: one Gaussian would find the middle usual, a mixture must not", got)
	}
}

func TestWarmUpAndLongRun(t *testing.T) {
	// The second camera's people are far larger than the general profile expects.
	for _, size := range []float32{-1.5, 1.5} {
		s, c := newStreet(5, size), uncalibrated()
		watch(c, s.walkers(warmUpSeconds*time.Second/2))
		if status := c.Status(); !status.WarmingUp || math.Abs(status.Progress-0.5) > 0.01 {
			t.Fatalf("halfway: %+v", status)
		}
		watch(c, s.walkers(warmUpSeconds*time.Second/2+10*time.Second))
		if status := c.Status(); status.WarmingUp || status.Progress != 1 {
			t.Fatalf("after the warm-up: %+v", status)
		}
		wantRarities(t, watch(c, s.walkers(20*time.Minute)), 2, 0.25)
		// Leaving out the rarest must not thin the tail more and more.
		watch(c, s.walkers(6*time.Hour))
		wantRarities(t, watch(c, s.walkers(3*time.Hour)), 3, 0.12)
		if drift := c.Status().Drift; drift > 0.05 {
			t.Errorf("drift = %v on a camera that never changed", drift)
		}
	}
}

func TestACrowdDoesNotWarmUpInSeconds(t *testing.T) {
	s, c := newStreet(6, -1.5), uncalibrated()
	var v viewer
	for _, o := range s.walkers(30 * 20 * time.Second) {
		v.see(c, o, 30)
	}
	if !c.Status().WarmingUp {
		t.Error("warm after 20 seconds of 30 people")
	}
}

func TestAnOngoingAnomalyIsNotLearned(t *testing.T) {
	s := newStreet(7, -1.5)
	for name, c := range map[string]*Camera{"warm": calibrated(t, s, 10*time.Minute), "warming up": uncalibrated()} {
		var runner, walker viewer
		var last float32
		for range 30 * time.Minute / Interval {
			for range 5 {
				walker.see(c, s.walker(), 6)
			}
			last = runner.see(c, s.runner(), 6)
		}
		if least := map[string]float32{"warm": 5, "warming up": 2}[name]; last < least {
			t.Errorf("%s: after half an hour the runner has %v, want %v or more", name, last, least)
		}
	}
}

func TestDriftShowsABump(t *testing.T) {
	s := newStreet(8, -1.5)
	c := calibrated(t, s, 20*time.Minute)
	c.Freeze(true)
	s.x = 0.4
	watch(c, s.walkers(10*time.Minute))
	if drift := c.Status().Drift; drift < 0.6 || drift > 1 {
		t.Errorf("drift = %v, want 0.6 to 1", drift)
	}
	if c.Reset(); c.Status() != (Status{Model: "model", WarmingUp: true}) {
		t.Errorf("after Reset: %+v", c.Status())
	}
}

func TestFrozenLearnsNothing(t *testing.T) {
	s, c := newStreet(9, -1.5), uncalibrated()
	c.Freeze(true)
	before := c.snapshot()
	if watch(c, s.walkers(time.Minute)); c.snapshot() != before {
		t.Error("a frozen calibration changed")
	}
	c.Freeze(false)
	if watch(c, s.walkers(time.Minute)); c.Status().Observed != time.Minute {
		t.Errorf("observed %v after a minute unfrozen", c.Status().Observed)
	}
}

func TestSurvivesARestart(t *testing.T) {
	s, c := newStreet(10, -1), uncalibrated()
	watch(c, s.walkers(6*time.Minute))
	c.refresh()
	data, err := c.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	saved, err := Unmarshal(data)
	if err != nil {
		t.Fatal(err)
	}
	restarted := uncalibrated()
	if err := restarted.Restore(saved); err != nil {
		t.Fatal(err)
	}
	more := s.walkers(time.Minute)
	if !slices.Equal(watch(restarted, more), watch(c, more)) || restarted.Status() != c.Status() {
		t.Error("the restored calibration scores differently")
	}
	err = (&Set{General: guess()}).Start("other", "new").Restore(saved)
	if err == nil || !strings.Contains(err.Error(), "made with model model, not other") {
		t.Errorf("Restore for another model: %v", err)
	}
}

func TestTooLittleToCalibrateOn(t *testing.T) {
	s := newStreet(11, -1.5)
	set, err := FitSet(map[string][]Observation{"busy": s.walkers(Enough), "quiet": s.walkers(Enough / 2)})
	if err != nil {
		t.Fatal(err)
	}
	if set.Start("model", "busy").Status().WarmingUp || !set.Start("model", "quiet").Status().WarmingUp {
		t.Error("only the busy camera should be warm")
	}
	if _, err := FitSet(map[string][]Observation{"empty": nil}); err == nil {
		t.Error("calibrated on nobody")
	}
}

func formatOne(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/camera-format-1.json")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestFormatOneOpens(t *testing.T) {
	c, err := Unmarshal(formatOne(t))
	if err != nil {
		t.Fatal(err)
	}
	var parts struct{ Profile json.RawMessage }
	if err := json.Unmarshal(formatOne(t), &parts); err != nil {
		t.Fatal(err)
	}
	profile := string(parts.Profile)
	set, err := ParseSet([]byte(`{"format":1,"general":` + profile + `,"cameras":{"gate":` + profile + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []*Camera{c, set.Start("model", "gate")} {
		c.Freeze(true)
		wantRarities(t, watch(c, newStreet(12, -1.5).walkers(time.Hour)), 2, 0.1)
	}
}

func TestDamagedDataIsRefused(t *testing.T) {
	good := formatOne(t)
	for want, data := range map[string][]byte{
		"unexpected end": good[:len(good)/2],
		"format 2":       bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1),
		"missing":        []byte(`{"format":1}`),
		"out of range":   bytes.Replace(good, []byte(`"weight":`), []byte(`"weight":-`), 1),
	} {
		if _, err := Unmarshal(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := ParseSet([]byte(`{"format":1}`)); err == nil {
		t.Error("a set without a general profile opened")
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(formatOne(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Unmarshal(data)
		if err != nil {
			return
		}
		for _, rarity := range watch(c, newStreet(1, -1.5).walkers(6*time.Second)) {
			if !(rarity >= 0 && rarity < 100) {
				t.Fatalf("rarity %v", rarity)
			}
		}
	})
}
