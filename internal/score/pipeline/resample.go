package pipeline

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// view fits a camera's image into the middle of the model's, at one scale so that bodies keep their shape.
type view struct{ scale, left, top float32 }

func newView(camera, model pose.Resolution) view {
	width, height := float64(camera.Width), float64(camera.Height)
	scale := min(float64(model.Width)/width, float64(model.Height)/height)
	return view{
		scale: float32(scale),
		left:  float32(float64(model.Width)-scale*width) / 2,
		top:   float32(float64(model.Height)-scale*height) / 2,
	}
}

func (v view) toModel(skeleton, scaled *pose.Skeleton) {
	for i := range skeleton {
		j := &skeleton[i]
		scaled[i] = pose.Joint{X: j.X*v.scale + v.left, Y: j.Y*v.scale + v.top, Confidence: j.Confidence}
	}
}

func (v view) toCamera(x, y float32) (float32, float32) {
	return (x - v.left) / v.scale, (y - v.top) / v.scale
}

// sample is a skeleton in the model's pixels, with its time.
type sample struct {
	skeleton pose.Skeleton
	at       time.Duration
}

// resampler brings one person's skeletons to a network's rate, by linear interpolation.
type resampler struct {
	period time.Duration
	// rowAt is the time of the last row.
	rowAt time.Duration
}

func newResampler(fps float64, start time.Duration) resampler {
	period := seconds(1 / fps)
	return resampler{period: period, rowAt: start - period}
}

// seconds stops at a day, so that no frame rate overflows it.
func seconds(n float64) time.Duration {
	return time.Duration(min(n, 24*60*60)*float64(time.Second) + 0.5)
}

// appendRows appends the rows that fall due with the next sample: none if the camera is faster than the
// network, and several if it is slower or frames were lost.
func (r *resampler) appendRows(rows []pose.Skeleton, last, next *sample) []pose.Skeleton {
	// A row that is due a moment after the frame takes its skeleton, and need not wait for the next.
	for r.rowAt+r.period-next.at <= r.period/8 {
		r.rowAt += r.period
		rows = slices.Grow(rows, 1)[:len(rows)+1]
		row := &rows[len(rows)-1]
		if early := next.at - r.rowAt; early > r.period/1000 {
			interpolate(row, &last.skeleton, &next.skeleton, 1-float32(early)/float32(next.at-last.at))
		} else {
			*row = next.skeleton
		}
	}
	return rows
}

// interpolate writes the skeleton at a fraction of the way from the last to the next.
// A joint that only one of them has is missing: held in place, it would trail behind the body.
func interpolate(between, last, next *pose.Skeleton, fraction float32) {
	for i := range between {
		from, to := &last[i], &next[i]
		between[i] = pose.Joint{
			X:          from.X + fraction*(to.X-from.X),
			Y:          from.Y + fraction*(to.Y-from.Y),
			Confidence: min(from.Confidence, to.Confidence),
		}
	}
}
