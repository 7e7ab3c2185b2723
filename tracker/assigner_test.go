package tracker

import (
	"math"
	"math/rand/v2"
	"testing"
)

// cheapest tries every assignment of the rows from row on.
func cheapest(row, rows int, taken uint, pairs []Pair, skip float64) float64 {
	if row == rows {
		return 0
	}
	best := skip + cheapest(row+1, rows, taken, pairs, skip)
	for _, p := range pairs {
		if p.Row == row && taken&(1<<p.Column) == 0 {
			best = min(best, p.Cost+cheapest(row+1, rows, taken|1<<p.Column, pairs, skip))
		}
	}
	return best
}

func TestAssignerMatchesBruteForce(t *testing.T) {
	var assigner Assigner // one for all problems: nothing may carry over
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows, columns := random.IntN(7), random.IntN(7)
		allowed := []float64{0.2, 0.6, 1}[random.IntN(3)]
		skip := []float64{0, 3, 1e6}[random.IntN(3)]
		var pairs []Pair
		for row := range rows {
			for _, column := range random.Perm(columns) {
				cost := random.Float64()*20 - 10
				if seed%2 == 0 {
					cost = math.Round(cost / 4) // ties
				}
				if random.Float64() < allowed {
					pairs = append(pairs, Pair{row, column, cost})
				}
			}
		}

		got, taken := 0.0, map[int]bool{}
		for row, pair := range assigner.Assign(rows, columns, pairs, skip) {
			if pair == Unassigned {
				got += skip
				continue
			}
			p := pairs[pair]
			if p.Row != row || taken[p.Column] {
				t.Fatalf("seed %d: row %d got %v, which is another row's or taken", seed, row, p)
			}
			got, taken[p.Column] = got+p.Cost, true
		}
		// The tolerance is rounding in sums of up to six million.
		if want := cheapest(0, rows, 0, pairs, skip); math.Abs(got-want) > 1e-6 {
			t.Fatalf("seed %d: %dx%d, skip %v, pairs %v: cost %v, want %v", seed, rows, columns, skip, pairs, got, want)
		}
	}
}
