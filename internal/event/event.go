package event

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Moment is one frame of a stream.
type Moment struct {
	Frame int64
	// Offset is the time since the stream's first frame.
	Offset time.Duration
	// Time is the frame's own time, or else when it was observed.
	Time time.Time
}

// Ending says why an event ended. It is empty while the event is open.
type Ending string

// The endings.
const (
	Over        Ending = "over"        // it stopped happening
	Rose        Ending = "rose"        // the person who was down was seen to get up
	Closed      Ending = "closed"      // by an operator
	Interrupted Ending = "interrupted" // the stream stopped
	Superseded  Ending = "superseded"  // an event that names the act took over
	Disarmed    Ending = "disarmed"    // by a schedule, a mute or a change of the rules
)

// Event is one kind of thing happening to some people, as far as it has gone.
type Event struct {
	ID   string
	Kind Kind
	// Incident is the ID of the first event about the same people, which may be this one.
	Incident string
	// Earlier holds the kinds of the incident's events before this one.
	Earlier []Kind
	// Alarm says that somebody should be told: the event is its incident's first, or its first emergency.
	Alarm bool
	// Revision is 1 at the start, and rises with each update and at the end.
	Revision int
	Ending   Ending

	// Summary tells a person what happened, in one line. It may hold the name of a zone.
	Summary string
	// Act is the name of the act that it looks like, or empty.
	Act            string
	ActProbability float32
	// Zone is the name of the zone or line whose rule raised the event, or else of a zone that it began in.
	Zone string

	// Start and Last are the first and the latest frame in which it was happening.
	Start, Peak, Last Moment
	// Strength is the peak's, in the kind's own unit: a score, a probability or a number of people.
	Strength float32
	// Track is the main person at the peak. Score, Box and Explanation are that person's, then.
	Track int64
	Score float32
	Box   pose.Box
	// Explanation is nil if the peak was not explained.
	Explanation *pipeline.Explanation
	// Tracks is everybody concerned, in order of appearance.
	Tracks []int64

	// Level, Model and WarmingUp are as they were at the start.
	Level     float32
	Model     string
	WarmingUp bool

	// Footage is what Complete cuts the clip from. Whoever is short of memory may drop it.
	Footage *clip.Snapshot
	// Clip and Classification are set by Complete.
	Clip           *clip.Clip
	Classification *classify.Verdict
}

// Ended reports whether this is the event's last revision.
func (e *Event) Ended() bool { return e.Ending != "" }

// Complete cuts the event's clip and, given a classifier, classifies the people concerned.
// It takes far longer than a frame does, and may be called from any goroutine.
func (e *Event) Complete(classifier *classify.Classifier) error {
	if classifier == nil {
		e.cutClip()
		return nil
	}
	return e.CompleteWith(func(fps float64, people []pose.Trajectory) (*classify.Verdict, error) {
		verdict, err := classifier.Classify(e.Clip.Resolution, fps, people...)
		if err != nil {
			return nil, err
		}
		return &verdict, nil
	})
}

// CompleteWith is Complete for a classifier that is elsewhere. The people's frame numbers rise by fps a second.
func (e *Event) CompleteWith(verdictOn func(fps float64, people []pose.Trajectory) (*classify.Verdict, error)) error {
	if e.Footage == nil {
		return nil
	}
	e.cutClip()
	people, fps := e.Clip.Narrow(e.Start.Frame, e.Last.Frame, e.People()).Trajectories()
	var err error
	e.Classification, err = verdictOn(fps, people)
	return err
}

func (e *Event) cutClip() {
	if e.Footage != nil {
		e.Clip = e.Footage.Cut(e.People())
		e.Footage = nil
	}
}

// People returns the tracks of the people concerned, the main one first.
func (e *Event) People() []int64 {
	people := []int64{e.Track}
	for _, track := range e.Tracks {
		if track != e.Track {
			people = append(people, track)
		}
	}
	return people
}
