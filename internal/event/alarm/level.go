package alarm

import (
	"fmt"
	"math"
	"slices"
)

// The false alarms per camera-hour that can be asked for. The default is two or three a day.
const (
	DefaultPerHour = 0.1
	MinPerHour     = 0.001
	MaxPerHour     = 120
)

const (
	// memory is how many alarms' worth of watching a level is learned from. More would be steadier, but slower to follow a change.
	memory = ranks / 2
	// anchor is the highest rank that is read off the peaks. A level for a rarer alarm is extrapolated from there.
	anchor = 3
	// tailPeaks is how many of the highest peaks give the slope of that extrapolation.
	tailPeaks = 20
	// fewestPeaks is how many peaks a camera needs before its own replace the starting level.
	fewestPeaks = 10
	// outlier caps a gap between two peaks, in median gaps, so that one real incident does not flatten the slope.
	outlier = 8
)

// What calibrated scores are like on a camera that has no history: peaks above startingLevel
// come once an hour, and become e times rarer with each startingSlope above it.
const (
	startingLevel = 4.0
	startingSlope = 0.5
	// startingWeight is how many of a camera's own peaks startingSlope counts for. It fades as they grow in number.
	startingWeight = 5
)

// ValidateRate reports a rate that cannot be asked for.
func ValidateRate(perHour float64) error {
	if perHour >= MinPerHour && perHour <= MaxPerHour {
		return nil
	}
	return fmt.Errorf("%v false alarms an hour: must be from %v to %v", perHour, MinPerHour, MaxPerHour)
}

// SupportedPerHour is the lowest rate whose level can be read off the history, or 0 if there is none yet.
func (h *History) SupportedPerHour() float64 {
	if len(h.Peaks) < fewestPeaks {
		return 0
	}
	return anchor / h.Watched.Hours()
}

// level is the score that normal movement reaches rules.PerHour times an hour.
//
// Whatever their distribution, the k-th highest peak of T hours is passed k/T times an hour on average.
func (h *History) level(rules Rules) float64 {
	peaks, hours := h.recent(memory/rules.PerHour, rules.Incidents)
	if len(peaks) < fewestPeaks {
		if rules.Plain {
			return math.Inf(1)
		}
		return startingLevel - startingSlope*math.Log(rules.PerHour)
	}
	// A camera with fewer passers-by than alarms asked for must not report every one of them.
	rank := min(rules.PerHour*hours, float64(min(len(peaks), ranks)/2))
	if rank >= anchor {
		whole, part := math.Modf(rank)
		return peaks[int(whole)-1]*(1-part) + peaks[int(whole)]*part
	}
	// Past the anchor the tail is taken as exponential. Its slope is known from only
	// a few gaps, and averaging over that doubt turns the logarithm into a power.
	sum, count := gaps(peaks[:min(tailPeaks, len(peaks)/2)+1])
	if !rules.Plain {
		weight := startingWeight * min(1, tailPeaks/float64(len(peaks)))
		sum, count = sum+weight*startingSlope, count+weight
	}
	return peaks[anchor-1] + sum*(math.Pow(anchor/rank, 1/count)-1)
}

// gaps sums the gaps between falling peaks, each times its rank: in an exponential tail they then all have its slope as their mean.
func gaps(peaks []float64) (sum, count float64) {
	scaled := make([]float64, len(peaks)-1)
	for i := range scaled {
		scaled[i] = float64(i+1) * (peaks[i] - peaks[i+1])
	}
	slices.Sort(scaled)
	for _, gap := range scaled {
		sum += min(gap, outlier*scaled[len(scaled)/2])
	}
	return sum, float64(len(scaled))
}
