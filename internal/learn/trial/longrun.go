package trial

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// secondsBetweenVideos is long enough that nobody is followed from one video into the next.
const secondsBetweenVideos = 15

// CameraRun is what one camera, or all together, made of a long run.
type CameraRun struct {
	Camera    string `json:"camera,omitempty"`
	Incidents int    `json:"incidents"`
	Caught    int    `json:"caught"`
	// FalseAlarms came in Hours without an incident: the normal videos, and the rest of the labelled ones.
	// An alarm is false if its event touches no anomalous frame.
	FalseAlarms int     `json:"false_alarms"`
	Hours       float64 `json:"hours"`
	// FalseInLabelled of them came in the labelled videos.
	FalseInLabelled int `json:"false_in_labelled"`
	// Level is the camera's at the end.
	Level float32 `json:"level,omitempty"`
}

// LongRun is the sum over the cameras, with each camera's own.
type LongRun struct {
	CameraRun
	Cameras []CameraRun `json:"cameras"`
}

// RunLong plays each camera's normal videos and then its labelled ones through one live stream, with nothing marked.
func RunLong(
	ctx context.Context, scorer *pipeline.Scorer, set *dataset.Dataset, rules event.Rules, retrack bool,
) (*LongRun, error) {
	byCamera := map[string][]*dataset.Video{}
	for _, video := range set.Training {
		byCamera[video.Camera] = append(byCamera[video.Camera], video)
	}
	for _, video := range set.Testing {
		if video.Mask != nil {
			byCamera[video.Camera] = append(byCamera[video.Camera], video)
		}
	}
	var all LongRun
	for _, camera := range slices.Sorted(maps.Keys(byCamera)) {
		run, err := runCamera(ctx, scorer, byCamera[camera], rules, retrack)
		if err != nil {
			return nil, err
		}
		all.Cameras = append(all.Cameras, run)
		all.Incidents += run.Incidents
		all.Caught += run.Caught
		all.FalseAlarms += run.FalseAlarms
		all.FalseInLabelled += run.FalseInLabelled
		all.Hours += run.Hours
	}
	return &all, nil
}

// liveCamera takes one video after another as one stream.
type liveCamera struct {
	stream   *pipeline.Stream
	detector *event.Detector
	// next is the stream's number for the next video's first frame.
	next int64
}

func runCamera(
	ctx context.Context, scorer *pipeline.Scorer, videos []*dataset.Video, rules event.Rules, retrack bool,
) (CameraRun, error) {
	first := videos[0]
	run := CameraRun{Camera: first.Camera}
	stream, err := scorer.NewStream(liveConfig(first, retrack))
	if err != nil {
		return run, err
	}
	camera := liveCamera{stream: stream, detector: newDetector(first, rules, event.History{})}
	for _, video := range videos {
		if video.Resolution != first.Resolution || video.FPS != first.FPS {
			return run, fmt.Errorf("videos %s and %s are one camera's, but differ in size or rate", first.ID(), video.ID())
		}
		if err := camera.play(ctx, video, &run); err != nil {
			return run, fmt.Errorf("video %s: %w", video.ID(), err)
		}
	}
	run.Level = camera.detector.Level()
	return run, nil
}

func (c *liveCamera) play(ctx context.Context, video *dataset.Video, run *CameraRun) error {
	var log eventLog
	// shift takes the video's frame numbers to the stream's.
	var shift int64
	frames := 0
	for frame, err := range video.Frames() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if frames == 0 {
			shift = c.next - frame.Number
		}
		frames++
		shifted := pose.Frame{Number: frame.Number + shift, Detections: frame.Detections}
		result, err := c.stream.Score(&shifted)
		if err != nil {
			return err
		}
		log.observe(c.detector, &shifted, result, frame.Number)
		c.next = shifted.Number + int64(secondsBetweenVideos*video.FPS)
	}
	c.detector.End()
	log.add(c.detector.Changes())
	run.add(video, &log, shift, frames)
	return nil
}

func (r *CameraRun) add(video *dataset.Video, log *eventLog, shift int64, frames int) {
	incidents, delays := log.catches(video)
	r.Incidents += incidents
	r.Caught += len(delays)
	normalFrames := max(frames, len(video.Mask))
	for _, anomalous := range video.Mask {
		if anomalous {
			normalFrames--
		}
	}
	r.Hours += float64(normalFrames) / video.FPS / 3600
	for _, e := range log.events {
		length := int64(len(video.Mask))
		during := video.Mask[min(e.Start.Frame-shift, length):min(e.Last.Frame-shift+1, length)]
		if e.Alarm && !slices.Contains(during, true) {
			r.FalseAlarms++
			if video.Mask != nil {
				r.FalseInLabelled++
			}
		}
	}
}

// Print writes a row for each camera, and one for all.
func (l *LongRun) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CAMERA\tINCIDENTS CAUGHT\tFALSE ALARMS\tIN LABELLED VIDEOS\tNORMAL HOURS\tLAST LEVEL")
	row := func(r CameraRun, name, level string) {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%.2f\t%s\n",
			name, caughtText(r.Caught, r.Incidents), r.FalseAlarms, r.FalseInLabelled, r.Hours, level)
	}
	for _, camera := range l.Cameras {
		row(camera, camera.Camera, fmt.Sprintf("%.2f", camera.Level))
	}
	row(l.CameraRun, "all", "-")
	return table.Flush()
}
