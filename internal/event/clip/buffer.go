package clip

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// bufferLength is how far back a Buffer reaches.
const bufferLength = 4 * time.Second

// These bound a Buffer's memory under a crowd or an absurd frame rate.
const (
	maxBufferedPeople = 10_000
	maxBufferedFrames = 480
)

// Buffer holds a camera's last few seconds. Once warm, it allocates only to replace the frames that captures keep.
type Buffer struct {
	header Clip    // without frames
	step   float32 // of the grid, in pixels

	// Frames are counted from 0. The ring holds those from oldest up to added, and its length is a power of two.
	ring          []bufferedFrame
	oldest, added int
	people        int
	// free is the memory of dropped frames.
	free [][]packedPerson
}

type bufferedFrame struct {
	packedFrame
	// shared says that a capture has the people too, so their memory must not be reused.
	shared bool
}

// NewBuffer returns an empty buffer, whose clips describe the camera as given.
func NewBuffer(camera string, resolution pose.Resolution, fps float64) *Buffer {
	return &Buffer{
		header: Clip{Camera: camera, Resolution: resolution, FPS: fps},
		step:   GridStep(resolution),
		ring:   make([]bufferedFrame, 8),
	}
}

func (b *Buffer) frame(index int) *bufferedFrame { return &b.ring[index&(len(b.ring)-1)] }

// Prefetch starts to bring the memory that the next frame is likely to take into the processor's cache.
func (b *Buffer) Prefetch() {
	prefetch.Value(b.frame(b.added))
	prefetch.Slice(b.frame(b.oldest).people)
}

// Add copies a frame's tracked people.
func (b *Buffer) Add(frame *pose.Frame, result *pipeline.Result) {
	b.dropOld(result.Time)
	people := b.takeFree(len(result.People))
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			people = people[:len(people)+1]
			people[len(people)-1].pack(person, &frame.Detections[i].Skeleton, b.step)
		}
	}
	if b.added-b.oldest == len(b.ring) {
		// Each frame's place in the doubled ring is its old one in one of the two halves.
		b.ring = slices.Concat(b.ring, b.ring)
		for index := b.added; index < b.oldest+len(b.ring); index++ {
			*b.frame(index) = bufferedFrame{}
		}
	}
	*b.frame(b.added) = bufferedFrame{packedFrame: packedFrame{result.Frame, result.Time, people}}
	b.added++
	b.people += len(people)
}

func (b *Buffer) dropOld(now time.Duration) {
	// Frames come unevenly, so a few dropped ones are kept for their memory.
	const maxFree = 8
	for ; b.oldest < b.added; b.oldest++ {
		frame := b.frame(b.oldest)
		full := b.people > maxBufferedPeople || b.added-b.oldest > maxBufferedFrames
		if !full && now-frame.offset <= bufferLength {
			return
		}
		b.people -= len(frame.people)
		if !frame.shared && len(b.free) < maxFree {
			b.free = append(b.free, frame.people)
		}
		*frame = bufferedFrame{}
	}
}

// takeFree returns room for so many people, but not the memory that a crowd that has left made large.
func (b *Buffer) takeFree(people int) []packedPerson {
	if last := len(b.free) - 1; last >= 0 {
		memory := b.free[last]
		b.free = slices.Delete(b.free, last, last+1)
		if people <= cap(memory) && cap(memory) <= 2*people+8 {
			return memory[:0]
		}
	}
	return slices.Grow([]packedPerson(nil), people)
}
