package calibration

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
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
		Motion: [...]float32{vx, vy, size, normal(0, 0.1)},
		Gait:   [...]float32{vx, vy, normal(-1, 0.3), tilt},
		Place:  [...]float32{normal(1+s.x, 0.1), normal(0.5, 0.05), size, tilt},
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

func uncalibrated() *Camera { return (&Set{General: defaultProfile()}).Start("model", "new") }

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
	tail := h.quantiles()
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
	for dimensions := 1; dimensions <= 6; dimensions++ {
		points := mat.NewDense(2000, dimensions, nil)
		m, point := newMixture(dimensions), make([]float32, dimensions)
		for i := range 2000 {
			shared := random.NormFloat64()
			for j := range point {
				point[j] = float32(float64(j)*shared + random.NormFloat64())
				points.Set(i, j, float64(point[j]))
			}
			m[0].add(point, 1)
		}
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, points, nil)
		mean, far := mat.NewVecDense(dimensions, nil), mat.NewVecDense(dimensions, nil)
		for j := range dimensions {
			mean.SetVec(j, stat.Mean(mat.Col(nil, j, points), nil))
			covariance.SetSym(j, j, covariance.At(j, j)*(1+blur)+minVariance)
			point[j] = []float32{3, -2, 1, 4, 0, -5}[j]
			far.SetVec(j, float64(point[j]))
		}
		var cholesky mat.Cholesky
		cholesky.Factorize(&covariance)
		distance := stat.Mahalanobis(far, mean, &cholesky)
		d := newDensity(dimensions)
		d.update(m)
		// gonum divides by one point fewer.
		if got, want := float64(d.costs(point).least), distance*distance/2; math.Abs(got/want-1) > 1e-3 {
			t.Errorf("%d dimensions: cost = %v, want %v", dimensions, got, want)
		}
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
	watch(c, s.walkers(time.Minute))
	if !reflect.DeepEqual(c.snapshot(), before) {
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
	again := uncalibrated()
	if err := again.Restore(saved); err != nil {
		t.Fatal(err)
	}
	more := s.walkers(time.Minute)
	if !slices.Equal(watch(again, more), watch(c, more)) || again.Status() != c.Status() {
		t.Error("the restored calibration scores differently")
	}
	err = (&Set{General: defaultProfile()}).Start("other", "new").Restore(saved)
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

// restarted returns the camera after it was stored, with a change to what was stored, and read again.
func restarted(t *testing.T, c *Camera, change func(*state)) *Camera {
	t.Helper()
	s := c.snapshot()
	change(&s)
	data, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	read, err := Unmarshal(data)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestAMissingFactorWarmsUpAlone(t *testing.T) {
	// The people are far larger than the default profile expects, so its motion factor would find them all rare.
	s := newStreet(13, 1.5)
	old := calibrated(t, s, 20*time.Minute).snapshot().Profile
	delete(old.Factors, "motion")
	r := newRater(old)
	old.Evidence = histogram{}
	var evidence float32
	for _, o := range s.walkers(20 * time.Minute) {
		evidence = averaged(evidence, r.evidence(&o), &o)
		old.Evidence.add(evidenceScale*evidence, Interval.Seconds())
	}
	c := restarted(t, uncalibrated(), func(stored *state) {
		stored.Profile, stored.Warm = old, true
		stored.Profile.Factors["of a later version"] = &statistics{}
	})
	tiny := s.walker()
	tiny.Motion[2] = -1 // Only the motion factor sees the size.
	for range 2 {
		wantRarities(t, watch(c, s.walkers(warmUpSeconds*time.Second*9/20)), 1, 0.3)
		if status, got := c.Status(), c.Rarity(c.Evidence(&tiny)); status.WarmingUp || status.Drift > 0.1 || got > 3 {
			t.Fatalf("while the factor warms up: %+v, and a tiny person has %v", status, got)
		}
		c = restarted(t, c, func(*state) {})
	}
	watch(c, s.walkers(time.Minute))
	if got := c.Rarity(c.Evidence(&tiny)); got < 5 {
		t.Errorf("afterwards a tiny person has %v", got)
	}
	wantRarities(t, watch(c, s.walkers(20*time.Minute)), 2, 0.25)
}

func TestDamagedDataIsRefused(t *testing.T) {
	good := formatOne(t)
	for want, data := range map[string][]byte{
		"unexpected end": good[:len(good)/2],
		"format 3":       bytes.Replace(good, []byte(`"format":1`), []byte(`"format":3`), 1),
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
	current, err := uncalibrated().MarshalBinary()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(current)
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
