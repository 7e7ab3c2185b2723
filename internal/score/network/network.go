// Package network puts the neural networks behind one interface for the pipeline. Each network owns what it
// remembers of a person, so the pipeline knows nothing of features, embeddings or windows.
//
//	Prediction  MPED-RNN's error for the newest skeleton, a factor of the default score
//	Plain       the paper's score
//	Acts        the act network
package network

import (
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Network is safe for concurrent use.
type Network interface {
	// FPS is the rate of the rows that it reads. A row is a skeleton at that rate, in the model's pixels.
	FPS() float64
	// NewTrack starts a person. A network that reads windows runs one every stride rows.
	NewTrack(stride int) Track
	NewEngine() Engine
}

// Track is what a network remembers of one person. Only that network's engines can read it.
type Track interface {
	// Prefetch starts to bring the track into the processor's cache.
	Prefetch()
}

// Engine gathers the work of any number of cameras and runs it at once. One goroutine at a time may use it.
// Once warm, it does not allocate.
type Engine interface {
	// Add gives a track its next rows, and does not keep them.
	Add(track Track, rows []pose.Skeleton)
	// Ask has the network's part of out filled in, by the next Run at the latest, as of the rows added so far.
	Ask(track Track, out *Output)
	// EndScene says that the people asked about since the last call are in view together.
	EndScene()
	// End says that a person is gone. The track must not be used again.
	End(track Track)
	// Run does the work that waits, and returns the number of MPED-RNN's windows in it.
	Run() (windows int)
}

// Output is what the networks make of one person in one frame.
type Output struct {
	// Error is MPED-RNN's, if HasError is set: its log for Prediction, and the score for Plain.
	Error    float32
	HasError bool
	// Acts and ActEvidence are the act network's.
	Acts        acts.Probabilities
	ActEvidence float32
}

// Schedule says when an engine runs.
type Schedule int

const (
	// Live engines run after each frame of a track.
	Live Schedule = iota
	// Batch engines may gather many frames first.
	Batch
)

// pool holds some tracks of people who have left, so that no camera keeps enough for its busiest moment.
type pool[T any] chan *T

func newPool[T any]() pool[T] { return make(chan *T, 256) }

// get returns a track as it was left, or a zero one.
func (p pool[T]) get() *T {
	select {
	case track := <-p:
		return track
	default:
		return new(T)
	}
}

func (p pool[T]) put(track *T) {
	select {
	case p <- track:
	default:
	}
}

// emptied also drops the references, so that an idle engine keeps no camera's memory alive.
func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}
