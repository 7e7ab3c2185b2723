package pipeline

import (
	"iter"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// view fits a camera's image into the middle of the model's, at one scale for both axes so that bodies keep their shape.
type view struct{ scale, left, top float32 }

func newView(camera, model pose.Resolution) view {
	width, height := float64(camera.Width), float64(camera.Height)
	scale := min(float64(model.Width)/width, float64(model.Height)/height)
	return view{float32(scale), float32(float64(model.Width)-scale*width) / 2, float32(float64(model.Height)-scale*height) / 2}
}

func (v view) toCamera(x, y float32) (float32, float32) {
	return (x - v.left) / v.scale, (y - v.top) / v.scale
}

// resampler brings one person's skeletons to the model's resolution and rate.
type resampler struct {
	view   view
	period time.Duration

	last          pose.Skeleton
	lastAt, rowAt time.Duration
}

func newResampler(camera, model pose.Resolution, fps float64) resampler {
	return resampler{view: newView(camera, model), period: seconds(1 / fps)}
}

func (s *Scorer) resampler(config *Config) resampler {
	return newResampler(config.Resolution, s.model.Resolution, s.model.FPS)
}

// rows yields the skeletons that fall due with this one: none if the camera is faster than the model,
// several if it is slower or frames were lost. Each is valid until the next.
func (r *resampler) rows(skeleton *pose.Skeleton, at time.Duration, fresh bool) iter.Seq[*pose.Skeleton] {
	return func(yield func(*pose.Skeleton) bool) {
		var next, between pose.Skeleton
		for i, j := range skeleton {
			next[i] = pose.Joint{X: j.X*r.view.scale + r.view.left, Y: j.Y*r.view.scale + r.view.top, Confidence: j.Confidence}
		}
		if fresh {
			r.lastAt, r.rowAt = at, at-r.period
		}
		// A row that is due a moment after the frame takes its skeleton, and need not wait for the next.
		for r.rowAt+r.period-at <= r.period/8 {
			r.rowAt += r.period
			row := &next
			if early := at - r.rowAt; early > r.period/1000 {
				row = &between
				interpolate(row, &r.last, &next, 1-float32(early)/float32(at-r.lastAt))
			}
			if !yield(row) {
				break
			}
		}
		r.last, r.lastAt = next, at
	}
}

// interpolate writes the skeleton at a fraction of the way from the last to the next.
// A joint that only one of them has is missing: held in place, it would trail behind the body.
func interpolate(between, last, next *pose.Skeleton, fraction float32) {
	for i := range between {
		from, to := &last[i], &next[i]
		between[i] = pose.Joint{
			X: from.X + fraction*(to.X-from.X), Y: from.Y + fraction*(to.Y-from.Y),
			Confidence: min(from.Confidence, to.Confidence),
		}
	}
}
