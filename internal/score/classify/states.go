package classify

import (
	"math"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// A summary has the mean, the maximum and the minimum of each of the act network's states, and then of its logits.
const stateSummarySize, logitSummarySize = 3 * acts.StateSize, 3 * acts.Logits

func (r Recipe) actsSummarySize() int {
	if r == Logits {
		return logitSummarySize
	}
	return stateSummarySize + logitSummarySize
}

// summariseStates runs the act network over each window, and pools its values over time into the end of that
// window's record. The statistics of a window in which it sees nobody are NaN.
func (r *Reader) summariseStates(windows [][]pose.Skeleton, records [][]float32) {
	size := r.section.Recipe.actsSummarySize()
	summaries := make([][]float32, len(windows))
	sequences := make([][]pose.Skeleton, len(windows))
	for i, record := range records {
		summaries[i] = record[len(record)-size:]
		for j := range summaries[i] {
			summaries[i][j] = float32(math.NaN())
		}
		sequences[i] = r.atActsRate(windows[i])
	}
	counts := make([]float32, len(windows))
	r.acts.Read(sequences, func(window, row int, a *acts.Activations) {
		// A first row has no velocities.
		if row > 0 && a.Seen {
			counts[window]++
			if r.section.Recipe != Logits {
				pool(summaries[window], a.State, counts[window])
			}
			pool(summaries[window][size-logitSummarySize:], a.Logits, counts[window])
		}
	})
}

// logitEmphasis gives the few logits about as much variance in all as the many states.
const logitEmphasis = 3

// emphasiseLogits makes the logits cheaper than the states under the penalty on weights. They were trained to mean the
// same on every camera, so a class that they explain is learned from few videos, and carries over to other rooms.
func emphasiseLogits(summary []float32) {
	for i := len(summary) - logitSummarySize; i < len(summary); i++ {
		summary[i] *= logitEmphasis
	}
}

// pool adds the count-th values to their running means, maxima and minima.
func pool(statistics, values []float32, count float32) {
	for i, value := range values {
		s := statistics[3*i:][:3]
		if count == 1 {
			s[0], s[1], s[2] = value, value, value
		}
		s[0] += (value - s[0]) / count
		s[1] = max(s[1], value)
		s[2] = min(s[2], value)
	}
}

// atActsRate resamples a window from the model's rate.
func (r *Reader) atActsRate(window []pose.Skeleton) []pose.Skeleton {
	if r.model.FPS == acts.FPS {
		return window
	}
	person := pose.Trajectory{Skeletons: window, Frames: make([]int64, len(window))}
	for i := range person.Frames {
		person.Frames[i] = int64(i)
	}
	config := pipeline.Config{Resolution: r.model.Resolution, FPS: r.model.FPS, AxesDeclared: true}
	var runs [][]pose.Skeleton
	recording := pipeline.Recording{Config: config, Frames: framesOf(person)}
	for t, err := range pipeline.Segments(recording, config.Resolution, acts.FPS) {
		// These skeletons have already passed the pipeline's checks. At worst, the window counts as unseen.
		if err != nil {
			return nil
		}
		runs = append(runs, t.Skeletons)
	}
	return joinRuns(runs)
}

// joinRuns puts an empty skeleton between runs, as the act network is shown a gap in a track.
func joinRuns(runs [][]pose.Skeleton) (joined []pose.Skeleton) {
	if len(runs) == 1 {
		return runs[0]
	}
	for i, run := range runs {
		if i > 0 {
			joined = append(joined, pose.Skeleton{})
		}
		joined = append(joined, run...)
	}
	return joined
}
