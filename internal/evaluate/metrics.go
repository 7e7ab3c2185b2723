// Package evaluate scores labelled test videos under one of three protocols and measures
// how well the frame scores separate anomalous frames from normal ones.
package evaluate

import (
	"cmp"
	"slices"

	"github.com/skelwatch/skelwatch/internal/render"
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
func Curve(videos []Scored) []Point {
	var points []Point
	rank(videos).sweep(once(videos), func(p Point) { points = append(points, p) })
	return points
}

// ranking is the frames of several videos, highest score first. It is sorted once, and then
// measured under any weighting of the videos, which is what makes resampling them cheap.
type ranking struct {
	frames []rankedFrame
	// normal and anomalous count each video's frames.
	normal, anomalous []float64
}

type rankedFrame struct {
	score     float64
	video     int32
	anomalous bool
}

func rank(videos []Scored) *ranking {
	r := &ranking{normal: make([]float64, len(videos)), anomalous: make([]float64, len(videos))}
	for v := range videos {
		for frame, anomalous := range videos[v].Labels {
			if !videos[v].Counts(frame) {
				continue
			}
			r.frames = append(r.frames, rankedFrame{videos[v].Scores[frame], int32(v), anomalous})
			if anomalous {
				r.anomalous[v]++
			} else {
				r.normal[v]++
			}
		}
	}
	// cmp.Compare puts NaN below every number and equal to itself, as the protocols ask.
	slices.SortFunc(r.frames, func(a, b rankedFrame) int { return cmp.Compare(b.score, a.score) })
	return r
}

// once weights every video by one.
func once(videos []Scored) []float64 { return slices.Repeat([]float64{1}, len(videos)) }

// sweep visits one point for each distinct score, with each video counted weights[video] times.
// It reports false, having visited none, when either kind of frame is absent.
func (r *ranking) sweep(weights []float64, visit func(Point)) bool {
	var normal, anomalous float64
	for v, weight := range weights {
		normal += weight * r.normal[v]
		anomalous += weight * r.anomalous[v]
	}
	if normal == 0 || anomalous == 0 {
		return false
	}
	var caught, falselyFlagged, visited float64
	for i, frame := range r.frames {
		if frame.anomalous {
			caught += weights[frame.video]
		} else {
			falselyFlagged += weights[frame.video]
		}
		tied := i+1 < len(r.frames) && cmp.Compare(frame.score, r.frames[i+1].score) == 0
		if flagged := caught + falselyFlagged; !tied && flagged > visited {
			visit(Point{frame.score, falselyFlagged / normal, caught / anomalous, caught / flagged})
			visited = flagged
		}
	}
	return true
}

func (r *ranking) measure(weights []float64) *Metrics {
	var m Metrics
	var last Point
	defined := r.sweep(weights, func(p Point) {
		m.AUC += (p.FalsePositiveRate - last.FalsePositiveRate) * (p.Recall + last.Recall) / 2
		m.AveragePrecision += (p.Recall - last.Recall) * p.Precision
		// Misses less false alarms falls from 1 to -1 along the curve, so one segment crosses zero.
		before, after := 1-last.Recall-last.FalsePositiveRate, 1-p.Recall-p.FalsePositiveRate
		if before > 0 && after <= 0 {
			m.EqualErrorRate = last.FalsePositiveRate + (p.FalsePositiveRate-last.FalsePositiveRate)*before/(before-after)
		}
		last = p
	})
	if !defined {
		return nil
	}
	return &m
}
