package augment

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	neighbours = 5
	// groupSize is the most windows that are all compared with each other. Larger classes are first
	// divided into groups of similar windows, so that time grows about in step with their size.
	groupSize = 512
)

// Window is a real window, or one on the line from a real window towards another.
// It only points at their skeletons: HR-Crime's balanced windows would take 8 GB written out.
type Window struct {
	Real   []pose.Skeleton
	toward []pose.Skeleton
	share  float32
}

// Skeletons returns the window's skeletons, which the caller must not change.
func (w Window) Skeletons() []pose.Skeleton {
	if w.toward == nil {
		return w.Real
	}
	blend := slices.Clone(w.Real)
	for i := range blend {
		for joint := range blend[i] {
			from, to := &blend[i][joint], &w.toward[i][joint]
			share := w.share * presence(from) * presence(to)
			from.X += share * (to.X - from.X)
			from.Y += share * (to.Y - from.Y)
		}
	}
	return blend
}

// presence is 1 for a joint that is present, and else 0. Joints go missing at random, so a branch on that is often
// mispredicted, which took a third of BenchmarkSMOTE. The compiler makes no branch of this.
func presence(j *pose.Joint) float32 {
	var present int32
	if j.Present() {
		present = 1
	}
	return float32(present)
}

// SMOTE fills one class's real windows, all of one length, up to size. Each new window lies between a real one and
// one of its five nearest neighbours (Chawla et al., 2002).
func SMOTE(ctx context.Context, windows []Window, size int, random *rand.Rand) ([]Window, error) {
	count := len(windows)
	if count == 0 || count >= size {
		return windows, nil
	}
	search := neighbourSearch{windows: windows, random: random, nearest: make([][neighbours]int32, count)}
	if err := search.divide(ctx, random.Perm(count)); err != nil {
		return nil, err
	}
	filled := append(make([]Window, 0, size), windows...)
	for len(filled) < size {
		from := random.IntN(count)
		to := search.nearest[from][random.IntN(max(1, min(neighbours, count-1)))]
		filled = append(filled, Window{windows[from].Real, windows[to].Real, random.Float32()})
	}
	return filled, nil
}

// neighbourSearch finds each window's nearest neighbours within its leaf of a random projection tree.
type neighbourSearch struct {
	windows []Window
	random  *rand.Rand
	nearest [][neighbours]int32

	points, products []float32 // scratch
}

// point appends a window's coordinates. A missing joint counts as the image's corner,
// which keeps windows with the same joints missing together.
func (s *neighbourSearch) point(dst []float32, window int) []float32 {
	skeletons := s.windows[window].Real
	for i := range skeletons {
		dst = append(dst, make([]float32, 2*pose.Joints)...)
		row := (*[2 * pose.Joints]float32)(dst[len(dst)-2*pose.Joints:])
		for j := range pose.Joints {
			joint := &skeletons[i][j]
			present := presence(joint)
			row[2*j] = present * joint.X
			row[2*j+1] = present * joint.Y
		}
	}
	return dst
}

func vector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}

// divide halves the group along the line between two of its windows until the parts are small enough to compare.
func (s *neighbourSearch) divide(ctx context.Context, group []int) error {
	if len(group) <= groupSize {
		s.compare(group)
		return ctx.Err()
	}
	pick := func() blas32.Vector { return vector(s.point(nil, group[s.random.IntN(len(group))])) }
	direction := pick()
	blas32.Axpy(-1, pick(), direction)
	type place struct {
		window int
		along  float32
	}
	places := make([]place, len(group))
	for i, window := range group {
		s.points = s.point(s.points[:0], window)
		places[i] = place{window, blas32.Dot(direction, vector(s.points))}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.along, b.along) })
	for i := range places {
		group[i] = places[i].window
	}
	if err := s.divide(ctx, group[:len(group)/2]); err != nil {
		return err
	}
	return s.divide(ctx, group[len(group)/2:])
}

// compare finds the exact nearest neighbours within a group, by |a-b|² = a·a - 2a·b + b·b.
func (s *neighbourSearch) compare(group []int) {
	origin := vector(s.point(nil, group[0])) // small values keep that difference accurate
	n, width := len(group), origin.N
	s.points = s.points[:0]
	for i, window := range group {
		s.points = s.point(s.points, window)
		blas32.Axpy(-1, origin, vector(s.points[i*width:]))
	}
	s.products = slices.Grow(s.products[:0], n*n)[:n*n]
	blas32.Syrk(blas.NoTrans, 1, blas32.General{Rows: n, Cols: width, Stride: width, Data: s.points},
		0, blas32.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: s.products})
	distances := make([]float32, 0, neighbours+1)
	for i, window := range group {
		distances = distances[:0]
		nearest := &s.nearest[window]
		for j, other := range group {
			distance := s.products[j*n+j] - 2*s.products[min(i, j)*n+max(i, j)]
			if i == j || len(distances) == neighbours && distance >= distances[neighbours-1] {
				continue
			}
			at, _ := slices.BinarySearch(distances, distance)
			distances = slices.Insert(distances, at, distance)[:min(len(distances)+1, neighbours)]
			copy(nearest[at+1:], nearest[at:])
			nearest[at] = int32(other)
		}
	}
}
