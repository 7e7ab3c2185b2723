package model

import "github.com/skelwatch/skelwatch/pose"

// Part is one of the three groups of features in a row.
type Part int

// The parts, in their order in a row.
const (
	Global Part = iota // where the body's box is, and its size
	Local              // the joints within the box, as x0, y0, x1, y1, ...
	Image              // the joints within the image: an output, and no input of MPED-RNN
	parts
)

const (
	globalSize = 4
	jointsSize = 2 * pose.Joints
	localStart = globalSize
	imageStart = localStart + jointsSize
	// FeatureSize is the number of features at the start of a row.
	FeatureSize = imageStart + jointsSize
)

var partOffsets = [...]int{0, localStart, imageStart, FeatureSize}

// Size is the number of features in the part.
func (p Part) Size() int { return partOffsets[p+1] - partOffsets[p] }

// Of returns the part of a row.
func (p Part) Of(row []float32) []float32 { return row[partOffsets[p]:partOffsets[p+1]] }

func (p Part) String() string { return [...]string{"global", "local", "image"}[p] }

// other is the branch that a branch exchanges messages with.
func (p Part) other() Part { return Local - p }
