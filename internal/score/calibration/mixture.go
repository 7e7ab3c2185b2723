package calibration

import "math"

const (
	dimensions = 4
	components = 6
	// blur widens every component by this share of the whole mixture's variance, and minVariance by a
	// fixed amount, so that none collapses onto one person who stands still.
	blur        = 0.01
	minVariance = 1e-4
	// A component that explains less than this share of the points is put to better use.
	idleShare = 0.002
)

// Point is four measures of one person that are judged together.
type Point [dimensions]float32

// moments are the weighted sums from which one Gaussian follows. Products is a lower triangle, row by row.
type moments struct {
	Weight   float64                                    `json:"weight"`
	Sums     [dimensions]float64                        `json:"sums"`
	Products [dimensions * (dimensions + 1) / 2]float64 `json:"products"`
}

func triangle(row, column int) int { return row*(row+1)/2 + column }

func (m *moments) add(p *Point, weight float64) {
	m.Weight += weight
	for i, x := range p {
		weighted := weight * float64(x)
		m.Sums[i] += weighted
		for j, y := range p[:i+1] {
			m.Products[triangle(i, j)] += weighted * float64(y)
		}
	}
}

func (m *moments) merge(other *moments, factor float64) {
	m.Weight += factor * other.Weight
	for i := range m.Sums {
		m.Sums[i] += factor * other.Sums[i]
	}
	for i := range m.Products {
		m.Products[i] += factor * other.Products[i]
	}
}

func (m *moments) mean(i int) float64 { return m.Sums[i] / m.Weight }

func (m *moments) covariance(i, j int) float64 {
	return m.Products[triangle(i, j)]/m.Weight - m.mean(i)*m.mean(j)
}

// shift moves the mean along one axis and keeps the covariance.
func (m *moments) shift(axis int, by float64) {
	for i := range dimensions {
		m.Products[triangle(max(i, axis), min(i, axis))] += by * m.Sums[i]
	}
	m.Products[triangle(axis, axis)] += by*m.Sums[axis] + by*by*m.Weight
	m.Sums[axis] += by * m.Weight
}

// mixture is what expectation-maximisation keeps of the points that it has seen.
type mixture [components]moments

func (m *mixture) scale(factor float64) {
	old := *m
	*m = mixture{}
	for k := range m {
		m[k].merge(&old[k], factor)
	}
}

func (m *mixture) total() (all moments) {
	for k := range m {
		all.merge(&m[k], 1)
	}
	return all
}

// add shares a point among the components, as far as d holds each responsible for it.
func (m *mixture) add(p *Point, weight float64, d *density) {
	costs, best := d.costs(p)
	var shares [components]float64
	var sum float64
	for k := range d.used {
		shares[k] = math.Exp(float64(costs[best] - costs[k]))
		sum += shares[k]
	}
	for k := range d.used {
		if shares[k] > 1e-4 {
			m[d.gaussians[k].component].add(p, weight*shares[k]/sum)
		}
	}
}

// revive gives an idle component half of the heaviest one, cut across that one's widest axis.
// It is how a mixture grows from one Gaussian, and how it follows a camera unlike those it started from.
func (m *mixture) revive() {
	all := m.total()
	lightest, heaviest := &m[0], &m[0]
	for k := range m {
		if m[k].Weight < lightest.Weight {
			lightest = &m[k]
		}
		if m[k].Weight > heaviest.Weight {
			heaviest = &m[k]
		}
	}
	if lightest.Weight >= idleShare*all.Weight {
		return
	}
	axis, widest := 0, 0.0
	for i := range dimensions {
		if width := heaviest.covariance(i, i) / (all.covariance(i, i) + minVariance); width > widest {
			axis, widest = i, width
		}
	}
	step := math.Sqrt(max(0, heaviest.covariance(axis, axis))) / 2
	*lightest = moments{}
	lightest.merge(heaviest, 0.5)
	*heaviest = *lightest
	lightest.shift(axis, -step)
	heaviest.shift(axis, step)
}

// gaussian is one component, ready to judge points.
type gaussian struct {
	component int
	mean      Point
	// whiten is the inverse of the covariance's Cholesky factor, a lower triangle.
	whiten [len(moments{}.Products)]float32
	// base is minus the log of the weighted density at the mean, counted from the mixture's densest component.
	base float32
}

// distances returns the squared Mahalanobis distance in three parts: that of the first two measures,
// then those of the third and the fourth, each given those before it.
func (g *gaussian) distances(p *Point) (first, third, fourth float32) {
	a, b, c, d := p[0]-g.mean[0], p[1]-g.mean[1], p[2]-g.mean[2], p[3]-g.mean[3]
	w := &g.whiten
	z0, z1 := w[0]*a, w[1]*a+w[2]*b
	z2, z3 := w[3]*a+w[4]*b+w[5]*c, w[6]*a+w[7]*b+w[8]*c+w[9]*d
	return z0*z0 + z1*z1, z2 * z2, z3 * z3
}

// density is a mixture, ready to judge points.
type density struct {
	gaussians [components]gaussian
	used      int
}

func (m *mixture) density() (d density) {
	all := m.total()
	lowest := float32(math.Inf(1))
	for k := range m {
		if m[k].Weight <= 1e-9*all.Weight {
			continue
		}
		g := &d.gaussians[d.used]
		d.used++
		g.component = k
		// Written out because gonum's Cholesky allocates, and this runs between frames.
		var factor, inverse [dimensions][dimensions]float64
		volume := all.Weight / m[k].Weight
		for i := range dimensions {
			g.mean[i] = float32(m[k].mean(i))
			for j := range i + 1 {
				rest := m[k].covariance(i, j)
				for n := range j {
					rest -= factor[i][n] * factor[j][n]
				}
				if j < i {
					factor[i][j] = rest / factor[j][j]
				} else {
					factor[i][i] = math.Sqrt(max(0, rest+blur*all.covariance(i, i)) + minVariance)
				}
			}
			volume *= factor[i][i]
			inverse[i][i] = 1 / factor[i][i]
			for j := range i + 1 {
				for n := j; n < i; n++ {
					inverse[i][j] -= factor[i][n] * inverse[n][j] / factor[i][i]
				}
				g.whiten[triangle(i, j)] = float32(inverse[i][j])
			}
		}
		g.base = float32(math.Log(volume))
		lowest = min(lowest, g.base)
	}
	for k := range d.used {
		d.gaussians[k].base -= lowest
	}
	return d
}

// costs returns minus the log of each component's weighted density at p, and which is lowest.
func (d *density) costs(p *Point) (costs [components]float32, best int) {
	for k := range d.used {
		first, third, fourth := d.gaussians[k].distances(p)
		costs[k] = d.gaussians[k].base + (first+third+fourth)/2
		if costs[k] < costs[best] {
			best = k
		}
	}
	return costs, best
}

// shares is distances for the component that explains p best, as parts of their sum.
func (d *density) shares(p *Point) (first, third, fourth float32) {
	_, best := d.costs(p)
	first, third, fourth = d.gaussians[best].distances(p)
	sum := max(first+third+fourth, 1e-9)
	return first / sum, third / sum, fourth / sum
}

// cost is 0 where points are densest and rises as they thin out. The best component stands for the
// sum of all: the two agree in the tails, which are what matters, and it needs no exponential.
func (d *density) cost(p *Point) float32 {
	costs, best := d.costs(p)
	return costs[best]
}
