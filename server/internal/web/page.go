// Package web is the guard's page: its embedded files, and the few routes that the API has no RPC for.
//
//	live/session            what the caller may do, and how cameras reach this server
//	live/changes            server-sent events that say when to load events or cameras again
//	live/frame?camera=ID    the camera's latest frame, from whichever replica has it
//	live/history?camera=ID  its timeline and map of scores
//	events/ID/picture.png   an event's skeletons at its peak
//
// The page reads and changes all else through the API's RPCs.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"

	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/access"
)

// Options are what the page needs of its server.
type Options struct {
	// Store has the events, and leads to the other replicas. Without it, the page has only this replica's feeds.
	Store *store.Store
	Log   *slog.Logger
	// Serving ends when the server drains, and with it the page's long responses.
	Serving context.Context
	// GRPCAddr, TLS and Tokens go into the instructions for connecting a camera.
	GRPCAddr    string
	TLS, Tokens bool
}

// Page is an http.Handler for the root of a server. Mount it behind the API's access checks.
type Page struct {
	options Options
	routes  *http.ServeMux
	feeds   feeds
}

// New returns a page with no cameras.
func New(options Options) *Page {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Serving = cmp.Or(options.Serving, context.Background())
	p := &Page{options: options, routes: http.NewServeMux(), feeds: feeds{byCamera: map[string]*Feed{}}}
	p.routes.HandleFunc("GET /{$}", serveIndex)
	p.routes.HandleFunc("GET /static/", serveStatic)
	p.routes.HandleFunc("GET /live/session", p.serveSession)
	p.routes.HandleFunc("GET /live/frame", p.serveView(frameView))
	p.routes.HandleFunc("GET /live/history", p.serveView(historyView))
	if options.Store != nil {
		p.routes.HandleFunc("GET /live/changes", p.serveChanges)
		p.routes.HandleFunc("GET /events/{id}/picture.png", p.servePicture)
	}
	if p.shared() {
		if err := options.Store.AnswerReplicas(p.answerReplica); err != nil {
			options.Log.Error("other replicas cannot show this one's cameras live", "error", err)
		}
	}
	return p
}

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", securityPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	p.routes.ServeHTTP(w, r)
}

// Open starts showing a camera's new stream, in place of any earlier one.
func (p *Page) Open(camera string, resolution pose.Resolution) *Feed {
	return p.feeds.open(camera, resolution)
}

// Forget clears a camera's timeline and map.
func (p *Page) Forget(camera string) { p.feeds.forget(camera) }

func (p *Page) serveSession(w http.ResponseWriter, r *http.Request) {
	caller := access.CallerFrom(r.Context())
	// The host stays empty for a server that listens on all addresses. The page then uses the name that led to it.
	host, port, _ := net.SplitHostPort(p.options.GRPCAddr)
	if net.ParseIP(host).IsUnspecified() {
		host = ""
	}
	body, err := json.Marshal(map[string]any{
		"mayRespond":    caller.Has(access.Respond | access.Admin),
		"mayAdminister": caller.Has(access.Admin),
		"grpcHost":      host,
		"grpcPort":      port,
		"tls":           p.options.TLS,
		"tokens":        p.options.Tokens,
		"bones":         pose.Bones,
		"jointNames":    pose.JointNames,
	})
	writeJSON(w, body, err)
}

func (p *Page) serveView(view string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		camera := r.URL.Query().Get("camera")
		if !access.Allows(r.Context(), camera) {
			http.NotFound(w, r)
			return
		}
		body, err := p.view(r.Context(), question{camera, view})
		writeJSON(w, body, err)
	}
}

func writeJSON(w http.ResponseWriter, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // A browser that has left needs no answer.
}
