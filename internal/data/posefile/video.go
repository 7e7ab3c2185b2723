package posefile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

// ErrNoIDs is the error of Trajectories for a video whose people have no track ids.
var ErrNoIDs = errors.New("the people have no track ids")

// Video is one camera's poses over one stretch of time. Each pass reads its files anew,
// and passes may run side by side. A pipe can be read once.
type Video struct {
	// Camera is the name of the folder around the video, which in classification data is its class.
	Camera string
	Name   string
	// Path is the video's place within the input.
	Path string
	// Resolution is zero when neither the options nor the file give it.
	Resolution pose.Resolution
	FPS        float64
	// AxesDeclared says that the options gave the order of x and y. Frames have x first either way.
	AxesDeclared bool

	input  *Input
	kind   kind
	files  []*File
	warned sync.Map
	// folder is the camera that the video's place names, where its header names one too.
	folder string
	// trackNames maps the ids of people whom the file calls by name to those names.
	trackNames sync.Map
}

// ID names the video in reports.
func (v *Video) ID() string { return v.Camera + "/" + v.Name }

// Class is the video's label in a data set that has a folder for each class, whatever camera its header names.
func (v *Video) Class() string { return cmp.Or(v.folder, v.Camera) }

// Live reports whether frames come as they are written to a pipe, so that results should not wait in a buffer.
func (v *Video) Live() bool { return v.kind.lines && v.isPipe() }

func (v *Video) isPipe() bool { return len(v.files) == 1 && v.files[0].pipe != nil }

// TrackName is the name that the file gives a track, such as "track_0", or "" if it gives only a number.
// It is known once a frame with the track has been read.
func (v *Video) TrackName(track int64) string {
	name, _ := v.trackNames.Load(track)
	text, _ := name.(string)
	return text
}

// Frames yields every frame from the file's first to its last, in order, valid and in pixels. A frame that the file
// leaves out is yielded empty, unless the file keeps only every few frames.
// The caller may keep them. An error ends the sequence.
func (v *Video) Frames() iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		if err := newReader(v, func(frame pose.Frame) bool { return yield(frame, nil) }).read(); err != nil {
			yield(pose.Frame{}, videoError{err})
		}
	}
}

// Trajectories yields each tracked person in the order of their ids, with frames rising.
func (v *Video) Trajectories() iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		trajectories, err := Group(v.Frames())
		if errors.Is(err, ErrNoIDs) {
			err = fmt.Errorf("%s: %w", v.place(), err)
		}
		if err != nil {
			yield(pose.Trajectory{}, err)
		}
		for _, trajectory := range trajectories {
			if !yield(trajectory, nil) {
				return
			}
		}
	}
}

// Group sorts the tracked detections of frames into trajectories, in the order of their ids.
// It returns ErrNoIDs when there are detections and none is tracked.
func Group(frames iter.Seq2[pose.Frame, error]) ([]pose.Trajectory, error) {
	type row struct {
		frame    int64
		skeleton *pose.Skeleton
	}
	rows := map[int64][]row{}
	anybody := false
	for frame, err := range frames {
		if err != nil {
			return nil, err
		}
		for i := range frame.Detections {
			anybody = true
			if d := &frame.Detections[i]; d.Tracked {
				rows[d.Track] = append(rows[d.Track], row{frame.Number, &d.Skeleton})
			}
		}
	}
	if anybody && len(rows) == 0 {
		return nil, ErrNoIDs
	}
	trajectories := make([]pose.Trajectory, len(rows))
	for i, track := range slices.Sorted(maps.Keys(rows)) {
		t := pose.Trajectory{
			Track:     track,
			Frames:    make([]int64, len(rows[track])),
			Skeletons: make([]pose.Skeleton, len(rows[track])),
		}
		for j, row := range rows[track] {
			t.Frames[j], t.Skeletons[j] = row.frame, *row.skeleton
		}
		trajectories[i] = t
	}
	return trajectories, nil
}

// HasIDs reports whether the people come with track ids. Unless the format tells, it reads the video's start.
func (v *Video) HasIDs() (bool, error) {
	if v.kind.byTrack {
		return true, nil
	}
	s, err := v.surveyStart()
	return s.tracked > 0 && !s.placeholders, err
}

// RequireResolution returns an error that says what to do when the resolution is unknown.
func (v *Video) RequireResolution() error {
	if v.Resolution != (pose.Resolution{}) {
		return nil
	}
	hint := ""
	if !v.Live() {
		s, err := v.surveyStart()
		if err != nil {
			return videoError{err}
		}
		if s.units == pixels && s.joints > 0 {
			hint = fmt.Sprintf(
				" (its joints reach x = %.0f and y = %.0f)",
				math.Ceil(float64(s.extent.Right)),
				math.Ceil(float64(s.extent.Bottom)),
			)
		}
		for _, problem := range s.refusals {
			if !errors.Is(problem, errNoResolution) {
				hint += "; also, " + problem.Error()
			}
		}
	}
	return videoError{fmt.Errorf("%s: %w%s", v.place(), errNoResolution, hint)}
}

// surveyStart reads no further than it takes to survey the video, and refuses nothing that the survey finds.
func (v *Video) surveyStart() (*survey, error) {
	r := newReader(v, func(frame pose.Frame) bool { return len(frame.Detections) == 0 })
	r.lenient, r.quiet = true, true
	return &r.survey, r.read()
}

// place names the video in messages.
func (v *Video) place() string {
	if len(v.files) == 1 {
		return v.files[0].Name
	}
	if len(v.input.Videos) == 1 {
		return v.input.name
	}
	return v.input.name + "/" + v.Path
}

// WarnOfProblem warns of a problem once, whether reading or scoring finds it first, and again if it gets graver.
func (v *Video) WarnOfProblem(place string, problem intake.Problem) {
	key := intake.Problem{Code: problem.Code, Severity: problem.Severity}
	if _, said := v.warned.LoadOrStore(key, true); said {
		return
	}
	consequence := ""
	if problem.Severity == intake.Unusable {
		consequence = " (no events are raised while this lasts)"
	}
	v.input.options.warn(fmt.Errorf("%s: %v%s", place, problem, consequence))
}

// warn says each thing once, however often the video is read.
func (v *Video) warn(err error) {
	if !v.Live() {
		if _, said := v.warned.LoadOrStore(err.Error(), true); said {
			return
		}
	}
	v.input.options.warn(err)
}
