package tracker

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
)

// Unassigned marks a row that was given no column.
const Unassigned = -1

// Pair allows a row to take a column at a finite cost. Pairs that are not listed are forbidden.
type Pair struct {
	Row, Column int
	Cost        float64
}

// Assigner solves assignment problems by the Hungarian method, in its shortest
// augmenting path form. It visits listed pairs only, so a crowd in which each person has
// few neighbours takes linear time. The zero value is ready, and reuses its memory.
type Assigner struct {
	first   []int // where each row's pairs begin
	chosen  []int // each row's pair
	held    []int // each row's column, its private one included
	columns []column
	reached []int // the columns that the current search has come to, settled ones first
}

type column struct {
	price    float64 // the dual variable
	distance float64
	row      int     // who holds it
	cost     float64 // what the holder pays
	via      offer   // the last step of the shortest path to it
	settled  bool
}

type offer struct {
	row, pair int
	cost      float64
}

// Assign gives each row at most one column, and each column at most one row, at the least
// total cost. A row left out costs skip: make it large to assign as many rows as possible.
// Pairs must be in order of Row. The result holds, for each row, the index in pairs of its
// choice or Unassigned, and is valid until the next call.
func (a *Assigner) Assign(rows, columns int, pairs []Pair, skip float64) []int {
	a.first = resize(a.first, rows+1)
	a.chosen = resize(a.chosen, rows)
	a.held = resize(a.held, rows)
	clear(a.first)
	for _, p := range pairs {
		a.first[p.Row+1]++
	}
	// Leaving a row out is taking a column that only this row may have.
	a.columns = resize(a.columns, columns+rows)
	for c := range a.columns {
		a.columns[c] = column{distance: math.Inf(1), row: Unassigned}
	}
	for row := range rows {
		a.first[row+1] += a.first[row]
		a.held[row] = Unassigned
		a.augment(row, columns, pairs, skip)
	}
	return a.chosen
}

func (a *Assigner) prefetch() {
	prefetch.Slice(a.first)
	prefetch.Slice(a.chosen)
	prefetch.Slice(a.held)
	prefetch.Slice(a.columns)
}

// augment finds the cheapest chain of exchanges that frees a column for row, and makes them.
func (a *Assigner) augment(row, private int, pairs []Pair, skip float64) {
	a.reached = a.reached[:0]
	var end int
	for settled, base := 0, 0.0; ; settled++ {
		for p := a.first[row]; p < a.first[row+1]; p++ {
			a.reach(pairs[p].Column, base, offer{row, p, pairs[p].Cost})
		}
		a.reach(private+row, base, offer{row, Unassigned, skip})
		end = a.settleNearest(settled)
		c := &a.columns[end]
		if c.row == Unassigned {
			break
		}
		row, base = c.row, c.distance-(c.cost-c.price)
	}

	length := a.columns[end].distance
	for _, i := range a.reached {
		c := &a.columns[i]
		if c.settled {
			c.price += c.distance - length
		}
		c.distance, c.settled = math.Inf(1), false
	}
	for end != Unassigned {
		c := &a.columns[end]
		c.row, c.cost = c.via.row, c.via.cost
		a.chosen[c.row] = c.via.pair
		end, a.held[c.row] = a.held[c.row], end
	}
}

func (a *Assigner) reach(index int, base float64, via offer) {
	c := &a.columns[index]
	if distance := base + via.cost - c.price; distance < c.distance && !c.settled {
		if math.IsInf(c.distance, 1) {
			a.reached = append(a.reached, index)
		}
		c.distance, c.via = distance, via
	}
}

func (a *Assigner) settleNearest(settled int) int {
	open := a.reached[settled:]
	for i := range open {
		if a.columns[open[i]].distance < a.columns[open[0]].distance {
			open[0], open[i] = open[i], open[0]
		}
	}
	a.columns[open[0]].settled = true
	return open[0]
}

// resize returns a slice of n elements with stale contents, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
