package tracker

import (
	"cmp"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/pose"
)

// Config adjusts a Tracker. A field left at zero takes its default.
type Config struct {
	// MaxGap is how long a person may go unseen and keep their id. The default is 2 seconds.
	MaxGap time.Duration
	// StartConfidence is the least mean confidence, over the joints that are present, with which
	// a detection starts a track. A fainter one can only continue one. The default is 0.3.
	StartConfidence float32
}

// None is the Track of a detection that was not kept: it has no joints, duplicates
// another detection, or is too faint to start a track.
const None = 0

// Label says whose a detection is.
type Label struct {
	// Track counts up from 1, and is never given to a second person.
	Track int64
	// Fresh says that the track's earlier skeletons, if any, may be somebody else's.
	Fresh bool
}

// longestStride is how long empty frames are passed over rather than counted as missing everybody:
// an estimator that runs on every few frames leaves such gaps.
const longestStride = 250 * time.Millisecond

// Tracker follows the people of one camera. It is not safe for concurrent use.
type Tracker struct {
	config    Config
	now       time.Duration
	lastID    int64
	tracks    []*track // oldest first
	camera    camera
	meanSize  float32
	meanNoise noiseScale

	// Memory that each frame reuses.
	unused                []*track
	bodies                []body
	withoutFlow, withFlow neighbours
	best, spare           *pairing
	scratch               body
	newcomers             []int
	labels                []Label
	ended                 []int64
}

// New returns a Tracker that has seen nobody.
func New(config Config) *Tracker {
	config.MaxGap = cmp.Or(config.MaxGap, 2*time.Second)
	config.StartConfidence = cmp.Or(config.StartConfidence, 0.3)
	return &Tracker{config: config, best: new(pairing), spare: new(pairing)}
}

// Update takes the next frame, captured at the given time since any fixed start, and labels
// each of its detections. The detections' own Track is ignored, and they are neither changed
// nor kept. The result is valid until the next call. A time that runs backwards counts as no time.
func (t *Tracker) Update(at time.Duration, detections []pose.Detection) []Label {
	if len(detections) == 0 && at >= t.now && at-t.now < longestStride {
		t.ended = t.ended[:0]
		return nil
	}
	dt := t.advance(at)
	t.bodies = resize(t.bodies, len(detections))
	t.labels = resize(t.labels, len(detections))
	clear(t.labels)
	for i := range detections {
		t.bodies[i].measure(&detections[i].Skeleton, detections[i].Flow, t.meanSize)
		t.bodies[i].pair = Unassigned
	}
	t.withoutFlow.index(t.bodies, false)
	t.withFlow.index(t.bodies, true)

	t.pair(t.best, vector{}, shakeWeight*t.camera.shake)
	t.considerJolt()
	t.followCamera(dt)
	t.continueTracks(detections)
	t.startTracks(detections, dt)
	return t.labels
}

// Prefetch starts to bring what Update needs into the processor's cache. It saves time in a program that takes many
// cameras in turn, and has other work to do before Update.
func (t *Tracker) Prefetch() {
	prefetch.Each(t.tracks)
	prefetch.Slice(t.bodies)
	prefetch.Slice(t.labels)
	prefetch.Slice(t.withoutFlow.places)
	prefetch.Slice(t.withoutFlow.found)
	prefetch.Slice(t.best.pairs)
	prefetch.Slice(t.best.fits)
	t.best.assigner.prefetch()
}

// Relabel is Update that writes the tracks into the detections, in place of their own.
func (t *Tracker) Relabel(at time.Duration, detections []pose.Detection) {
	for i, label := range t.Update(at, detections) {
		detections[i].Track, detections[i].Tracked = label.Track, label.Track != None
	}
}

// Ended lists the tracks that the last Update closed, and is valid until the next.
func (t *Tracker) Ended() []int64 { return t.ended }

// Len is the number of live tracks, those out of sight included.
func (t *Tracker) Len() int { return len(t.tracks) }
