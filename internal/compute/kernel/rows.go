package kernel

import "slices"

// RowList names the rows of a Term's input that a layer multiplies. Leaving out rows of zeros changes
// no result, and after a ReLU spares up to half of the work (BenchmarkSliding in package model).
type RowList struct {
	count int
	// An entry's low half is the row's byte offset in the input, and its high half that in the weights.
	entries []uint64
}

func entryStep(lanes, outputs int) uint64 {
	return uint64(lanes*floatBytes) | uint64(outputs*floatBytes)<<32
}

func allRows(rows, lanes, outputs int) *RowList {
	list := &RowList{count: rows, entries: make([]uint64, rows)}
	for i := range list.entries {
		list.entries[i] = uint64(i) * entryStep(lanes, outputs)
	}
	return list
}

// NonZeroRows returns a list for layers with the given number of outputs, and the call that brings it up to date
// with the tile. Both are nil for a tile of more than three vectors, in which few rows are all zero.
func (s *Set) NonZeroRows(tile []float32, lanes, outputs int) (*RowList, func()) {
	rows := s.rowsOf(tile, lanes)
	if lanes/s.Width > len(assembly{}.listRows) {
		return nil, nil
	}
	list, step := allRows(rows, lanes, outputs), entryStep(lanes, outputs)
	if s.simd != nil {
		scan := s.simd.listRows[lanes/s.Width-1]
		return list, func() { list.count = scan(&list.entries[0], &tile[0], rows, step) }
	}
	return list, func() {
		list.count = 0
		for row := range rows {
			if slices.ContainsFunc(tile[row*lanes:][:lanes], func(value float32) bool { return value != 0 }) {
				list.entries[list.count] = uint64(row) * step
				list.count++
			}
		}
	}
}
