package event

import (
	"slices"
	"time"
)

// FallenMemory is how long a camera can be away and still take up the watch over those who were on the ground.
const FallenMemory = time.Hour

// Fallen is somebody who fell, or was told of as down, and has not been seen to get up. It is all of a watch that
// outlasts a stream, and holds no skeleton. It is stored as JSON, so the field names must last.
type Fallen struct {
	// X and Y are shares of the image. Size and Height, the lying and the upright length, are shares of its height.
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Size   float32 `json:"size"`
	Height float32 `json:"height"`
	// Since is when they went to the ground, by the wall clock.
	Since time.Time `json:"since"`
	Fell  bool      `json:"fell"`
	// Event is the id of the latest Down about them, if there has been one.
	Event string `json:"event,omitempty"`
}

// Fallen returns those whom a detector for the camera's next stream should go on watching.
func (d *Detector) Fallen() []Fallen {
	var fallen []Fallen
	for _, watch := range d.grounded {
		if watch.closed || !watch.fell && watch.told == "" {
			continue
		}
		place := d.people.share(watch.place.x, watch.place.y)
		fallen = append(fallen, Fallen{
			X: place.X, Y: place.Y, Size: watch.size / d.people.height, Height: watch.height / d.people.height,
			Since: d.now.Add(watch.since - d.clock), Fell: watch.fell, Event: watch.told,
		})
	}
	return fallen
}

// WatchFallen takes up the watch over those whom an earlier stream left on the ground, at the time now.
// Each raises a Down unless they are seen to be up within moments, even if no frame comes.
func (d *Detector) WatchFallen(fallen []Fallen, now time.Time) {
	known := d.grounded
	for _, f := range fallen {
		place := d.people.pixels(Point{f.X, f.Y})
		since := d.clock - now.Sub(f.Since)
		watch := &groundWatch{
			place: vector{place.X, place.Y}, size: max(f.Size*d.people.height, 1), height: f.Height * d.people.height,
			since: since, lastSeen: since, quietUntil: d.clock + Pause,
			fell: f.Fell, walkedIn: true, lyingTime: lyingProof, told: f.Event,
		}
		if len(d.grounded) < maxOpen && !slices.ContainsFunc(known, watch.overlaps) {
			d.grounded = append(d.grounded, watch)
		}
	}
	if len(d.grounded) == 0 || d.streaming {
		return
	}
	d.streaming = true
	if d.latest.arrived.IsZero() {
		d.now = now
		d.latest.arrived = now
		d.latest.captured = now
	}
}
