package intake

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A person who is unseen for longer than the maximum gap starts afresh. Shorter gaps are filled in.
	// The maximum spans gapFrames frames of a slow camera, within these bounds.
	shortestGap = 600 * time.Millisecond
	longestGap  = 2500 * time.Millisecond
	gapFrames   = 2.5
	// A fall takes under a second, so frames that are further apart than slowestInterval can miss it.
	// A camera counts as slow after slowRun of them in a row.
	slowestInterval = shortestGap
	slowRun         = 5
)

// pace measures how often people are reported, whatever frame rate was declared.
type pace struct {
	// declared is the time from one frame number to the next.
	declared time.Duration
	// intervals is a ring of the last times between frames that had people, of which count were measured.
	intervals [5]time.Duration
	count     int
	// usual is their median, or 0 where that is too short to matter.
	usual time.Duration

	sawPeople, lastHadPeople bool
	peopleAt                 time.Duration
	slowInARow               int
}

func (p *pace) observe(now time.Duration, hasPeople bool) {
	consecutive := p.lastHadPeople
	p.lastHadPeople = hasPeople
	if !hasPeople {
		return
	}
	interval := now - p.peopleAt
	p.peopleAt = now
	if !p.sawPeople {
		p.sawPeople = true
		return
	}
	if consecutive && interval > slowestInterval {
		p.slowInARow++
	} else if consecutive {
		p.slowInARow = 0
	}
	p.intervals[p.count%len(p.intervals)] = interval
	p.count++
	if p.count < 2 || p.usual == 0 && float64(interval)*gapFrames < float64(shortestGap) {
		return
	}
	sorted := p.intervals
	measured := sorted[:min(p.count, len(sorted))]
	slices.Sort(measured)
	p.usual = measured[(len(measured)-1)/2]
	if float64(p.usual)*gapFrames < float64(shortestGap) {
		p.usual = 0
	}
}

// maxGap is how long a person may go unseen before they start afresh.
func (p *pace) maxGap() time.Duration {
	gap := time.Duration(gapFrames * float64(max(p.declared, p.usual)))
	return min(max(gap, shortestGap), longestGap)
}

// betweenEstimates reports whether an empty frame is one that the pose estimator skipped, as it runs on every few.
func (p *pace) betweenEstimates(now time.Duration) bool {
	return now-p.peopleAt < min(p.usual+p.usual/2, longestGap)
}

func (p *pace) tooSlow() bool { return p.slowInARow >= slowRun }

const (
	// Timestamps may be milliseconds taken for seconds when they are this far apart.
	shortestMillisStep = 4 * time.Second
	// They are when somebody moves on in one direction over smoothSteps such frames, by smoothTravel body sizes
	// or more in all and under longestStep in each, which nobody does between the snapshots of a slow camera.
	smoothSteps  = 5
	smoothTravel = 0.05
	longestStep  = 0.5
	straightness = 0.9
)

// millisDetector notices timestamps that count milliseconds as seconds, and mends them.
type millisDetector struct {
	found bool
	stamp time.Time
	// The walk under test has taken steps steps, of a total length path, from start to last.
	steps       int
	path        float32
	start, last pose.Vector
}

// mend returns the frame's true time.
func (m *millisDetector) mend(frame *pose.Frame) time.Time {
	if frame.Time.IsZero() {
		return frame.Time
	}
	step := frame.Time.Sub(m.stamp)
	m.stamp = frame.Time
	switch {
	case step > 0 && step < time.Second:
		m.found = false
		m.steps = 0
	case !m.found && step >= shortestMillisStep:
		m.found = m.movesSmoothly(frame.Detections)
	}
	if !m.found {
		return frame.Time
	}
	return time.UnixMilli(frame.Time.Unix()).Add(time.Duration(frame.Time.Nanosecond() / 1000)).UTC()
}

// movesSmoothly follows one person from frame to frame, and reports whether they have made a smooth walk.
func (m *millisDetector) movesSmoothly(people []pose.Detection) bool {
	var next pose.Vector
	var size float32
	step := float32(pose.MaxCoordinate)
	for i := range people {
		shoulders, seen := middle(&people[i].Skeleton, pose.LeftShoulder)
		if distance := length(shoulders.X-m.last.X, shoulders.Y-m.last.Y); seen && distance < step {
			box, _ := people[i].Skeleton.Extent()
			next, step, size = shoulders, distance, max(box.Width(), box.Height())
		}
	}
	m.last = next
	m.steps++
	m.path += step
	travel := length(next.X-m.start.X, next.Y-m.start.Y)
	if step > longestStep*size || step < smoothTravel/smoothSteps/2*size || travel < straightness*m.path {
		m.steps, m.path, m.start = 0, 0, next
		return false
	}
	return m.steps >= smoothSteps && travel >= smoothTravel*size
}
