package evaluate

import (
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// resamples is how many sets of videos are drawn for a confidence interval.
const resamples = 1000

// Summary is the figures of one group of videos.
type Summary struct {
	// Metrics is nil when the group's frames are all normal or all anomalous.
	*Metrics
	// Interval is nil for a single video, where there is nothing to resample.
	Interval  *Intervals `json:"interval,omitempty"`
	Videos    int        `json:"videos"`
	Frames    int        `json:"frames"`
	Anomalous int        `json:"anomalous_frames"`
}

// CameraSummary is the figures of one camera's videos.
type CameraSummary struct {
	Camera string `json:"camera"`
	Summary
}

// Intervals holds the low and high end of each figure's 95% confidence interval.
// Whole videos are resampled, because the frames within one are far from independent.
type Intervals struct {
	AUC              [2]float64 `json:"auc"`
	AveragePrecision [2]float64 `json:"average_precision"`
	EqualErrorRate   [2]float64 `json:"equal_error_rate"`
}

// Summarize measures the videos together.
func Summarize(videos []Scored) Summary {
	r := rank(videos)
	return Summary{
		Metrics:   r.measure(once(videos)),
		Interval:  resample(len(videos), r.measure),
		Videos:    len(videos),
		Frames:    len(r.frames),
		Anomalous: int(floats.Sum(r.anomalous)),
	}
}

// SummarizeCameras measures each camera's videos, in the order of the cameras' names.
func SummarizeCameras(videos []Scored) []CameraSummary {
	groups := byCamera(videos)
	var summaries []CameraSummary
	for _, camera := range slices.Sorted(maps.Keys(groups)) {
		summaries = append(summaries, CameraSummary{camera, Summarize(groups[camera])})
	}
	return summaries
}

func byCamera(videos []Scored) map[string][]Scored {
	groups := map[string][]Scored{}
	for _, video := range videos {
		groups[video.Camera] = append(groups[video.Camera], video)
	}
	return groups
}

// Difference is by how much one model's figures exceed another's on the same videos.
type Difference struct {
	*Metrics
	Interval *Intervals `json:"interval,omitempty"`
}

// Compare subtracts the baseline's figures. Both must hold the same videos in the same order:
// each resampled set is measured under both, so that the luck of the draw cancels.
func Compare(videos, baseline []Scored) Difference {
	ours, theirs := rank(videos), rank(baseline)
	subtract := func(weights []float64) *Metrics {
		a, b := ours.measure(weights), theirs.measure(weights)
		if a == nil || b == nil {
			return nil
		}
		return &Metrics{a.AUC - b.AUC, a.AveragePrecision - b.AveragePrecision, a.EqualErrorRate - b.EqualErrorRate}
	}
	return Difference{subtract(once(videos)), resample(len(videos), subtract)}
}

// resample is the percentile bootstrap over videos. Its seed is fixed, so a figure can be repeated.
func resample(videos int, measure func(weights []float64) *Metrics) *Intervals {
	if videos < 2 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 1))
	weights := make([]float64, videos)
	var auc, precision, equalError []float64
	for range resamples {
		clear(weights)
		for range videos {
			weights[random.IntN(videos)]++
		}
		if m := measure(weights); m != nil {
			auc = append(auc, m.AUC)
			precision = append(precision, m.AveragePrecision)
			equalError = append(equalError, m.EqualErrorRate)
		}
	}
	if len(auc) == 0 {
		return nil
	}
	return &Intervals{middle95(auc), middle95(precision), middle95(equalError)}
}

func middle95(values []float64) [2]float64 {
	slices.Sort(values)
	return [2]float64{stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)}
}
