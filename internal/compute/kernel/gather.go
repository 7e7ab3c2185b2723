package kernel

// GatherWidth is the most records that Gather moves at once.
const GatherWidth = 8

var zeros [1024]float32

// Gather fills the tile out with one record in each lane: out[row][lane] = records[lane][offset+row].
// A record that is too short for all the rows gives zeros.
// The number of records must be a multiple of GatherWidth or of the Width.
func (s *Set) Gather(out []float32, rows int, records [][]float32, offset int) {
	lanes := len(records)
	width := min(s.Width, GatherWidth)
	if lanes%width != 0 || len(out) != rows*lanes || offset < 0 {
		panic("kernel: the records do not fit the tile")
	}
	if s.simd != nil && rows >= 4 && rows <= len(zeros) {
		for lane := 0; lane < lanes; lane += width {
			s.simd.gather(&out[lane], &records[lane], &zeros[0], offset, offset+rows-1, lanes*floatBytes)
		}
		return
	}
	clear(out)
	for lane, record := range records {
		if len(record) >= offset+rows {
			for row, value := range record[offset : offset+rows] {
				out[row*lanes+lane] = value
			}
		}
	}
}
