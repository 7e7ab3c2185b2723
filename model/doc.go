// Package model is MPED-RNN (Morais et al., CVPR 2019): the features of a skeleton, the
// network as a Gorgonia graph, and the checkpoints that hold it.
//
// A skeleton becomes a row of RowSize floats: its scaled global, local and image features,
// then room for the embedding that Engine.Embed adds. A feature of 0 is missing. A window is
// a slice of consecutive rows of one person, oldest first: Shape.Window of them, followed by
// up to Shape.Horizon rows of its future where that is known. A row is embedded once and
// serves every window that holds it.
//
// The caller owns rows and windows. A Model may be shared by any number of goroutines as long
// as nobody changes it; each of them needs an Engine of its own.
package model
