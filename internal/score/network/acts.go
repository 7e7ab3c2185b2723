package network

import (
	"slices"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Acts returns the act network. It suits either Schedule.
func Acts(n *acts.Network) Network { return &actNetwork{network: n, spare: newPool[acts.Track]()} }

type actNetwork struct {
	network *acts.Network
	spare   pool[acts.Track]
}

func (*actNetwork) FPS() float64 { return acts.FPS }

func (n *actNetwork) NewTrack(int) Track {
	track := n.spare.get()
	*track = acts.Track{}
	return track
}

func (n *actNetwork) NewEngine() Engine {
	return &actEngine{engine: n.network.NewEngine(), spare: n.spare}
}

type actEngine struct {
	engine       *acts.Engine
	spare        pool[acts.Track]
	scene, ended []*acts.Track
	// results[i] is where the engine writes the answer for outputs[i].
	outputs []*Output
	results []*acts.Result
	// memory backs the results. When it is outgrown, those that wait stay in the old one.
	memory []acts.Result
}

func (e *actEngine) Add(track Track, rows []pose.Skeleton) {
	for i := range rows {
		e.engine.Add(track.(*acts.Track), &rows[i])
	}
}

func (e *actEngine) Ask(track Track, out *Output) {
	e.scene = append(e.scene, track.(*acts.Track))
	e.outputs = append(e.outputs, out)
}

func (e *actEngine) EndScene() {
	first := len(e.memory)
	e.memory = slices.Grow(e.memory, len(e.scene))[:first+len(e.scene)]
	for i := first; i < len(e.memory); i++ {
		e.results = append(e.results, &e.memory[i])
	}
	e.engine.AddFrame(e.scene, e.memory[first:])
	e.scene = emptied(e.scene)
}

func (e *actEngine) End(track Track) { e.ended = append(e.ended, track.(*acts.Track)) }

func (e *actEngine) Run() int {
	e.engine.Run()
	for i, out := range e.outputs {
		out.Acts = e.results[i].Probabilities
		out.ActEvidence = e.results[i].Evidence
	}
	for _, track := range e.ended {
		e.spare.put(track)
	}
	e.outputs = emptied(e.outputs)
	e.results = emptied(e.results)
	e.ended = emptied(e.ended)
	e.memory = e.memory[:0]
	return 0
}
