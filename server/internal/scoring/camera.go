package scoring

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/monitor"
)

// What a camera is reckoned to hold, by itself and for each track, the skeletons kept for clips included.
const (
	cameraBytes = 48 << 10
	trackBytes  = 20 << 10
)

// camera is what outlasts a stream for a while: tracks, windows and calibration.
type camera struct {
	config    pipeline.Config
	stream    *pipeline.Stream
	monitored *monitor.Camera // nil in a replay
	// sender and caller are those of the channel that held it last.
	sender string
	caller *access.Caller

	nextNumber int64     // the number after the last accepted frame's
	lastFrame  time.Time // when that frame came; zero before the first

	memory *memory.Reservation
	// reservedTracks is the most tracks that the camera has had room for. The pipeline keeps their memory.
	reservedTracks int
}

// makeRoom reserves memory for a frame of so many people, and reports whether they fit.
func (c *camera) makeRoom(people int) bool {
	tracks := max(people, c.stream.Tracks())
	if tracks > c.reservedTracks && c.memory.Resize(cameraBytes+int64(tracks)*trackBytes, memory.LiveCamera) {
		c.reservedTracks = tracks
	}
	return people <= c.reservedTracks
}

// discard gives the camera's memory back. The camera may be nil.
func (c *camera) discard() {
	if c != nil {
		c.memory.Release()
	}
}
