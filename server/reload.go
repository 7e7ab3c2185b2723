package server

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/model"
)

// reloadable is something that is read from files, checked whole, and then swapped in.
type reloadable struct {
	what  string
	paths []string
	load  func() error
	seen  []os.FileInfo
}

// reloadables notes the state of the files. It comes before they are first read, so no change is missed.
func (s *Server) reloadables() []*reloadable {
	access := s.settings.Access
	all := []*reloadable{
		{what: "model", paths: []string{s.settings.Model}, load: s.loadModel},
		{
			what:  "certificates",
			paths: []string{access.Cert, access.Key, access.ClientCA},
			load:  func() error { return s.guard.ReloadCertificates() },
		},
		{what: "tokens", paths: []string{access.Tokens}, load: func() error { return s.guard.ReloadTokens() }},
	}
	inUse := slices.DeleteFunc(all, func(r *reloadable) bool { return r.paths[0] == "" })
	for _, file := range inUse {
		file.changed()
	}
	return inUse
}

func (s *Server) loadModel() error {
	m, err := model.Load(s.settings.Model)
	if err != nil {
		return err
	}
	if err := s.scoring.SetModel(m); err != nil {
		return fmt.Errorf("model %s: %w", s.settings.Model, err)
	}
	return nil
}

// Reload reads the model, certificate and token files again. Whichever is bad stays as it was.
func (s *Server) Reload() { s.reload(true) }

// watchFiles polls, because notifications miss what Kubernetes does to a mounted file: it swaps a link above it.
func (s *Server) watchFiles(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			s.reload(false)
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) reload(always bool) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	for _, file := range s.files {
		if !file.changed() && !always {
			continue
		}
		outcome, failed := "success", 0.0
		if err := file.load(); err != nil {
			outcome, failed = "failure", 1
			s.log.Error("reload failed; the previous version stays in use", "what", file.what, "error", err)
		} else {
			s.log.Info("reloaded", "what", file.what)
		}
		s.metrics.ReloadFailed.WithLabelValues(file.what).Set(failed)
		s.metrics.Reloads.WithLabelValues(file.what, outcome).Inc()
	}
}

// changed reports whether a file differs from when it last looked.
func (r *reloadable) changed() bool {
	before := r.seen
	r.seen = make([]os.FileInfo, len(r.paths))
	for i, path := range r.paths {
		r.seen[i], _ = os.Stat(path)
	}
	return !slices.EqualFunc(before, r.seen, func(a, b os.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}
