// Package acts is the act network: a small recurrent network that says what a person is doing, on any camera
// and from their first frames.
//
// A skeleton becomes a row of features in body heights (features.go), so nothing tells where in the image or how
// large somebody is. Two dense layers, a GRU and a dense summary turn each row into logits (graph.go). The GRU keeps
// its state, so a row costs one step. A fight is between people, so a second, tiny network judges each suspect
// together with a partner within reach (pairs.go). The logits are averaged over a moment and calibrated (engine.go).
// A small head recognises the acts that a site has taught (taught.go).
//
// A Network rides in a checkpoint's section (network.go), and any number of goroutines may share it.
// Each of them needs an Engine of its own.
package acts
