package calibration

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/interval"
)

// Every component is widened by blur times the whole mixture's variance, and by minVariance,
// so that none collapses onto one person who stands still.
const (
	blur        = 0.01
	minVariance = 1e-4
)

// gaussian is one component of a mixture, ready to rate points.
type gaussian struct {
	component int
	mean      []float32
	// whiten is the inverse of the covariance's Cholesky factor, a lower triangle.
	whiten []float32
	// base is minus the log of the weighted density at the mean, counted from the mixture's densest component.
	base float32
}

// whitened is how many standard deviations one measure is off, given the measures before it.
func (g *gaussian) whitened(point []float32, i int) (z float32) {
	for j, weight := range g.whiten[triangle(i, 0):triangle(i+1, 0)] {
		z += weight * (point[j] - g.mean[j])
	}
	return z
}

// squaredDistance is the squared Mahalanobis distance.
func (g *gaussian) squaredDistance(point []float32) (sum float32) {
	for i := range point {
		z := g.whitened(point, i)
		sum += z * z
	}
	return sum
}

// density is a mixture, ready to rate points. Only its first gaussians are used.
type density struct {
	gaussians [components]gaussian
	used      int
	// parameters backs the gaussians' slices.
	parameters []float32
	// cholesky and inverse are scratch memory, two lower triangles.
	cholesky, inverse []float64
}

// newDensity returns a density with one component, which takes every point.
func newDensity(dimensions int) density {
	size := triangle(dimensions, 0)
	d := density{used: 1, cholesky: make([]float64, size), inverse: make([]float64, size)}
	d.parameters = make([]float32, components*(dimensions+size))
	for k := range d.gaussians {
		values := d.parameters[k*(dimensions+size):][:dimensions+size]
		d.gaussians[k] = gaussian{mean: values[:dimensions], whiten: values[dimensions:]}
	}
	return d
}

// update is the M step: it takes each component's mean and covariance from the mixture's moments.
func (d *density) update(m mixture) {
	total := m.weight()
	lowest := float32(math.Inf(1))
	d.used = 0
	for k := range m {
		if m[k].Weight <= 1e-9*total {
			continue
		}
		g := &d.gaussians[d.used]
		d.used++
		d.factorize(m, k)
		volume := total / m[k].Weight
		for i := range g.mean {
			g.mean[i] = float32(m[k].mean(i))
			volume *= d.cholesky[triangle(i, i)]
		}
		for i, value := range d.inverse {
			g.whiten[i] = float32(value)
		}
		g.component = k
		g.base = float32(math.Log(volume))
		lowest = min(lowest, g.base)
	}
	for k := range d.used {
		d.gaussians[k].base -= lowest
	}
}

// factorize computes the Cholesky factor of a component's widened covariance, and its inverse.
// It is written out because gonum's allocates, and this runs between frames.
func (d *density) factorize(m mixture, component int) {
	for i := range m[component].Sums {
		for j := range i + 1 {
			rest := m[component].covariance(i, j)
			for n := range j {
				rest -= d.cholesky[triangle(i, n)] * d.cholesky[triangle(j, n)]
			}
			if j < i {
				d.cholesky[triangle(i, j)] = rest / d.cholesky[triangle(j, j)]
			} else {
				d.cholesky[triangle(i, i)] = math.Sqrt(max(0, rest+blur*m.variance(i)) + minVariance)
			}
		}
		diagonal := d.cholesky[triangle(i, i)]
		d.inverse[triangle(i, i)] = 1 / diagonal
		for j := range i {
			var sum float64
			for n := j; n < i; n++ {
				sum += d.cholesky[triangle(i, n)] * d.inverse[triangle(n, j)]
			}
			d.inverse[triangle(i, j)] = -sum / diagonal
		}
	}
}

// costs is minus the log of each component's weighted density at a point.
type costs struct {
	each [components]float32
	// least is 0 where points are densest and rises as they thin out. The best component stands for the
	// sum of all: the two agree in the tails, which are what matters, and it needs no exponential.
	least float32
}

func (d *density) costs(point []float32) (c costs) {
	if len(point) == 4 {
		d.costsOfFour((*[4]float32)(point), &c.each)
	} else {
		for k := range d.used {
			c.each[k] = d.gaussians[k].base + d.gaussians[k].squaredDistance(point)/2
		}
	}
	extent := interval.Empty()
	for _, cost := range c.each[:d.used] {
		extent = extent.With(cost)
	}
	c.least, _ = extent.Bounds()
	return c
}

// costsOfFour is unrolled for the usual size, for BenchmarkStream in the pipeline.
func (d *density) costsOfFour(point *[4]float32, each *[components]float32) {
	for k := range d.used {
		g := &d.gaussians[k]
		mean, w := (*[4]float32)(g.mean), (*[10]float32)(g.whiten)
		a, b, c, d := point[0]-mean[0], point[1]-mean[1], point[2]-mean[2], point[3]-mean[3]
		z0 := w[0] * a
		z1 := w[1]*a + w[2]*b
		z2 := w[3]*a + w[4]*b + w[5]*c
		z3 := w[6]*a + w[7]*b + w[8]*c + w[9]*d
		each[k] = g.base + (z0*z0+z1*z1+z2*z2+z3*z3)/2
	}
}

// distanceShares divides a point's squared distance from its best component among its measures.
func (d *density) distanceShares(point []float32) []float32 {
	c := d.costs(point)
	g := &d.gaussians[max(0, slices.Index(c.each[:d.used], c.least))]
	total := max(g.squaredDistance(point), 1e-9)
	shares := make([]float32, len(point))
	for i := range shares {
		z := g.whitened(point, i)
		shares[i] = z * z / total
	}
	return shares
}
