package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// Batch says how to score whole clips and trajectories. Such calls never change a calibration.
type Batch struct {
	Config
	// Stride is the number of rows, at the model's rate, from one window to the next. Zero means 1.
	Stride int
	// Explain asks for every scored person's Explanation.
	Explain bool
	// MaxRows bounds the call's work and memory, in rows at the model's rate. Zero means no limit.
	MaxRows int
}

// ErrTooMuchWork ends a batch call that passes Batch.MaxRows.
var ErrTooMuchWork = errors.New("too much work for one call")

// batchMemory is the memory, in seconds, of each of smooth's four passes.
const batchMemory = 0.15

// ScoreClip returns one result for each frame. The plain score follows the paper's equations 16 and 17.
// The default one is the live score, smoothed both ways in time.
func (s *Scorer) ScoreClip(ctx context.Context, batch Batch, frames iter.Seq2[pose.Frame, error]) ([]Result, error) {
	j, err := s.newJob(ctx, batch)
	if err != nil {
		return nil, err
	}
	defer j.end()
	var results []Result
	clip := segmenter{intake: newIntake(j.Config), finish: j.add}
	if err := clip.read(ctx, frames, func(r Result) { results = append(results, r) }); err != nil {
		return nil, err
	}
	if err := j.flush(); err != nil {
		return nil, err
	}

	warmingUp := !batch.Plain && j.calibration.Status().WarmingUp
	points := make([]point, len(results))
	for i := range results {
		r := &results[i]
		r.Model, r.WarmingUp = s.id, warmingUp
		for _, p := range r.People {
			r.Score, r.Scored = max(r.Score, p.Score), r.Scored || p.Scored
		}
		points[i] = point{at: r.Time, value: r.Score}
	}
	if !batch.Plain {
		smooth(points)
		spread(results, points)
	}
	return results, nil
}

// spread gives the smoothed scores to the frames within fadeTime of one with somebody scored.
func spread(results []Result, points []point) {
	next, reached := 0, time.Duration(-1)
	var scored []time.Duration
	for _, r := range results {
		if r.Scored {
			scored = append(scored, r.Time)
		}
	}
	for i := range results {
		r := &results[i]
		for ; next < len(scored) && scored[next] <= r.Time+fadeTime; next++ {
			reached = scored[next] + fadeTime
		}
		if r.Time <= reached {
			r.Score, r.Scored = points[i].value, true
		}
	}
}

// ScoreTrajectories returns one answer for each row of each trajectory.
func (s *Scorer) ScoreTrajectories(ctx context.Context, batch Batch, trajectories []pose.Trajectory) ([][]Person, error) {
	batch.Retrack = false
	j, err := s.newJob(ctx, batch)
	if err != nil {
		return nil, err
	}
	defer j.end()
	answers := make([][]Person, len(trajectories))
	one := segmenter{finish: j.add}
	frame := pose.Frame{Detections: make([]pose.Detection, 1)}
	for i, t := range trajectories {
		if len(t.Frames) != len(t.Skeletons) {
			return nil, fmt.Errorf("trajectories[%d]: %d frame numbers for %d skeletons", i, len(t.Frames), len(t.Skeletons))
		}
		answers[i], one.intake = make([]Person, len(t.Frames)), newIntake(j.Config)
		for row, number := range t.Frames {
			frame.Number, frame.Detections[0] = number, pose.Detection{Skeleton: t.Skeletons[row], Track: t.Track, Tracked: true}
			if err := one.add(&frame, answers[i][row:]); err != nil {
				return nil, fmt.Errorf("trajectories[%d], row %d: %w", i, row, err)
			}
		}
		if err := one.closeAll(); err != nil {
			return nil, err
		}
	}
	if err := j.flush(); err != nil {
		return nil, err
	}
	return answers, nil
}

// point is a score at a time. The rest is smooth's.
type point struct {
	at                  time.Duration
	value, weight, kept float32
}

// smooth averages forwards and backwards, twice, which is nearly a Gaussian but takes any spacing.
func smooth(points []point) {
	var spacing time.Duration
	var gain float32
	for i := range points {
		if i > 0 && points[i].at-points[i-1].at != spacing {
			spacing = points[i].at - points[i-1].at
			gain = gainOver(spacing.Seconds(), batchMemory)
		}
		points[i].weight, points[i].kept = 1, 1-gain
	}
	// The weights go through the same sums, so that the ends are averages too.
	carry := func(to, from *point, kept float32) {
		to.value, to.weight = flushed(to.value+kept*from.value), to.weight+kept*from.weight
	}
	for range 2 {
		for i := 1; i < len(points); i++ {
			carry(&points[i], &points[i-1], points[i].kept)
		}
		for i := len(points) - 1; i > 0; i-- {
			carry(&points[i-1], &points[i], points[i].kept)
		}
	}
	for i := range points {
		points[i].value /= points[i].weight
	}
}
