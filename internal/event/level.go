package event

import (
	"math"
	"slices"
	"time"
)

// The bounds of a learned level, which come from what scores mean on any camera.
const (
	// LowestLevel is above all that rarity alone can add up to, so a calm walker does not reach it even where nobody
	// has walked before. It holds up to DefaultPerHour.
	LowestLevel = 4.2
	// HighestLevel is below the evidence of a few seconds' sprint or ride, or of a fall.
	HighestLevel = 4.8
)

// What default scores are like on a camera that has no history: evidence peaks above startingLevel
// once an hour, and that becomes e times rarer with each tailSlope above it. Both were fitted to held-out normal video.
const (
	startingLevel = 4.3
	tailSlope     = 0.55
)

// bounded keeps a level within its bounds. An operator who accepts more false alarms lowers the lower one.
func bounded(level, perHour float64) float64 {
	const slope = 0.26
	lowest := LowestLevel - slope*math.Log(max(perHour/DefaultPerHour, 1))
	return min(max(level, lowest), HighestLevel)
}

const (
	// memory is how many alarms' worth of watching a level is learned from.
	// More would be steadier, but slower to follow a change.
	memory = ranks / 2
	// anchor is the highest rank that is read off the peaks, so that a few missed incidents do not move the level.
	// A level for a rarer alarm is extrapolated from there.
	anchor = 5
	// fewestPeaks is how many peaks a camera needs before its own replace the starting level.
	fewestPeaks = 2 * anchor
	// longestBlock is the most watched time that one peak stands for.
	longestBlock = 5 * time.Minute
)

// blockLength is short enough that few blocks hold an alarm at the rate asked for.
func blockLength(rules *Rules) time.Duration {
	const blocksPerAlarm = 6
	if rules.Plain {
		// Without a starting level, the camera is blind until it has peaks.
		return Pause
	}
	return min(time.Duration(float64(time.Hour)/(blocksPerAlarm*rules.PerHour)), longestBlock)
}

// estimateLevel returns the evidence that normal movement reaches rules.PerHour times in an hour watched.
// peaks are those of so many hours, the highest first. It may overwrite them.
//
// Whatever their distribution, the k-th highest peak of T hours is passed k/T times an hour on average.
// Past the anchor the tail is taken as exponential (peaks over threshold).
func estimateLevel(peaks []float64, hours float64, rules *Rules) float64 {
	if len(peaks) < fewestPeaks {
		if rules.Plain {
			return math.Inf(1)
		}
		return startingLevel - tailSlope*math.Log(rules.PerHour)
	}
	// A camera with fewer passers-by than alarms asked for must not report every one of them.
	rank := min(rules.PerHour*hours, float64(min(len(peaks), ranks)/2))
	if rank >= anchor {
		whole, part := math.Modf(rank)
		return peaks[int(whole)-1]*(1-part) + peaks[int(whole)]*part
	}
	anchorScore, slope := peaks[anchor-1], tailSlope
	if rules.Plain {
		slope = estimateSlope(peaks[:min(len(peaks), ranks)/2+1])
	}
	return anchorScore + slope*math.Log(anchor/rank)
}

// estimateSlope fits an exponential tail to falling peaks, which it overwrites. Each gap times its rank has the
// tail's slope as its mean (Rényi's representation), and their median is not moved by a real incident.
func estimateSlope(peaks []float64) float64 {
	gaps := peaks[:len(peaks)-1]
	for i := range gaps {
		gaps[i] = float64(i+1) * (peaks[i] - peaks[i+1])
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2] / math.Ln2
}

// Status describes a camera's level.
type Status struct {
	// Level is the evidence at which an Unusual starts. It is +Inf while plain scores have too little history.
	Level float32
	// Fixed says that an operator has set the level.
	Fixed bool
	// Noisy says that the last hour or day had clearly more Unusual alarms than were asked for.
	Noisy bool
	// PerHour is the rate asked for. SupportedPerHour is the lowest whose level can be read off the history, or 0.
	PerHour, SupportedPerHour float64
	// WatchedHours is the time with somebody in view that the level has been learned from.
	WatchedHours float64
}

// Level is the evidence at which an Unusual starts.
func (d *Detector) Level() float32 { return d.level.value }

// Status returns the state of the level.
func (d *Detector) Status() Status {
	history := &d.level.history
	status := Status{
		Level: d.Level(), Fixed: d.rules.FixedLevel > 0, Noisy: d.exceedsRate(time.Hour) || d.exceedsRate(24*time.Hour),
		PerHour: d.rules.PerHour, WatchedHours: history.Watched.Hours(),
	}
	if len(history.Peaks) >= fewestPeaks && history.Watched > 0 {
		status.SupportedPerHour = anchor / history.Watched.Hours()
	}
	return status
}

// exceedsRate reports a count of alarms that is three standard deviations above the Poisson mean asked for.
// A further three allow for real incidents.
func (d *Detector) exceedsRate(window time.Duration) bool {
	expected := d.rules.PerHour * window.Hours()
	count := d.level.history.countAlarms(d.at.Time, window, d.rules.Incidents)
	return float64(count) > expected+3*math.Sqrt(expected)+3
}
