package model

import "github.com/skelwatch/skelwatch/pose"

// RowLayout says where a row's parts and its embedding are.
type RowLayout struct {
	// Size is the number of floats in a row.
	Size      int
	parts     [parts]int
	embedding int
}

// RowSize is the number of floats in a row.
func (s Shape) RowSize() int {
	size := FeatureSize
	for _, p := range s.branches() {
		size += gates * s.hidden(p)
	}
	return size
}

// fullRows have all the features in their order, and whatever else fills them to size.
func fullRows(size int) RowLayout {
	return RowLayout{Size: size, parts: [parts]int(partOffsets[:]), embedding: FeatureSize}
}

// CompactRows is the layout for an Engine with the detail Compact. The embedding takes the place of the
// global and local features, where a network needs them for nothing else.
func (s Shape) CompactRows() RowLayout {
	const inputs = globalSize + jointsSize
	if !s.Has(Global) || s.Scored() != Image {
		return fullRows(s.RowSize())
	}
	return RowLayout{
		Size:      max(s.RowSize()-inputs, FeatureSize),
		parts:     [parts]int{Image: 0, Global: jointsSize, Local: jointsSize + globalSize},
		embedding: jointsSize,
	}
}

// Of returns a part of an embedded row, or nil if the embedding has replaced it.
func (l *RowLayout) Of(p Part, row []float32) []float32 {
	if l.parts[p] >= l.embedding {
		return nil
	}
	return row[l.parts[p]:][:p.Size()]
}

// Features is Model.Features for a row of this layout.
func (l *RowLayout) Features(m *Model, row []float32, s *pose.Skeleton) {
	var features [FeatureSize]float32
	m.Features(features[:], s)
	for p, offset := range l.parts {
		copy(row[offset:], Part(p).Of(features[:]))
	}
}
