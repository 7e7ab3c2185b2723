package acttrain

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/skelwatch/skelwatch/model/acts"
)

// rarities is how many stretches without an act the probabilities expect for each one with it.
// Training videos are full of acts, and a camera's day is not.
var rarities = [acts.Count]float64{acts.Fall: 15, acts.Lying: 10, acts.Fight: 110, acts.Run: 10, acts.Ride: 10}

const (
	// stretchRows is the length of a stretch without an act, whose highest logit is one example.
	stretchRows = 5 * acts.FPS
	// calibrationClips is how many clips calibrate the acts that last.
	calibrationClips = 4000
	// An act with fewer examples of either kind keeps its calibration.
	fewestExamples = 20
)

// examples are logits with an act, and without it.
type examples struct{ with, without []float64 }

// Calibrate fits each act's probability by Platt scaling, on videos that the network has not learned from.
// A fall or a fight is judged by its highest logit, since that raises the alarm. The other acts are judged row by row.
func Calibrate(n *acts.Network, heldOut []*Video) error {
	var all [acts.Count]examples
	engine := n.NewEngine()
	for _, v := range heldOut {
		results := v.play(engine)
		all[acts.Fall].addPeaks(results, acts.Fall, v.Label, Fall)
		all[acts.Fight].addPeaks(results, acts.Fight, v.Label, Fight)
	}
	if clips := newSampler(heldOut); clips.pools[Normal] != nil {
		addRows(&all, engine, clips)
	}
	for act := range acts.Count {
		if e := all[act]; len(e.with) >= fewestExamples && len(e.without) >= fewestExamples {
			platt, err := e.fit(rarities[act])
			if err != nil {
				return fmt.Errorf("calibrating %s: %w", act, err)
			}
			n.Calibration[act] = platt
		}
	}
	return nil
}

func (e *examples) addPeaks(results [][]acts.Result, act acts.Act, label, wanted Label) {
	switch label {
	case wanted:
		e.with = appendPeak(e.with, results, act)
	case Fall, Fight: // People fall in fights.
	default:
		for stretch := range slices.Chunk(results, stretchRows) {
			e.without = appendPeak(e.without, stretch, act)
		}
	}
}

// appendPeak appends the highest logit, if anybody was seen.
func appendPeak(peaks []float64, results [][]acts.Result, act acts.Act) []float64 {
	peak := math.Inf(-1)
	for _, people := range results {
		for i := range people {
			peak = max(peak, float64(people[i].Logits[act]))
		}
	}
	if math.IsInf(peak, -1) {
		return peaks
	}
	return append(peaks, peak)
}

func addRows(all *[acts.Count]examples, engine *acts.Engine, clips *sampler) {
	d := dice{rand.New(rand.NewPCG(0, 0))}
	var c clip
	for range calibrationClips {
		c = clips.draw(d, c)
		c = c[:1+d.IntN(len(c))]
		person, result := new(acts.Track), make([]acts.Result, 1)
		for i := range c {
			engine.Add(person, &c[i].skeleton)
			engine.AddFrame([]*acts.Track{person}, result)
		}
		engine.Run()
		for _, act := range [...]acts.Act{acts.Lying, acts.Run, acts.Ride} {
			switch logit := float64(result[0].Logits[act]); c[len(c)-1].truths[act] {
			case yes:
				all[act].with = append(all[act].with, logit)
			case no:
				all[act].without = append(all[act].without, logit)
			}
		}
	}
}

// fit is a logistic regression in which the examples without the act weigh rarity times as much as those with it.
func (e examples) fit(rarity float64) (acts.Platt, error) {
	// An act that the network all but missed, say for want of a track, tells nothing of the slope near the alarm.
	const missed = -4
	noticed := slices.DeleteFunc(slices.Clone(e.with), func(logit float64) bool { return logit <= missed })
	// The penalty keeps the slope finite when the examples can be parted without error.
	const penalty = 1e-3
	totalLoss := func(logits []float64, sign float64, x []float64) (loss float64) {
		for _, logit := range logits {
			loss += math.Log1p(math.Exp(sign * (math.Exp(x[0])*logit + x[1])))
		}
		return loss
	}
	// The slope is fitted as its logarithm, so that it stays positive.
	problem := optimize.Problem{Func: func(x []float64) float64 {
		with := totalLoss(noticed, -1, x) / float64(len(e.with))
		without := totalLoss(e.without, 1, x) / float64(len(e.without))
		return with + rarity*without + penalty*(x[0]*x[0]+x[1]*x[1]/10)
	}}
	best, err := optimize.Minimize(problem, []float64{0, 0}, nil, &optimize.NelderMead{})
	if err != nil {
		return acts.Platt{}, err
	}
	return acts.Platt{Slope: float32(math.Exp(best.X[0])), Offset: float32(best.X[1])}, nil
}
