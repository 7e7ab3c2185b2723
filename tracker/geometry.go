package tracker

import (
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

type vector struct{ x, y float32 }

func (a vector) plus(b vector) vector    { return vector{a.x + b.x, a.y + b.y} }
func (a vector) minus(b vector) vector   { return vector{a.x - b.x, a.y - b.y} }
func (a vector) times(tr float32) vector { return vector{a.x * tr, a.y * tr} }
func (a vector) dot(b vector) float32    { return a.x*b.x + a.y*b.y }
func (a vector) square() float32         { return a.dot(a) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// log is the natural logarithm to within 0.006, read from the float's bits. Costs need no more,
// and math.Log took a sixth of BenchmarkUpdate.
func log(x float64) float32 {
	bits := math.Float64bits(x)
	fraction := float32(int32(bits>>29&(1<<23-1))) / (1 << 23)
	return (float32(int32(bits>>52)-1023) + fraction*(1.3466-0.3466*fraction)) * math.Ln2
}

func clamp(x, least, most float32) float32 { return max(least, min(x, most)) }

func moved(b pose.Box, by vector) pose.Box {
	return pose.Box{Left: b.Left + by.x, Top: b.Top + by.y, Right: b.Right + by.x, Bottom: b.Bottom + by.y}
}
