package evaluate

import (
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// personErrors computes the paper protocol's errors of one person at a time, in buffers that it reuses.
type personErrors struct {
	model  *model.Model
	engine *model.Engine
	values []float32
	spans  [][]float32
}

func newPersonErrors(m *model.Model) *personErrors {
	return &personErrors{model: m, engine: m.NewEngine(0)}
}

// rowErrors gathers the errors of the steps that fall on one row.
type rowErrors struct{ reconstruction, prediction mean }

type mean struct{ sum, count float64 }

func (m *mean) add(value float32) { m.sum, m.count = m.sum+float64(value), m.count+1 }

func (m mean) value() float64 { return m.sum / max(m.count, 1) }

// measure returns each skeleton's errors, or nil for fewer skeletons than a window and its future.
// Windows run over rows, whatever their frame numbers, and each axis is stretched to the model's resolution.
func (e *personErrors) measure(skeletons []pose.Skeleton, resolution pose.Resolution) []rowErrors {
	m, rows := e.model, len(skeletons)
	if rows < m.Window+m.Horizon {
		return nil
	}
	size := m.RowSize()
	e.values = slices.Grow(e.values[:0], rows*size)[:rows*size]
	e.spans = slices.AppendSeq(e.spans[:0], slices.Chunk(e.values, size))
	for i, skeleton := range skeletons {
		stretch(&skeleton, resolution, m.Resolution)
		m.PublishedFeatures(e.spans[i], &skeleton)
	}
	e.engine.Embed(e.spans)

	e.spans = e.spans[:rows-m.Window+1]
	for first := range e.spans {
		e.spans[first] = e.values[first*size : min(first+m.Window+m.Horizon, rows)*size]
	}
	results := e.engine.Run(e.spans)
	errors := make([]rowErrors, rows)
	for first := range e.spans {
		reconstruction, prediction := results.Errors(first)
		for step, value := range reconstruction {
			errors[first+step].reconstruction.add(value)
		}
		if first+m.Window+m.Horizon > rows {
			continue // Only a window with its whole future counts for prediction.
		}
		for step, value := range prediction {
			errors[first+m.Window+step].prediction.add(value)
		}
	}
	return errors
}

// trajectories returns the video's people under the conditions: by their own ids, or by the tracker's
// when they have none or those are to be thrown away.
func (o Options) trajectories(video *dataset.Video) ([]pose.Trajectory, error) {
	hasIDs, err := video.HasIDs()
	if err != nil {
		return nil, err
	}
	if !hasIDs || o.Retrack {
		return o.tracked(video)
	}
	var people []pose.Trajectory
	for person, err := range video.Trajectories() {
		if err != nil {
			return nil, err
		}
		for row, frame := range person.Frames {
			if err := checkLabelled(frame, video); err != nil {
				return nil, fmt.Errorf("track %d: %w", person.Track, err)
			}
			o.alter(&person.Skeletons[row], video)
		}
		people = append(people, person)
	}
	return people, nil
}

func (o Options) tracked(video *dataset.Video) ([]pose.Trajectory, error) {
	tracks := tracker.New(tracker.Config{})
	return posefile.Group(func(yield func(pose.Frame, error) bool) {
		for frame, err := range o.Frames(video) {
			tracks.Relabel(timeOf(frame.Number, video), frame.Detections)
			if !yield(frame, err) {
				return
			}
		}
	})
}
