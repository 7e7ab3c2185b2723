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

// Buffer holds a camera's last few seconds. Once warm, it does not allocate.
type Buffer struct {
	header Clip    // without frames
	step   float32 // of the grid, in pixels

	// Only the newest frame stands by itself, so the oldest can be dropped at no cost.
	past    []pastFrame
	newest  packedFrame
	started bool
	people  int // in past

	encoder deltaEncoder
	// Memory that each frame reuses.
	spare []packedPerson
	free  [][]byte
}

// pastFrame is a frame as its differences from the one after it.
type pastFrame struct {
	timestamp
	differences []byte
}

// NewBuffer returns an empty buffer, whose clips describe the camera as given.
func NewBuffer(camera string, resolution pose.Resolution, fps float64) *Buffer {
	return &Buffer{
		header: Clip{Camera: camera, Resolution: resolution, FPS: fps},
		step:   float32(max(resolution.Width, resolution.Height)) / gridSteps,
	}
}

// Add copies a frame's tracked people.
func (b *Buffer) Add(frame *pose.Frame, result *pipeline.Result) {
	prefetch.Slice(b.spare)
	prefetch.Slice(b.newest.people)
	people := b.spare[:0]
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			people = append(people, pack(person, &frame.Detections[i].Skeleton, b.step))
		}
	}
	b.dropOld(result.Time)
	if b.started && result.Time-b.newest.offset <= bufferLength {
		differences := b.encoder.appendDifferences(b.takeFree(), b.newest.people, people)
		b.past = append(b.past, pastFrame{b.newest.timestamp, differences})
		b.people += len(b.newest.people)
	}
	b.spare = b.newest.people
	b.newest = packedFrame{timestamp{result.Frame, result.Time}, people}
	b.started = true
}

func (b *Buffer) dropOld(now time.Duration) {
	// Frames come unevenly, so a few dropped ones are kept for their memory.
	const maxFree = 8
	dropped := 0
	for _, frame := range b.past {
		full := b.people > maxBufferedPeople || len(b.past)-dropped >= maxBufferedFrames
		if !full && now-frame.offset <= bufferLength {
			break
		}
		dropped++
		b.people -= countPeople(frame.differences)
		if len(b.free) < maxFree {
			b.free = append(b.free, frame.differences)
		}
	}
	b.past = slices.Delete(b.past, 0, dropped)
}

// takeFree returns memory for the newest frame's differences, but not what a crowd that has left made large.
func (b *Buffer) takeFree() []byte {
	// A person takes about 45 bytes while tracked, and 90 in the last frame of a track.
	need := 128 + 50*len(b.newest.people)
	if last := len(b.free) - 1; last >= 0 {
		memory := b.free[last]
		b.free = slices.Delete(b.free, last, last+1)
		if cap(memory) <= 4*need {
			return memory[:0]
		}
	}
	return make([]byte, 0, need)
}

// framesAfter decodes the frames that are later than offset, the oldest first. They share no memory with the buffer.
func (b *Buffer) framesAfter(offset time.Duration) []packedFrame {
	if !b.started || b.newest.offset <= offset {
		return nil
	}
	frames := []packedFrame{{b.newest.timestamp, slices.Clone(b.newest.people)}}
	for _, frame := range slices.Backward(b.past) {
		if frame.offset <= offset {
			break
		}
		next := frames[len(frames)-1].people
		frames = append(frames, packedFrame{frame.timestamp, applyDifferences(frame.differences, next)})
	}
	slices.Reverse(frames)
	return frames
}
