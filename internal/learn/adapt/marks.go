package adapt

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// MarkedEvent is an event and what an operator found it to be: a false alarm, or something with a label.
type MarkedEvent struct {
	Incident string
	Kind     event.Kind
	// Act names the act that it looked like, if any.
	Act string
	// Level is its camera's alarm level at the time.
	Level                float32
	Tracks               []int64
	StartFrame, EndFrame int64
	FalseAlarm           bool
	Label                string
	// Clip is nil if the server no longer has it.
	Clip *clip.Clip
}

// level is the one at which to replay the event. For one that the default score cannot have, such as a plain score's,
// it is 0, which stands for a new camera's.
func (e *MarkedEvent) level() float32 {
	if e.Level > 1 && e.Level < math.MaxFloat32 {
		return e.Level
	}
	return 0
}

// recording returns the frames from so long before the event to so long after it, with everybody in them or with
// only the people concerned.
func (e *MarkedEvent) recording(before, after time.Duration, everybody bool) pipeline.Recording {
	start, end := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
	for _, frame := range e.Clip.Frames {
		if frame.Number >= e.StartFrame && frame.Number <= e.EndFrame {
			start = min(start, frame.Offset-before)
			end = max(end, frame.Offset+after)
		}
	}
	config := pipeline.Config{Camera: e.Clip.Camera, Resolution: e.Clip.Resolution, FPS: e.Clip.FPS, AxesDeclared: true}
	return pipeline.Recording{Config: config, Frames: func(yield func(pose.Frame, error) bool) {
		for i := range e.Clip.Frames {
			frame := &e.Clip.Frames[i]
			if frame.Offset >= start && frame.Offset <= end && !yield(e.poseFrame(frame, everybody), nil) {
				return
			}
		}
	}}
}

func (e *MarkedEvent) poseFrame(f *clip.Frame, everybody bool) pose.Frame {
	frame := pose.Frame{Number: f.Number, Time: time.Unix(0, 0).Add(f.Offset)}
	for _, person := range f.People {
		if everybody || slices.Contains(e.Tracks, person.Track) {
			detection := pose.Detection{Skeleton: person.Skeleton, Track: person.Track, Tracked: true}
			frame.Detections = append(frame.Detections, detection)
		}
	}
	return frame
}

// aboutMovement reports whether a kind of event is raised by how people move, and not by where they are.
func aboutMovement(kind event.Kind) bool {
	return kind.IsTaught() || slices.Contains([]event.Kind{event.Unusual, event.Fall, event.Down, event.Fight}, kind)
}

// builtIn maps the usual words for the built-in acts to them.
var builtIn = map[string]acttrain.Label{
	"fall": acttrain.Fall, "falls": acttrain.Fall, "falling": acttrain.Fall, "fell": acttrain.Fall,
	"fight": acttrain.Fight, "fights": acttrain.Fight, "fighting": acttrain.Fight,
	"run": acttrain.Run, "running": acttrain.Run, "ride": acttrain.Ride, "riding": acttrain.Ride,
}

const (
	// falseAlarms is the name of their class. No label has a name with a space.
	falseAlarms = "false alarm"
	// fewestExamples is how many incidents teach an act.
	fewestExamples = 5
	// heldOutEvery is the step between the incidents of a class that are kept for the comparison.
	heldOutEvery = 3
)

// class is the marked events of one name.
type class struct {
	name string
	// label is Normal for false alarms, and Other for a taught act.
	label             acttrain.Label
	training, heldOut []*MarkedEvent
}

func (e *MarkedEvent) className() string {
	if e.FalseAlarm {
		return falseAlarms
	}
	name := acts.NameOf(e.Label)
	if label, known := builtIn[name]; known {
		return string(label)
	}
	return name
}

// sortMarks sorts the usable events into classes, and says through note what it leaves out.
// taught names the acts that the model has already.
func sortMarks(events []*MarkedEvent, taught []string, note func(string, ...any)) (classes []class) {
	byName := groupByName(events, note)
	room := acts.MaxTaught - len(taught)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		c := class{name: name, label: acttrain.Other}
		incidents := c.split(byName[name])
		_, notAKind := event.ParseKind(name)
		switch {
		case name == falseAlarms:
			c.label = acttrain.Normal
		case builtIn[name] != "":
			c.label = builtIn[name]
		case notAKind == nil || acts.CheckName(name) != nil:
			note("%q is not taught, as it is built in or cannot name an act.", byName[name][0].Label)
			continue
		case incidents < fewestExamples:
			note("%q is not taught: it has %d marked incidents, and needs %d.", name, incidents, fewestExamples)
			continue
		case slices.Contains(taught, name):
		case room == 0:
			note("%q is not taught: a model holds at most %d taught acts.", name, acts.MaxTaught)
			continue
		default:
			room--
		}
		classes = append(classes, c)
	}
	return classes
}

func groupByName(events []*MarkedEvent, note func(string, ...any)) map[string][]*MarkedEvent {
	confirmed := map[string]bool{}
	for _, e := range events {
		confirmed[e.Incident] = confirmed[e.Incident] || e.Label != ""
	}
	byName := map[string][]*MarkedEvent{}
	var withoutClip, notMovement int
	for _, e := range events {
		switch {
		case e.Clip == nil || len(e.Clip.Frames) == 0:
			withoutClip++
		case e.FalseAlarm && (!aboutMovement(e.Kind) || confirmed[e.Incident]):
			notMovement++
		case e.FalseAlarm || e.Label != "":
			byName[e.className()] = append(byName[e.className()], e)
		}
	}
	if withoutClip > 0 {
		note("Marked events left out because the server no longer has their clips: %d.", withoutClip)
	}
	if notMovement > 0 {
		note("False alarms left out because a zone raised them or their incident was real: %d.", notMovement)
	}
	return byName
}

// split holds out every third incident with all its events, and returns the number of incidents. It counts from the
// oldest, so that later marks do not move what an earlier run learned from into the comparison.
func (c *class) split(events []*MarkedEvent) int {
	numbers := map[string]int{}
	for _, e := range events {
		if numbers[e.Incident] == 0 {
			numbers[e.Incident] = len(numbers) + 1
		}
		if numbers[e.Incident]%heldOutEvery == 0 {
			c.heldOut = append(c.heldOut, e)
		} else {
			c.training = append(c.training, e)
		}
	}
	return len(numbers)
}

// margins is how much of a clip before and after an event shows what its mark says.
func (c *class) margins() (before, after time.Duration) {
	if c.label == acttrain.Normal || c.label == acttrain.Fall {
		return 3 * time.Second, 2 * time.Second
	}
	return time.Second, 0
}
