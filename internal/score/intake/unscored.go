package intake

import "time"

// NobodyScored is the problem of a camera that sends people and gets no scores.
const NobodyScored Code = "nobody_scored"

// A camera is blind once it has sent people for this long, and in this many frames, without a score.
const (
	blindAfter  = 10 * time.Second
	blindFrames = 10
)

// unscoredRun counts the frames with people since the last score.
type unscoredRun struct {
	frames int
	time   time.Duration
}

// NoteScored takes whether anybody in the last admitted frame got a score.
func (in *Intake) NoteScored(scored bool) {
	run := &in.unscored
	switch {
	case scored:
		*run = unscoredRun{}
		in.problems = nil
	case len(in.frame.People) > 0:
		run.frames++
		run.time += min(in.frame.Elapsed, longestGap)
		if run.frames >= blindFrames && run.time >= blindAfter && in.problems == nil {
			in.problems = []Problem{{
				NobodyScored, Degraded, "people are sent, but nobody is followed for long enough to be scored",
				"send at least one frame a second, with four or more joints of each person",
			}}
		}
	}
}
