package intake

const (
	// A step of more than leapFrames in the frame numbers may be a glitch.
	leapFrames = 250
	// The numbering has started again once restartFrames rising numbers in a row lie a leap behind the last.
	restartFrames = 3
)

// numbering decides which frame numbers may follow. They must rise, but one wild number, or a counter
// that wraps, must not have every later frame refused.
type numbering struct {
	// last and beforeLast are the numbers of the last two admitted frames, or -1.
	last, beforeLast int64
	// behind counts the rising numbers in a row that were a leap behind last, and lastBehind is the latest.
	behind     int
	lastBehind int64
}

// floor returns the number that a frame so numbered must be above.
func (n *numbering) floor(number int64) int64 {
	if number < 0 || n.last-number <= leapFrames {
		n.behind = 0
		return n.last
	}
	if number <= n.lastBehind {
		n.behind = 0
	}
	n.behind++
	n.lastBehind = number
	if number > n.beforeLast || n.behind >= restartFrames {
		return -1
	}
	return n.last
}

// admit records an admitted frame, and reports whether its number went back.
func (n *numbering) admit(number int64) (wentBack bool) {
	wentBack = number < n.last
	n.beforeLast = min(n.last, number)
	n.last = number
	n.behind = 0
	return wentBack
}
