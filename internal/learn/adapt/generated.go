package adapt

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// Each generated incident is rehearsed in so many scenes, and tested in so many others.
const rehearsalScenes, testScenes = 16, 20

// generatedIncident is something that a model must go on catching, though the site may never have seen it.
type generatedIncident struct {
	name  string
	act   scene.Act
	label acttrain.Label
	kind  event.Kind
}

var generatedIncidents = []generatedIncident{
	{"falls", scene.Collapse, acttrain.Fall, event.Fall},
	{"fights", scene.Fight, acttrain.Fight, event.Fight},
	{"runners", scene.Run, acttrain.Run, event.Unusual},
}

// generate returns a scene of eight seconds in which the act begins after two.
func generate(act scene.Act, seed int) pipeline.Recording {
	actors := []scene.Actor{{Act: act, From: 2 * time.Second}}
	if act == scene.Fight {
		actors = append(actors, actors[0])
	}
	s := scene.New(scene.Config{Seed: uint64(seed), Actors: actors})
	config := pipeline.Config{Resolution: s.Resolution(), FPS: s.FPS()}
	return pipeline.Recording{Config: config, Frames: func(yield func(pose.Frame, error) bool) {
		for frame := range s.Frames(8 * int(s.FPS())) {
			if !yield(frame, nil) {
				return
			}
		}
	}}
}

// generatedRehearsal returns the incidents, and ordinary people for a site that records none.
func generatedRehearsal() (videos []*acttrain.Video, _ error) {
	others := []generatedIncident{
		{act: scene.Walk, label: acttrain.Normal}, {act: scene.LieDown, label: acttrain.Other},
	}
	for _, incident := range append(others, generatedIncidents...) {
		for i := range rehearsalScenes {
			origin := acttrain.Origin{Source: "generated", Label: incident.label}
			video, err := acttrain.ReadRecording(origin, generate(incident.act, testScenes+i))
			if err != nil {
				return nil, err
			}
			videos = append(videos, video)
		}
	}
	return videos, nil
}
