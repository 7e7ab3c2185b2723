package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/model"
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

// ScoreClip returns one result for each frame. The plain score follows the paper's equations 16 and 17.
// The default one is the live score, smoothed both ways in time.
func (s *Scorer) ScoreClip(ctx context.Context, batch Batch, frames iter.Seq2[pose.Frame, error]) ([]Result, error) {
	return s.scoreClip(ctx, batch, frames, func(*pose.Frame) {})
}

// scoreClip shows each frame to admitted, which must not keep it.
func (s *Scorer) scoreClip(
	ctx context.Context, batch Batch, frames iter.Seq2[pose.Frame, error], admitted func(*pose.Frame),
) ([]Result, error) {
	var c *clip
	err := s.withJob(ctx, batch, func(j *job) error {
		c = j.newClip()
		return c.read(frames, func(frame *intake.Frame) bool {
			admitted(&frame.Frame)
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	c.score()
	return c.results, nil
}

// ScoreTrajectories returns one answer for each row of each trajectory. Each is a clip with one person in it.
func (s *Scorer) ScoreTrajectories(ctx context.Context, batch Batch, people []pose.Trajectory) ([][]Person, error) {
	for i, t := range people {
		if len(t.Frames) != len(t.Skeletons) {
			return nil, fmt.Errorf("trajectories[%d]: %d frame numbers for %d skeletons", i, len(t.Frames), len(t.Skeletons))
		}
	}
	batch.Retrack = false
	reader := trajectoryReader{trajectories: people, answers: make([][]Person, len(people))}
	if err := s.withJob(ctx, batch, reader.read); err != nil {
		return nil, err
	}
	return reader.answers, nil
}

// trajectoryReader reads trajectories side by side. The act network takes one person's rows one after another,
// so only several people fill its tiles.
type trajectoryReader struct {
	trajectories []pose.Trajectory
	answers      [][]Person
	// The ended ones are scored after the networks' next run.
	reading, ended []trajectoryClip
	detection      [1]pose.Detection
}

type trajectoryClip struct {
	*clip
	index int
}

func (r *trajectoryReader) read(j *job) error {
	for next := 0; next < len(r.trajectories) || len(r.reading) > 0; {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		for ; next < len(r.trajectories) && len(r.reading) < model.TileSize(); next++ {
			c := j.newClip()
			c.results = make([]Result, 0, len(r.trajectories[next].Frames))
			r.reading = append(r.reading, trajectoryClip{c, next})
		}
		r.reading = slices.DeleteFunc(r.reading, r.endIfRead)
		for _, c := range r.reading {
			if err := r.addRow(j, c); err != nil {
				return fmt.Errorf("trajectories[%d], row %d: %w", c.index, len(c.results), err)
			}
		}
	}
	j.run()
	r.scoreEnded()
	return nil
}

func (r *trajectoryReader) addRow(j *job, c trajectoryClip) error {
	t, row := &r.trajectories[c.index], len(c.results)
	r.detection[0] = pose.Detection{Skeleton: t.Skeletons[row], Track: t.Track, Tracked: true}
	admitted, err := c.intake.Admit(&pose.Frame{Number: t.Frames[row], Detections: r.detection[:]})
	if err == nil {
		err = c.add(admitted, true)
	}
	if err == nil && j.waiting == 0 {
		r.scoreEnded()
	}
	return err
}

func (r *trajectoryReader) endIfRead(c trajectoryClip) bool {
	if len(c.results) < len(r.trajectories[c.index].Frames) {
		return false
	}
	c.measurer.endTracks(c.job.worker)
	r.ended = append(r.ended, c)
	return true
}

func (r *trajectoryReader) scoreEnded() {
	for _, c := range r.ended {
		c.score()
		r.answers[c.index] = make([]Person, len(c.results))
		for row := range c.results {
			r.answers[c.index][row] = c.results[row].People[0]
		}
	}
	r.ended = nil
}
