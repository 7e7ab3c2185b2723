package nn

import "unsafe"

// tilePool holds free tiles by size. The last one given is taken first, being the likeliest to be in cache.
type tilePool map[int][][]float32

func (p tilePool) take(size int) []float32 {
	free := p[size]
	if len(free) == 0 {
		return aligned(size)
	}
	p[size] = free[:len(free)-1]
	return free[len(free)-1]
}

func (p tilePool) give(tile []float32) { p[len(tile)] = append(p[len(tile)], tile) }

// aligned returns memory that starts a cache line, so that no vector straddles two.
func aligned(size int) []float32 {
	const line, floatBytes = 64, 4
	memory := make([]float32, size+line/floatBytes)
	skip := -uintptr(unsafe.Pointer(&memory[0])) % line / floatBytes
	return memory[skip:][:size:size]
}
