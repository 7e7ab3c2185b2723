// Package acttrain trains the act network, on videos that are labelled only as a whole.
//
// Videos are tracked and resampled as the server would (video.go). Simple geometry then finds when a faller goes
// down, and who lies (geometry.go). A sampler draws endless clips (sampler.go) by recipes (recipes.go, falls.go):
// real ones, and normal ones that were altered into made-up anomalies (alter.go). Every clip is distorted as other
// cameras and pose estimators would distort it (distort.go). Fit learns from those (fit.go), then learns pairs
// (pairs.go), and calibrates the probabilities on videos that it held out (calibrate.go).
package acttrain
