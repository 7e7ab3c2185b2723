package scoring

import (
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/server/internal/monitor"
)

// camera is what outlasts a stream for a while: tracks, windows and calibration.
type camera struct {
	config    pipeline.Config
	stream    *pipeline.Stream
	monitored *monitor.Camera // nil in a replay
	sender    string
	next      int64     // the number after the last accepted frame's
	accepted  time.Time // when that frame came; zero before the first
}

// cameras lets one session at a time hold a camera id, and keeps cameras between sessions.
type cameras struct {
	settings *Settings

	mu      sync.Mutex
	holders map[string]*session
	parked  map[string]*parked
}

type parked struct {
	camera *camera
	expiry *time.Timer
}

// claim makes s the holder of id, and returns the camera that the last holder left, if any.
// A holder gives way to its own sender, or when it has fallen silent.
func (c *cameras) claim(id string, s *session) (*camera, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for holder := c.holders[id]; holder != nil; holder = c.holders[id] {
		own := s.sender != "" && s.sender == holder.sender
		if !own && !holder.ending() && holder.silence() < c.settings.TakeoverTime {
			return nil, status.Errorf(codes.AlreadyExists, "camera %q is being streamed by another sender: give each camera its own id", id)
		}
		holder.end(status.Errorf(codes.Aborted, "a newer stream has taken camera %q over", id))
		c.mu.Unlock()
		<-holder.released
		c.mu.Lock()
	}
	c.holders[id] = s
	return c.unpark(id), nil
}

// release ends a claim, and parks the camera if there is one. It reports whether there was no room for it.
func (c *cameras) release(id string, camera *camera) (full bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.holders, id)
	if camera == nil || len(c.parked) >= c.settings.MaxResumable {
		return camera != nil
	}
	p := &parked{camera: camera}
	p.expiry = time.AfterFunc(c.settings.ResumeTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.parked[id] == p {
			delete(c.parked, id)
		}
	})
	c.parked[id] = p
	return false
}

func (c *cameras) forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unpark(id)
}

func (c *cameras) unpark(id string) *camera {
	p := c.parked[id]
	if p == nil {
		return nil
	}
	p.expiry.Stop()
	delete(c.parked, id)
	return p.camera
}
