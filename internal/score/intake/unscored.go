package intake

import "time"

const (
	// A camera is blind once it has shown people for this long, and in this many frames, without a score.
	blindAfter  = 5 * time.Second
	blindFrames = 10
	// An empty scene forgives one part in this many of its time, so that a night's stray detections do not add up.
	emptyPerForgiven = 50
)

// unscoredRun counts the frames with people since the last score.
type unscoredRun struct {
	frames int
	time   time.Duration
	blind  bool
}

// NoteScored takes whether anybody in the last admitted frame got a score.
func (in *Intake) NoteScored(scored bool) {
	run := &in.unscored
	wasBlind := run.blind
	switch {
	case scored:
		*run = unscoredRun{}
	case len(in.frame.People) == 0:
		run.time = max(run.time-in.frame.Elapsed/emptyPerForgiven, 0)
	default:
		run.frames++
		run.time += min(in.frame.Elapsed, time.Second)
		run.blind = run.blind || run.frames >= blindFrames && run.time >= blindAfter
	}
	if run.blind != wasBlind {
		in.survey.problems.set(&nobodyScored, run.blind)
	}
}
