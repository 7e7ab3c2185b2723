package acts

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// reference is the network for one person, in plain float64 loops.
type reference struct {
	weights []float32
	state   [StateSize]float64
}

func (r *reference) step(features *[FeatureSize]float32) []float64 {
	rest := r.weights
	layer := func(outputs int, activation func(float64) float64, input []float64) []float64 {
		out := make([]float64, outputs)
		for j := range out {
			sum := float64(rest[j])
			for i, x := range input {
				sum += x * float64(rest[(1+i)*outputs+j])
			}
			out[j] = activation(sum)
		}
		rest = rest[(1+len(input))*outputs:]
		return out
	}
	relu := func(x float64) float64 { return max(x, 0) }
	gate := func(x float64) float64 { return min(max(0.2*x+0.5, 0), 1) }
	var x []float64
	for _, feature := range features {
		x = append(x, float64(feature))
	}
	x = layer(embeddingSize, relu, layer(embeddingSize, relu, x))
	update := layer(StateSize, gate, slices.Concat(x, r.state[:]))
	reset := layer(StateSize, gate, slices.Concat(x, r.state[:]))
	for i := range reset {
		reset[i] *= r.state[i]
	}
	for i, candidate := range layer(StateSize, math.Tanh, slices.Concat(x, reset)) {
		r.state[i] = update[i]*r.state[i] + (1-update[i])*candidate
	}
	return layer(Logits, func(x float64) float64 { return x }, layer(summarySize, relu, r.state[:]))
}

func softplus(x float64) float64 { return math.Log1p(math.Exp(x)) }

func brawl(walkers int) *scene.Scene {
	fighter := scene.Actor{Act: scene.Fight, From: time.Second}
	return scene.New(scene.Config{Seed: 3, Walkers: walkers, Actors: []scene.Actor{fighter, fighter}})
}

// play returns the results by frame and person. The engine runs after every so many frames.
func play(n *Network, frames []pose.Frame, runEvery int) (results [][]Result) {
	engine := n.NewEngine()
	var tracks []*Track
	for range frames[0].Detections {
		tracks = append(tracks, new(Track))
	}
	for i, frame := range frames {
		for person, track := range tracks {
			engine.Add(track, &frame.Detections[person].Skeleton)
		}
		results = append(results, make([]Result, len(tracks)))
		engine.AddFrame(tracks, results[i])
		if (i+1)%runEvery == 0 {
			engine.Run()
		}
	}
	engine.Run()
	return results
}

