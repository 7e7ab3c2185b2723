package intake

import "slices"

// Code names a kind of problem. It is lower case with underscores, and suits a metric's label.
type Code string

// Severity says what a problem means for the camera.
type Severity int

const (
	// Mended input had only one reading, and is scored as it was meant. The camera is healthy.
	Mended Severity = iota + 1
	// Degraded input leaves people unscored, or makes scores doubtful. Alarms are still raised.
	Degraded
	// Unusable input makes scores meaningless, so alarms are withheld and nothing is learned.
	Unusable
)

func (s Severity) String() string { return [...]string{"", "mended", "degraded", "unusable"}[s] }

// Problem is something wrong with what a camera sends. Its texts do not change while it is in force.
type Problem struct {
	Code     Code
	Severity Severity
	// Cause says what was seen, and Remedy what to change. Each is a clause without a full stop.
	Cause, Remedy string
}

func (p Problem) String() string { return p.Cause + ": " + p.Remedy }

// Problems lists the problems in force, gravest first. A change makes a new slice, so any goroutine may keep
// this one, and slices.Equal tells whether anything has changed.
func (in *Intake) Problems() []Problem { return in.problems }

// WithholdAlarms reports whether a problem in force is Unusable.
func (in *Intake) WithholdAlarms() bool {
	return slices.ContainsFunc(in.problems, func(p Problem) bool { return p.Severity == Unusable })
}
