package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	// heartbeatInterval is the longest time between two notices. A browser that misses three says that the server hangs.
	heartbeatInterval = time.Second
	// noticeInterval is the shortest, so that a burst of changes makes one notice.
	noticeInterval = 100 * time.Millisecond
	// noticeTimeout ends the response to a browser that has stopped reading.
	noticeTimeout = 10 * time.Second
)

// notice is one message of live/changes. It names no camera or event: the browser loads what its token may see.
type notice struct {
	Events  bool `json:"events,omitempty"`
	Cameras bool `json:"cameras,omitempty"`
	// StoreDown says that new alarms cannot reach the page.
	StoreDown bool `json:"storeDown,omitempty"`
	// Now is the server's clock, in Unix milliseconds.
	Now int64 `json:"now"`
}

// serveChanges sends notices as server-sent events, until the browser leaves or the server drains.
func (p *Page) serveChanges(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.options.Serving, cancel)()

	var events, cameras atomic.Bool
	changed := map[store.Change]*atomic.Bool{store.EventsChanged: &events, store.CamerasChanged: &cameras}
	go func() {
		// Should the watch fail, the browser connects again and loads everything.
		defer cancel()
		_ = p.options.Store.WatchChanges(ctx, func(change store.Change) { changed[change].Store(true) })
	}()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the notices back
	ticker := time.NewTicker(noticeInterval)
	defer ticker.Stop()
	var sentAt time.Time
	for {
		next := notice{Events: events.Swap(false), Cameras: cameras.Swap(false)}
		if next.Events || next.Cameras || time.Since(sentAt) >= heartbeatInterval {
			sentAt = time.Now()
			next.StoreDown = p.options.Store.Health() != nil
			next.Now = sentAt.UnixMilli()
			if next.send(w) != nil {
				return
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (n notice) send(w http.ResponseWriter) error {
	data, err := json.Marshal(n)
	if err != nil {
		return err
	}
	response := http.NewResponseController(w)
	if err := response.SetWriteDeadline(time.Now().Add(noticeTimeout)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
		return err
	}
	return response.Flush()
}
