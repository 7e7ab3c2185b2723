package scoring

import (
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// registry lets one channel at a time hold a camera id, and keeps cameras while they reconnect.
type registry struct {
	settings *Settings

	mu      sync.Mutex
	holders map[string]*channel
	parked  map[string]*parked
}

// parked is a camera that waits for its stream to come back.
type parked struct {
	camera *camera
	expiry *time.Timer
}

// claim makes ch the holder of id, and returns the camera that the last holder left, if any.
// A holder gives way to its own sender, or when it has fallen silent.
func (r *registry) claim(id string, ch *channel) (*camera, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for holder := r.holders[id]; holder != nil; holder = r.holders[id] {
		own := ch.sender != "" && ch.sender == holder.sender
		if !own && !holder.call.ending() && holder.lastMessage.since() < r.settings.TakeoverTime {
			return nil, status.Errorf(codes.AlreadyExists,
				"camera %q is being streamed by another sender: give each camera its own id", id)
		}
		r.mu.Unlock()
		holder.close(status.Errorf(codes.Aborted, "a newer stream has taken camera %q over", id))
		r.mu.Lock()
	}
	r.holders[id] = ch
	return r.unpark(id), nil
}

// release ends a claim, and parks the camera if there is one. It reports whether there was no room for it.
func (r *registry) release(id string, camera *camera) (full bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.holders, id)
	if camera == nil {
		return false
	}
	if len(r.parked) >= r.settings.MaxResumable {
		camera.discard()
		return true
	}
	p := &parked{camera: camera}
	p.expiry = time.AfterFunc(r.settings.ResumeTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.parked[id] == p {
			r.unpark(id).discard()
		}
	})
	r.parked[id] = p
	return false
}

func (r *registry) forget(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unpark(id).discard()
}

func (r *registry) unpark(id string) *camera {
	p := r.parked[id]
	if p == nil {
		return nil
	}
	p.expiry.Stop()
	delete(r.parked, id)
	return p.camera
}
