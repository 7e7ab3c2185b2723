// Package pipeline is the one path from frames to scores. The server, the command line, evaluation
// and training all send their frames through these stages, in order:
//
//	check, time, track      package intake
//	join broken tracks      package stitch and chain.go, for the act network alone
//	resample                resample.go
//	measure each person     body.go
//	run the networks        package network
//	look at the scene       measure.go, which also drives the four stages above
//	calibrate and average   default.go and combine.go for the default score, plain.go for the paper's
//
// A Stream (stream.go) runs the networks after each frame and averages over the past. A batch call (batch.go,
// clip.go) gathers frames for speed and averages both ways in time. Play takes a recording either way.
package pipeline
