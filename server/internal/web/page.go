// Package web is the operator's page: its embedded files, and the live frames, timelines and maps that
// only the replica with a camera's stream has. The page gets all else from the API's RPCs.
//
// Browsers poll, and a stream only ever overwrites what they may read, so no browser can hold a stream up.
package web

import (
	"embed"
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/pose"
)

//go:embed static
var files embed.FS

// maxIdle is how many cameras without a stream keep their map, so that it outlasts a reconnection.
const maxIdle = 1000

// Page is an http.Handler for the root of a server. It checks no credentials: mount it behind the API's.
type Page struct {
	routes *http.ServeMux

	mu    sync.Mutex
	feeds map[string]*Feed
	// idle lists the cameras whose feeds are closed, the longest closed first.
	idle []string
}

// New returns a page with no cameras.
func New() *Page {
	p := &Page{routes: http.NewServeMux(), feeds: map[string]*Feed{}}
	p.routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/index.html")
	})
	p.routes.Handle("GET /static/{file}", http.FileServerFS(files))
	p.answer("body", func(*Feed) any { return map[string]any{"bones": pose.Bones, "jointNames": pose.JointNames} })
	p.answer("frame", func(f *Feed) any { return f.frame() })
	p.answer("history", func(f *Feed) any { return f.past() })
	return p
}

// answer serves JSON about the feed of the camera in the query, which is nil for an unknown camera.
func (p *Page) answer(route string, about func(*Feed) any) {
	p.routes.HandleFunc("GET /live/"+route, func(w http.ResponseWriter, r *http.Request) {
		camera := r.URL.Query().Get("camera")
		p.mu.Lock()
		feed := p.feeds[camera]
		p.mu.Unlock()
		body, err := json.Marshal(about(feed))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // A browser that has left needs no answer.
	})
}

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	p.routes.ServeHTTP(w, r)
}

// Open starts showing a camera's new stream, in place of any earlier one.
func (p *Page) Open(camera string, resolution pose.Resolution) *Feed {
	feed := &Feed{page: p, camera: camera, resolution: resolution, history: &history{}, highest: point{score: unscored}}
	p.mu.Lock()
	defer p.mu.Unlock()
	if earlier := p.feeds[camera]; earlier != nil {
		feed.history.heat = earlier.history.copy().heat
		p.idle = slices.DeleteFunc(p.idle, func(id string) bool { return id == camera })
	}
	p.feeds[camera] = feed
	return feed
}

func (p *Page) close(feed *Feed) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.feeds[feed.camera] != feed {
		return
	}
	p.idle = append(p.idle, feed.camera)
	if len(p.idle) > maxIdle {
		delete(p.feeds, p.idle[0])
		p.idle = p.idle[1:]
	}
}

// Forget clears a camera's timeline and map.
func (p *Page) Forget(camera string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if feed := p.feeds[camera]; feed != nil {
		feed.history.clear()
	}
}
