package kernel

// RowList names the rows of a Term's input that a layer multiplies. Leaving out rows of zeros changes
// no result, and after a ReLU spares about a quarter of the work (BenchmarkSliding in package model).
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
// with the tile. Both are nil where a scan would not pay: in plain Go, and on tiles so wide that few rows are all zero.
func (s *Set) NonZeroRows(tile []float32, lanes, outputs int) (*RowList, func()) {
	rows := s.rowsOf(tile, lanes)
	if s.simd == nil || lanes/s.Width > len(s.simd.listRows) {
		return nil, nil
	}
	list, scan, step := allRows(rows, lanes, outputs), s.simd.listRows[lanes/s.Width-1], entryStep(lanes, outputs)
	return list, func() { list.count = scan(&list.entries[0], &tile[0], rows, step) }
}
