package calibration

import (
	"math"
	"slices"
)

const (
	components = 6
	// A component that explains less than this share of the points is put to better use.
	idleShare = 0.002
)

// moments are the sufficient statistics of one Gaussian. Products is a lower triangle, row by row.
type moments struct {
	Weight   float64   `json:"weight"`
	Sums     []float64 `json:"sums"`
	Products []float64 `json:"products"`
}

// triangle is the index of an entry in a lower triangle. triangle(n, 0) is the size of one with n rows.
func triangle(row, column int) int { return row*(row+1)/2 + column }

func (m *moments) add(point []float32, weight float64) {
	m.Weight += weight
	for i, x := range point {
		weighted := weight * float64(x)
		m.Sums[i] += weighted
		for j, y := range point[:i+1] {
			m.Products[triangle(i, j)] += weighted * float64(y)
		}
	}
}

// setScaled makes m a multiple of other, which may be m itself.
func (m *moments) setScaled(other *moments, by float64) {
	m.Weight = by * other.Weight
	for i := range m.Sums {
		m.Sums[i] = by * other.Sums[i]
	}
	for i := range m.Products {
		m.Products[i] = by * other.Products[i]
	}
}

func (m *moments) mean(i int) float64 { return m.Sums[i] / m.Weight }

func (m *moments) covariance(i, j int) float64 {
	return m.Products[triangle(i, j)]/m.Weight - m.mean(i)*m.mean(j)
}

// shift moves the mean along one axis and keeps the covariance.
func (m *moments) shift(axis int, by float64) {
	for i, sum := range m.Sums {
		m.Products[triangle(max(i, axis), min(i, axis))] += by * sum
	}
	m.Products[triangle(axis, axis)] += by*m.Sums[axis] + by*by*m.Weight
	m.Sums[axis] += by * m.Weight
}

// mixture is a Gaussian mixture of any dimension, fitted by online expectation-maximisation (EM).
// It is empty for a factor that has none.
type mixture []moments

func newMixture(dimensions int) mixture {
	if dimensions == 0 {
		return nil
	}
	m := make(mixture, components)
	for k := range m {
		m[k] = moments{Sums: make([]float64, dimensions), Products: make([]float64, triangle(dimensions, 0))}
	}
	return m
}

func (m mixture) clone() mixture {
	clone := slices.Clone(m)
	for k := range clone {
		clone[k].Sums = slices.Clone(m[k].Sums)
		clone[k].Products = slices.Clone(m[k].Products)
	}
	return clone
}

func (m mixture) scale(by float64) {
	for k := range m {
		m[k].setScaled(&m[k], by)
	}
}

func (m mixture) weight() (sum float64) {
	for k := range m {
		sum += m[k].Weight
	}
	return sum
}

// variance is that of all the points along one axis.
func (m mixture) variance(axis int) float64 {
	var sum, squares float64
	for k := range m {
		sum += m[k].Sums[axis]
		squares += m[k].Products[triangle(axis, axis)]
	}
	weight := m.weight()
	mean := sum / weight
	return squares/weight - mean*mean
}

// add is the E step: it shares a point among the components by their responsibilities, given its costs under d.
func (m mixture) add(point []float32, weight float64, d *density, c *costs) {
	// Beyond this, a responsibility is too small to change the sum's first eight digits.
	const negligible = 20
	var responsibilities [components]float64
	var sum float64
	for k := range d.used {
		if excess := c.each[k] - c.least; excess < negligible {
			responsibilities[k] = math.Exp(-float64(excess))
			sum += responsibilities[k]
		}
	}
	for k := range d.used {
		if responsibilities[k] > 1e-4 {
			m[d.gaussians[k].component].add(point, weight*responsibilities[k]/sum)
		}
	}
}

// splitHeaviest gives an idle component half of the heaviest one, cut across that one's widest axis.
// It is how a mixture grows from one Gaussian, and how it follows a camera unlike those it started from.
func (m mixture) splitHeaviest() {
	if len(m) == 0 {
		return
	}
	lightest, heaviest := &m[0], &m[0]
	for k := range m {
		if m[k].Weight < lightest.Weight {
			lightest = &m[k]
		}
		if m[k].Weight > heaviest.Weight {
			heaviest = &m[k]
		}
	}
	if lightest.Weight >= idleShare*m.weight() {
		return
	}
	axis, widest := 0, 0.0
	for i := range heaviest.Sums {
		if width := heaviest.covariance(i, i) / (m.variance(i) + minVariance); width > widest {
			axis, widest = i, width
		}
	}
	step := math.Sqrt(max(0, heaviest.covariance(axis, axis))) / 2
	lightest.setScaled(heaviest, 0.5)
	heaviest.setScaled(heaviest, 0.5)
	lightest.shift(axis, -step)
	heaviest.shift(axis, step)
}
