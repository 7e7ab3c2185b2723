package acttrain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Label says what a whole video shows.
type Label string

// The labels.
const (
	// Normal is ordinary life. Made-up anomalies are made from it.
	Normal Label = "normal"
	// Other is neither a fall nor a fight, but may be unusual in other ways, as sport is.
	Other Label = "other"
	Fall  Label = "fall"
	Fight Label = "fight"
	Run   Label = "run"
	Ride  Label = "ride"
)

// Labels lists them all.
var Labels = []Label{Normal, Other, Fall, Fight, Run, Ride}

// LabelOf returns the label that a folder's name gives to the videos in it. Any unknown name gives Other.
func LabelOf(folder string) Label {
	if label := Label(strings.ToLower(folder)); slices.Contains(Labels, label) {
		return label
	}
	return Other
}

// Origin says which video this is and what it shows.
type Origin struct {
	// Source names the data set. Sampling evens out the sizes of sources.
	Source string
	Name   string
	Label  Label
	// AllNormal says that the source holds nothing but ordinary life.
	AllNormal bool
}

// Video is a labelled video's people, at the network's rate.
type Video struct {
	Origin
	Tracks []pose.Trajectory
}

// Read tracks a video's people as a live stream would.
func (l Labelled) Read() (*Video, error) {
	video := l.File
	if err := video.RequireResolution(); err != nil {
		return nil, err
	}
	config := pipeline.Config{Resolution: video.Resolution, FPS: video.FPS}
	v, err := ReadRecording(l.Origin, pipeline.Recording{Config: config, Frames: video.Frames()})
	if err != nil {
		return nil, fmt.Errorf("video %s: %w", video.ID(), err)
	}
	return v, nil
}

// ReadRecording is Read for frames that come from no file.
func ReadRecording(origin Origin, recording pipeline.Recording) (*Video, error) {
	recording.Stitch = true
	v := &Video{Origin: origin}
	for track, err := range pipeline.Segments(recording, recording.Resolution, acts.FPS) {
		if err != nil {
			return nil, err
		}
		v.Tracks = append(v.Tracks, track)
	}
	return v, nil
}

// rowCount is the number of rows from the video's start to its last person.
func (v *Video) rowCount() (rows int) {
	for _, track := range v.Tracks {
		rows = max(rows, int(track.Frames[len(track.Frames)-1])+1)
	}
	return rows
}

// play runs the video's people through the network together, and returns the results by row and person.
func (v *Video) play(engine *acts.Engine) [][]acts.Result {
	type appearance struct {
		track    *acts.Track
		skeleton *pose.Skeleton
	}
	rows := make([][]appearance, v.rowCount())
	for _, trajectory := range v.Tracks {
		track := new(acts.Track)
		for i, row := range trajectory.Frames {
			rows[row] = append(rows[row], appearance{track, &trajectory.Skeletons[i]})
		}
	}
	results := make([][]acts.Result, len(rows))
	var inView []*acts.Track
	for row, people := range rows {
		inView = inView[:0]
		for _, person := range people {
			engine.Add(person.track, person.skeleton)
			inView = append(inView, person.track)
		}
		results[row] = make([]acts.Result, len(people))
		engine.AddFrame(inView, results[row])
	}
	engine.Run()
	return results
}
