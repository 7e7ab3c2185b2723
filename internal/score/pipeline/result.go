package pipeline

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Result is the answer to one frame.
type Result struct {
	Frame int64
	// Time is how long after the first frame this one was captured.
	Time time.Duration
	// Score is that of the most unusual person. The default score is then smoothed over time,
	// so it fades over a second when everybody is lost.
	Score  float32
	Scored bool
	// WarmingUp says that rarities are those of other cameras, while this one is being learned.
	WarmingUp bool
	// RestartUndone marks the first frame after a warm-up that ended by taking the old calibration back.
	RestartUndone bool
	// Model is the id of the model that answered.
	Model string
	// Taught names the model's taught acts, in their order in Person.Acts. The slice never changes.
	Taught []string
	// People has one entry for each detection, in the frame's order.
	People []Person
	// Admitted is the frame as it was scored, with what could be mended in it mended. Only a stream sets it.
	Admitted *pose.Frame
	// Problems lists what is wrong with the camera's input, gravest first. The slice never changes.
	Problems []intake.Problem
	// WithholdAlarms says that a problem makes the scores meaningless.
	WithholdAlarms bool

	// live can still explain the people, or is nil.
	live *liveCamera
}

// Person is the answer to one detection.
type Person struct {
	// Track counts only when Tracked is set. The tracker gives none to a duplicate or an empty skeleton.
	Track   int64
	Tracked bool
	Score   float32
	Scored  bool
	// Static marks a skeleton that has never moved, such as a poster's. Its default score is 0.
	Static bool
	// Acts says what the person seems to be doing. It needs no calibration and no warm-up.
	Acts acts.Probabilities
	// Explanation is set once it has been asked for.
	Explanation *Explanation
}

// takeHighest gives the frame the score of its highest person.
func (r *Result) takeHighest() {
	r.Score, r.Scored = 0, false
	for i := range r.People {
		r.Score = max(r.Score, r.People[i].Score)
		r.Scored = r.Scored || r.People[i].Scored
	}
}

// Explain tells why a detection has its score, which on a stream runs the model.
// It returns nil if there is no score, or if a batch call was not asked to explain.
func (r *Result) Explain(detection int) *Explanation {
	if r.live != nil {
		r.live.explain(detection, detection+1)
	}
	return r.People[detection].Explanation
}

// ExplainAll is Explain for everybody, at little more than the cost of one.
func (r *Result) ExplainAll() {
	if r.live != nil {
		r.live.explain(0, len(r.People))
	}
}

// Clone returns a copy that outlasts the stream's next frame, with the explanations asked for so far.
func (r *Result) Clone() Result {
	clone := *r
	clone.People = slices.Clone(r.People)
	clone.live = nil
	clone.Admitted = nil
	return clone
}
