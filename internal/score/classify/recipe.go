// Package classify says what kind of act a person's movement looks like, after Matei, Talavera and Aghaei,
// "Crime scene classification from skeletal trajectory analysis in surveillance settings".
//
// A trajectory is cut into windows (recipe.go). Each becomes a record (records.go, states.go), from which a network
// (network.go) computes logits. A Classifier holds one network for each fold that it was trained in,
// and its Verdict rests on their mean logits over all the windows.
//
// Package corpus labels the trajectories to learn from, fit trains a Classifier, and report measures it.
package classify

import (
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Recipe is a kind of classifier.
type Recipe string

// The recipes.
const (
	// Pooled is a linear layer on statistics of posture and velocity, pooled over long windows.
	Pooled Recipe = "pooled"
	// Acts is a linear layer on the act network's states, pooled over all that is seen of a person.
	Acts Recipe = "acts"
	// Logits is Acts on nothing but the act network's few logits, which mean the same on every camera.
	Logits Recipe = "logits"
	// Combined is Pooled with the act network's states, pooled over the same windows.
	Combined Recipe = "combined"
	// Encoded is the paper's MPED-C and MPED-NC: a head on the frozen encoder's states.
	Encoded Recipe = "encoded"
	// FineTuned is Encoded with a copy of the encoder that learns too.
	FineTuned Recipe = "fine-tuned"
	// Decoded is the paper's LSTM on the reconstructed window.
	Decoded Recipe = "decoded"
)

// pooledSeconds is the length of the longest window of Pooled and Combined.
const pooledSeconds = 1.6

// Linear reports whether the recipe is a linear layer on standardised statistics. Those do not run the MPED-RNN.
func (r Recipe) Linear() bool { return r == Pooled || r.ReadsActs() }

// ReadsActs reports whether the recipe runs an act network.
func (r Recipe) ReadsActs() bool { return r.readsOnlyActs() || r == Combined }

func (r Recipe) readsOnlyActs() bool { return r == Acts || r == Logits }

// Join returns one person's runs as the recipe reads them: as one for Acts and Logits, and else each by itself.
func (r Recipe) Join(runs [][]pose.Skeleton) [][]pose.Skeleton {
	if !r.readsOnlyActs() {
		return runs
	}
	return [][]pose.Skeleton{joinRuns(runs)}
}

// Check reports a recipe that is unknown, or that needs a part which the model lacks.
func (r Recipe) Check(m *model.Model) error {
	switch {
	case !slices.Contains([]Recipe{Pooled, Acts, Logits, Combined, Encoded, FineTuned, Decoded}, r):
		return fmt.Errorf("unknown recipe %.40q", r)
	case !r.Linear() && m.Architecture == model.Autoencoder:
		return fmt.Errorf("the %s recipe needs a recurrent model, and this one is an autoencoder", r)
	case r == Decoded && (m.PredictOnly || !m.Has(model.Image)):
		return fmt.Errorf("the %s recipe needs a model that reconstructs joints in the image, and this one does not", r)
	}
	return nil
}

// Windows cuts unbroken runs of skeletons, in the model's resolution and rate, into those that are classified.
func (r Recipe) Windows(m *model.Model, runs ...[]pose.Skeleton) (windows [][]pose.Skeleton) {
	for _, run := range runs {
		if len(run) < m.Window {
			continue
		}
		length, stride := m.Window, 1
		switch r {
		case Acts, Logits:
			length = len(run)
		case Pooled, Combined:
			length = min(len(run), max(int(pooledSeconds*m.FPS), m.Window, 2))
			stride = max(length/2, 1)
		}
		// The windows are spread evenly, so that the last ends with the run.
		spare := len(run) - length
		steps := (spare + stride - 1) / stride
		for i := 0; i <= steps; i++ {
			if window := run[i*spare/max(steps, 1):][:length]; showsLimb(window) {
				windows = append(windows, window)
			}
		}
	}
	return windows
}

func showsLimb(window []pose.Skeleton) bool {
	for i := range window {
		for _, limb := range limbs {
			if window[i][limb.from].Present() && window[i][limb.to].Present() {
				return true
			}
		}
	}
	return false
}

// RecordSize is the number of values that a network reads of one window.
func (r Recipe) RecordSize(m *model.Model) (size int) {
	switch r {
	case Pooled:
		return summarySize
	case Acts, Logits:
		return r.actsSummarySize()
	case Combined:
		return summarySize + r.actsSummarySize()
	case FineTuned:
		return m.Window * model.FeatureSize
	case Decoded:
		return m.Window * imageSize
	}
	if m.Has(model.Global) {
		size += m.HiddenGlobal
	}
	if m.Has(model.Local) {
		size += m.HiddenLocal
	}
	return size
}

const imageSize = 2 * pose.Joints
