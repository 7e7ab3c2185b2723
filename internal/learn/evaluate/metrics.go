// Package evaluate scores labelled test videos under one of three protocols and measures
// how well the frame scores separate anomalous frames from normal ones.
package evaluate

import (
	"cmp"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/skelwatch/skelwatch/internal/present/render"
)

// Scored is one test video's frame scores beside its labels. The slices are indexed by frame number.
type Scored struct {
	Camera, Name string
	// Scores holds NaN for a frame with no score, which ranks lowest.
	Scores []float64
	// Labels is true where a frame is anomalous.
	Labels []bool
	// Ignored is true where a frame is left out of every figure. It may be nil.
	Ignored []bool
	// Clip holds the skeletons when Options.KeepClips asks for them.
	Clip *render.Clip
}

// Counts reports whether the frame takes part in the figures.
func (v *Scored) Counts(frame int) bool { return v.Ignored == nil || !v.Ignored[frame] }

// Metrics are the figures of one ranking of frames.
type Metrics struct {
	// AUC is the area under the ROC curve.
	AUC float64 `json:"auc"`
	// AveragePrecision is the mean precision at the anomalous frames, without interpolation.
	AveragePrecision float64 `json:"average_precision"`
	// EqualErrorRate is the share of normal frames flagged where it equals the share of anomalous frames missed.
	EqualErrorRate float64 `json:"equal_error_rate"`
}

// Point is what flagging every frame that scores Threshold or more achieves.
type Point struct {
	Threshold                            float64
	FalsePositiveRate, Recall, Precision float64
}

// Measure pools the videos' frames. It returns nil unless there are both normal and anomalous ones.
func Measure(videos []Scored) *Metrics { return rank(videos).measure(once(videos)) }

// Curve returns the points of the ROC and precision-recall curves, from the highest threshold down.
func Curve(videos []Scored) []Point { return slices.Collect(rank(videos).points(once(videos))) }

// ranking is the frames of several videos, highest score first. It is sorted once, and then
// measured under any weighting of the videos, which is what makes resampling them cheap.
type ranking struct {
	frames []rankedFrame
	// normal and anomalous count each video's frames.
	normal, anomalous []float64
}

type rankedFrame struct {
	score float64
	video int32
	// anomalous is 1 or 0, to count without a branch. last is set unless the next frame has the same score.
	anomalous uint8
	last      bool
}

func rank(videos []Scored) *ranking {
	r := &ranking{normal: make([]float64, len(videos)), anomalous: make([]float64, len(videos))}
	for v := range videos {
		for frame, anomalous := range videos[v].Labels {
			if !videos[v].Counts(frame) {
				continue
			}
			ranked := rankedFrame{score: videos[v].Scores[frame], video: int32(v)}
			if anomalous {
				r.anomalous[v]++
				ranked.anomalous = 1
			} else {
				r.normal[v]++
			}
			r.frames = append(r.frames, ranked)
		}
	}
	// cmp.Compare puts NaN below every number and equal to itself, as the protocols ask.
	slices.SortFunc(r.frames, func(a, b rankedFrame) int { return cmp.Compare(b.score, a.score) })
	for i := range r.frames {
		r.frames[i].last = i+1 == len(r.frames) || cmp.Compare(r.frames[i].score, r.frames[i+1].score) != 0
	}
	return r
}

// once weights every video by one.
func once(videos []Scored) []float64 { return slices.Repeat([]float64{1}, len(videos)) }

// points yields one for each distinct score, with each video counted weights[video] times.
// There are none when either kind of frame is absent.
func (r *ranking) points(weights []float64) iter.Seq[Point] {
	normal, anomalous := floats.Dot(weights, r.normal), floats.Dot(weights, r.anomalous)
	return func(yield func(Point) bool) {
		if normal == 0 || anomalous == 0 {
			return
		}
		var caught, flagged float64
		for i := range r.frames {
			frame := &r.frames[i]
			weight := weights[frame.video]
			caught += weight * float64(frame.anomalous)
			flagged += weight
			if !frame.last || flagged == 0 {
				continue
			}
			if !yield(Point{frame.score, (flagged - caught) / normal, caught / anomalous, caught / flagged}) {
				return
			}
		}
	}
}

func (r *ranking) measure(weights []float64) *Metrics {
	var area, precision, equalError, falsePositives, recall float64
	for p := range r.points(weights) {
		area += (p.FalsePositiveRate - falsePositives) * (p.Recall + recall) / 2
		precision += (p.Recall - recall) * p.Precision
		// Misses less false alarms falls from 1 to -1 along the curve, so one segment crosses zero.
		if before, after := 1-recall-falsePositives, 1-p.Recall-p.FalsePositiveRate; before > 0 && after <= 0 {
			equalError = falsePositives + (p.FalsePositiveRate-falsePositives)*before/(before-after)
		}
		falsePositives, recall = p.FalsePositiveRate, p.Recall
	}
	if recall == 0 {
		return nil
	}
	return &Metrics{area, precision, equalError}
}
