package calibration

import "math"

const (
	bins     = 256
	binWidth = 1.0 / 8
)

// histogram holds weights of values from 0 to 32. The end bins take what lies beyond.
type histogram [bins]float32

func (h *histogram) add(value float32, weight float64) {
	h[int(min(max(value/binWidth, 0), bins-1))] += float32(weight)
}

func (h *histogram) scale(by float64) {
	for i := range h {
		h[i] *= float32(by)
		// Weights that fade for ever would turn denormal, and slow.
		if h[i] < 1e-6 {
			h[i] = 0
		}
	}
}

func (h *histogram) total() (sum float64) {
	for _, weight := range h {
		sum += float64(weight)
	}
	return sum
}

// knots are the rarities at which quantiles are taken. Minutes of video say little about rarer values.
var knots = [...]float32{0.01, 0.1, 0.3, 0.6, 1, 1.5, 2, 2.5}

// quantiles holds the value at each knot.
type quantiles [len(knots)]float32

func (h *histogram) quantiles() (q quantiles) {
	total := h.total()
	bin, above := bins-1, 0.0
	for k := len(knots) - 1; k >= 0; k-- {
		want := total * math.Pow(10, -float64(knots[k]))
		for bin > 0 && above+float64(h[bin]) < want {
			above += float64(h[bin])
			bin--
		}
		q[k] = binWidth * float32(float64(bin+1)-(want-above)/float64(h[bin]))
	}
	return q
}

// rarity is minus the decimal log of the share of values that are higher.
// Past the last knot the share falls exponentially, as fast as over the decade before it.
func (q *quantiles) rarity(value float32) float32 {
	const last, decadeBefore = len(knots) - 1, len(knots) - 3
	if value <= q[0] {
		return 0
	}
	for k := 1; k <= last; k++ {
		if value < q[k] {
			return knots[k-1] + (knots[k]-knots[k-1])*(value-q[k-1])/(q[k]-q[k-1])
		}
	}
	return knots[last] + (value-q[last])/max(q[last]-q[decadeBefore], binWidth)
}
