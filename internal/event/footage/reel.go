package footage

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
)

// These bound a reel's memory, for each second, under a crowd or an absurd frame rate.
const (
	maxSightingRate = 2500
	maxFrameRate    = 120
)

type moment struct {
	number int64
	offset time.Duration
}

type tapeFrame struct {
	moment
	people []sighting
}

// pastFrame is a frame as its differences from the one after it. Most take one byte, which halves what a camera holds.
type pastFrame struct {
	moment
	differences []byte
}

// reel is a run of frames. Only the newest stands by itself, so the oldest can be dropped at no cost.
type reel struct {
	past      []pastFrame
	newest    tapeFrame
	started   bool
	sightings int
}

// add takes a frame, with the differences of the reel's newest from it. It keeps those, and copies the frame.
func (r *reel) add(frame *tapeFrame, differences []byte) {
	if r.started {
		r.past = append(r.past, pastFrame{r.newest.moment, differences})
	}
	r.newest = tapeFrame{frame.moment, append(r.newest.people[:0], frame.people...)}
	r.started, r.sightings = true, r.sightings+len(frame.people)
}

// dropOldest returns the memory of the frame that it drops.
func (r *reel) dropOldest() []byte {
	if len(r.past) == 0 {
		r.started, r.sightings = false, 0
		return nil
	}
	differences := r.past[0].differences
	r.past, r.sightings = slices.Delete(r.past, 0, 1), r.sightings-int(binary.LittleEndian.Uint16(differences))
	return differences
}

// exceeds reports whether the reel reaches back further than length from now, or has more frames or people than such a length should.
func (r *reel) exceeds(length, now time.Duration) bool {
	oldest, seconds := r.newest.offset, int(length/time.Second)
	if len(r.past) > 0 {
		oldest = r.past[0].offset
	}
	return r.started && (now-oldest > length || len(r.past) >= seconds*maxFrameRate || r.sightings > seconds*maxSightingRate)
}

func (r *reel) clone() reel {
	clone := *r
	clone.past, clone.newest.people = slices.Clone(r.past), slices.Clone(r.newest.people)
	return clone
}

// frames returns all the frames, oldest first.
func (r *reel) frames() []tapeFrame {
	if !r.started {
		return nil
	}
	frames := append(make([]tapeFrame, len(r.past), len(r.past)+1), r.newest)
	for i, past := range slices.Backward(r.past) {
		frames[i] = tapeFrame{past.moment, applyDifferences(past.differences, frames[i+1].people)}
	}
	return frames
}

// appendDifferences writes the count of people, and for each their place in next, track, score and joints.
// Somebody who is not in next differs from the zero sighting.
func appendDifferences(data []byte, people, next []sighting) []byte {
	data = binary.LittleEndian.AppendUint16(data, uint16(len(people)))
	for i := range people {
		person, base, place := &people[i], &sighting{}, 0
		for place < len(next) && next[place].track != person.track {
			place++
		}
		if place < len(next) {
			base = &next[place]
		}
		data = binary.AppendVarint(binary.AppendVarint(data, int64(place)), person.track-base.track)
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(person.score))
		for j, value := range &person.coordinates {
			data = binary.AppendVarint(data, int64(value-base.coordinates[j]))
		}
	}
	return data
}

func applyDifferences(data []byte, next []sighting) []sighting {
	people := make([]sighting, binary.LittleEndian.Uint16(data))
	data = data[2:]
	number := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	for i := range people {
		person := &people[i]
		if place := int(number()); place < len(next) {
			*person = next[place]
		}
		person.track += number()
		person.score, data = math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
		for j := range person.coordinates {
			person.coordinates[j] += int16(number())
		}
	}
	return people
}
