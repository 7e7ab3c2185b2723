package tracker

import (
	"cmp"
	"slices"
)

// maxNeighbours bounds the work for one person, however dense the crowd.
const maxNeighbours = 12

// neighbours finds the detections near a point without looking at their joints.
type neighbours struct {
	places []place // from left to right
	found  []neighbour
}

type place struct {
	vector
	body int32
}

type neighbour struct {
	body   int
	square float32 // of the distance
}

// index lists the bodies that came with optical flow, or those that came without.
func (n *neighbours) index(bodies []body, flowed bool) {
	n.places = n.places[:0]
	for i := range bodies {
		if b := &bodies[i]; b.count > 0 && b.flowed == flowed {
			n.places = append(n.places, place{b.center, int32(i)})
		}
	}
	slices.SortFunc(n.places, func(a, b place) int { return cmp.Compare(a.x, b.x) })
}

// near returns the nearest bodies within radius of center, valid until the next call.
func (n *neighbours) near(center vector, radius float32) []neighbour {
	// Written out, because slices.BinarySearchFunc calls a closure at each step: see BenchmarkUpdate.
	first := 0
	for end := len(n.places); first < end; {
		if middle := (first + end) / 2; n.places[middle].x < center.x-radius {
			first = middle + 1
		} else {
			end = middle
		}
	}
	found, limit := n.found[:0], radius*radius
	for _, p := range n.places[first:] {
		if p.x > center.x+radius {
			break
		}
		square := p.minus(center).square()
		if !(square < limit) {
			continue
		}
		if len(found) < maxNeighbours {
			found = append(found, neighbour{})
		}
		i := len(found) - 1
		for ; i > 0 && found[i-1].square > square; i-- {
			found[i] = found[i-1]
		}
		found[i] = neighbour{int(p.body), square}
		if len(found) == maxNeighbours {
			limit = found[maxNeighbours-1].square
		}
	}
	n.found = found
	return found
}
