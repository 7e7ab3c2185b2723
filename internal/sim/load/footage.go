package load

import (
	"fmt"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// maxDetections bounds footage to about 50 MB.
	maxDetections = 150_000
	// Footage loops, and at the seam everybody is a stranger to the tracker. This keeps seams rare.
	generatedSeconds = 120
	// shortestStay leaves out the fragments that a data set's own tracker made of some people.
	shortestStay = 2 // seconds
)

// Footage is a loop of frames without ids, ready to send. Each camera starts at another point of it.
type Footage struct {
	resolution pose.Resolution
	fps        float64
	frames     [][]*skelwatchv1.Detection
}

// FPS is the footage's own frame rate.
func (f *Footage) FPS() float64 { return f.fps }

// Frames returns the loop as a server would decode it.
func (f *Footage) Frames() []pose.Frame {
	frames := make([]pose.Frame, len(f.frames))
	for n, detections := range f.frames {
		for _, detection := range detections {
			frames[n].Detections = append(frames[n].Detections, pose.Detection{Skeleton: wire.Skeleton(detection.Joints)})
		}
	}
	return frames
}

// Generate films a scene.
func Generate(config scene.Config) *Footage {
	generated := scene.New(config)
	footage := &Footage{resolution: generated.Resolution(), fps: generated.FPS()}
	people := max(1, config.Walkers+len(config.Actors))
	for frame := range generated.Frames(max(1, min(int(generatedSeconds*footage.fps), maxDetections/people))) {
		footage.frames = append(footage.frames, wire.Frame(&frame).Detections)
	}
	return footage
}

// Compose overlays the people of real videos, so that every frame has the same number of them:
// when one's trajectory ends, the next one's starts. It takes the first video's resolution and rate.
func Compose(videos []*posefile.Video, people int) (*Footage, error) {
	resolution, fps := videos[0].Resolution, videos[0].FPS
	var all []*skelwatchv1.Detection
	for _, video := range videos {
		if err := video.RequireResolution(); err != nil {
			return nil, err
		}
		recording := pipeline.Recording{
			Config: pipeline.Config{Resolution: video.Resolution, FPS: video.FPS}, Frames: video.Frames(),
		}
		for trajectory, err := range pipeline.Segments(recording, resolution, fps) {
			if err != nil {
				return nil, err
			}
			if float64(len(trajectory.Skeletons)) < shortestStay*fps {
				continue
			}
			for _, skeleton := range trajectory.Skeletons {
				all = append(all, &skelwatchv1.Detection{Joints: wire.Joints(skeleton)})
			}
			if len(all) >= maxDetections {
				return overlay(all, resolution, fps, people)
			}
		}
	}
	return overlay(all, resolution, fps, people)
}

// overlay cuts a run of detections into one part for each person in the frame.
func overlay(all []*skelwatchv1.Detection, resolution pose.Resolution, fps float64, people int) (*Footage, error) {
	length := len(all) / people
	if float64(length) < shortestStay*fps {
		return nil, fmt.Errorf("the input has %.0f seconds of people who stay for %d seconds, too few for --people %d",
			float64(len(all))/fps, shortestStay, people)
	}
	footage := &Footage{resolution, fps, make([][]*skelwatchv1.Detection, length)}
	for n := range footage.frames {
		for person := range people {
			footage.frames[n] = append(footage.frames[n], all[person*length+n])
		}
	}
	return footage, nil
}
