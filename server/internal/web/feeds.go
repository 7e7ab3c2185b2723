package web

import (
	"slices"
	"sync"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// maxRetired is how many cameras without a stream keep their history, so that it outlasts a reconnection.
const maxRetired = 1000

// feeds holds the latest feed of each camera that has streamed to this replica.
type feeds struct {
	mu       sync.Mutex
	byCamera map[string]*Feed
	// retired lists the cameras whose feeds are closed, the longest closed first.
	retired []string
}

// open starts a feed in place of the camera's earlier one, whose history it continues.
func (all *feeds) open(camera string, resolution pose.Resolution) *Feed {
	feed := &Feed{feeds: all, camera: camera, resolution: resolution, pending: unscored}
	feed.lastFrameAt.Store(time.Now().UnixMilli())
	all.mu.Lock()
	defer all.mu.Unlock()
	if earlier := all.byCamera[camera]; earlier != nil {
		feed.history = earlier.history
		all.retired = slices.DeleteFunc(all.retired, func(id string) bool { return id == camera })
	} else {
		feed.history = &history{}
	}
	all.byCamera[camera] = feed
	return feed
}

func (all *feeds) retire(feed *Feed) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byCamera[feed.camera] != feed {
		return
	}
	all.retired = append(all.retired, feed.camera)
	if len(all.retired) > maxRetired {
		delete(all.byCamera, all.retired[0])
		all.retired = all.retired[1:]
	}
}

// find returns nil for a camera that this replica does not know.
func (all *feeds) find(camera string) *Feed {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byCamera[camera]
}

func (all *feeds) forget(camera string) {
	if feed := all.find(camera); feed != nil {
		feed.history.clear()
	}
}