func embeddedNetwork(t testing.TB) *Network {
	n, err := FromModel(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestEveryKernelAgreesWithPlainLoops(t *testing.T) {
	n, frames := embeddedNetwork(t), slices.Collect(brawl(1).Frames(60))
	defer func(name string) { _ = kernel.Use(name) }(kernel.Current().Name)
	for _, name := range kernel.Available() {
		if err := kernel.Use(name); err != nil {
			t.Fatal(err)
		}
		var measurer Measurer
		var features [FeatureSize]float32
		plain := reference{weights: n.Person}
		for i, people := range play(n, frames, 1) {
			measurer.Measure(&frames[i].Detections[0].Skeleton, &features)
			// The kernels' tanh is a rational approximation, and its error passes through 60 steps.
			if want := softplus(2 + plain.step(&features)[Anomaly]); math.Abs(float64(people[0].Evidence)-want) > 5e-3 {
				t.Fatalf("%s, frame %d: evidence %v, want %v", name, i, people[0].Evidence, want)
			}
		}
	}
}

func TestGatheringFramesChangesNoResult(t *testing.T) {
	n, frames := embeddedNetwork(t), slices.Collect(brawl(55).Frames(50))
	live, gathered := play(n, frames, 1), play(n, frames, 17)
	for i := range live {
		if !slices.Equal(live[i], gathered[i]) {
			t.Fatalf("frame %d differs", i)
		}
	}
}

func TestPlaceAndSizeInTheImageDoNotMatter(t *testing.T) {
	var near, far Measurer
	var want, got [FeatureSize]float32
	for frame := range brawl(0).Frames(60) {
		skeleton := frame.Detections[0].Skeleton
		near.Measure(&skeleton, &want)
		for i := range skeleton {
			skeleton[i].X = 3*skeleton[i].X + 500
			skeleton[i].Y = 3*skeleton[i].Y - 200
		}
		far.Measure(&skeleton, &got)
		for i := range want {
			if abs(got[i]-want[i]) > 0.01 { // Half a pixel is added to every body's spread.
				t.Fatalf("frame %d, feature %d: got %v, want %v", frame.Number, i, got[i], want[i])
			}
		}
	}
}

func TestAFightTakesTwoWithinReach(t *testing.T) {
	highest := func(apart float32) (fight float32) {
		frames := slices.Collect(brawl(0).Frames(150))
		for _, frame := range frames {
			for i := range frame.Detections[1].Skeleton {
				frame.Detections[1].Skeleton[i].X += apart
			}
		}
		for _, people := range play(embeddedNetwork(t), frames, 1) {
			fight = max(fight, min(people[0].Probabilities[Fight], people[1].Probabilities[Fight]))
		}
		return fight
	}
	if together, apart := highest(0), highest(1000); together < 0.5 || apart > 0.01 {
		t.Errorf("the same blows are a fight by %v within reach and by %v far apart", together, apart)
	}
}

func TestWildSkeletonsGiveProbabilities(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	frames := make([]pose.Frame, 300)
	for i := range frames {
		frames[i].Detections = make([]pose.Detection, 3)
		for person := range frames[i].Detections {
			spread := []float32{0, 1e-3, 100, 1e6}[random.IntN(4)]
			for j := range pose.Joints {
				joint := pose.Joint{X: spread * random.Float32(), Y: spread * random.Float32()}
				joint.Confidence = float32(random.IntN(2))
				frames[i].Detections[person].Skeleton[j] = joint
			}
		}
	}
	for i, people := range play(embeddedNetwork(t), frames, 1) {
		for _, r := range people {
			_, likeliest := r.Probabilities.Likeliest()
			if !(r.Evidence >= 0 && r.Evidence < 100 && likeliest >= 0 && likeliest <= 1) {
				t.Fatalf("frame %d: %+v", i, r)
			}
		}
	}
}

func TestTheGradientThroughTimeMatchesFiniteDifferences(t *testing.T) {
	const steps = 4
	n, random := New(2), rand.New(rand.NewPCG(2, 2))
	lessons, sequence := make([]Lesson, steps), NewSequence(steps)
	for i := range lessons {
		l := &lessons[i]
		l.First = i == 2
		for j := range l.Features {
			l.Features[j] = float32(random.NormFloat64())
		}
		for j := range l.Targets {
			l.Targets[j], l.Weights[j] = float32(random.IntN(2)), float32(random.IntN(3))
		}
		l.Put(sequence, i)
	}
	var plain reference
	definition := func() (loss float64) {
		for i, l := range lessons {
			if i == 0 || l.First {
				plain = reference{weights: n.Person}
			}
			for j, logit := range plain.step(&l.Features) {
				loss += float64(l.Weights[j]) * (softplus(logit) - float64(l.Targets[j])*logit) / steps
			}
		}
		return loss
	}
	loss, gradient := nn.NewLearner(n.PersonObjective(steps)).Gradient([][]float32{sequence})
	const tolerance, step = 2e-3, 1.0 / 4096 // The step is small, so that it seldom crosses a ReLU's corner.
	if want := definition(); math.Abs(loss-want) > tolerance {
		t.Errorf("loss %v, want %v", loss, want)
	}
	for i, want := range plain.state {
		if math.Abs(float64(sequence[i])-want) > tolerance {
			t.Fatalf("carried state %d is %v, want %v", i, sequence[i], want)
		}
	}
	for i := 0; i < len(n.Person); i += 97 {
		value := n.Person[i]
		n.Person[i] = value + step
		above := definition()
		n.Person[i] = value - step
		want := (above - definition()) / (2 * step)
		n.Person[i] = value
		if math.Abs(float64(gradient[i])-want) > tolerance {
			t.Errorf("gradient %d is %v, want %v", i, gradient[i], want)
		}
	}
}

func TestANetworkRidesInTheCheckpoint(t *testing.T) {
	m, own := model.Default(), New(5)
	if err := own.AddTo(m); err != nil {
		t.Fatal(err)
	}
	data, err := m.Marshal()
	if err == nil {
		m, err = model.Unmarshal(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	if n, err := FromModel(m); err != nil || n.ID() != own.ID() || n.Calibration != own.Calibration {
		t.Errorf("another network came back, or an error: %v", err)
	}
	whole := m.Sections[Section]
	for want, change := range map[string][2]string{
		"upgrade skelwatch":    {`"format":1`, `"format":2`},
		"bytes of weights":     {`"pair":"`, `"pair":"AAAA`},
		"calibration of fight": {`"fight"`, `"flight"`},
	} {
		m.Sections[Section] = bytes.Replace(whole, []byte(change[0]), []byte(change[1]), 1)
		if _, err := FromModel(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	delete(m.Sections, Section)
	if n, err := FromModel(m); err != nil || n.ID() != embeddedNetwork(t).ID() {
		t.Errorf("a checkpoint without a network did not borrow the embedded one: %v", err)
	}
}

func BenchmarkFrame(b *testing.B) {
	for name, people := range map[string]int{"10": 10, "48": 48, "300": 300} {
		b.Run(name, func(b *testing.B) {
			frames, engine := slices.Collect(brawl(people-2).Frames(100)), embeddedNetwork(b).NewEngine()
			tracks, results := make([]*Track, people), make([]Result, people)
			for i := range tracks {
				tracks[i] = new(Track)
			}
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				for i, track := range tracks {
					engine.Add(track, &frames[n%len(frames)].Detections[i].Skeleton)
				}
				engine.AddFrame(tracks, results)
				engine.Run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*people), "ns/person")
			b.ReportMetric(float64(unsafe.Sizeof(Track{})), "B/track")
		})
	}
}
