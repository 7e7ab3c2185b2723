// Package calibration learns what is normal on one camera, and says how rare an observation is there.
//
// An observation has several factors, which factors.go lists. Each becomes a rarity: minus the decimal log of the
// share of normal observations that are more unusual. Their weighted sum is the evidence. Averaged over a moment,
// the evidence becomes a rarity in turn.
//
// A Profile is a fixed summary of normal observations. A Camera starts from one and keeps learning.
package calibration
