package server

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// Limits on a request's headers, over gRPC and HTTP.
const (
	maxHeaderBytes = 64 << 10
	headerTime     = 10 * time.Second
)

func (s *Server) newHTTP(page http.Handler) (*http.Server, error) {
	api, err := s.newJSON()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", page)
	for service := range s.behindHTTP.GetServiceInfo() {
		mux.Handle("/"+service+"/", api)
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", s.ready)
	return &http.Server{
		Handler:           s.admitHTTP(mux),
		TLSConfig:         s.guard.TLS(),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTime,
		ReadTimeout:       s.settings.BatchTime,
		IdleTimeout:       s.settings.Scoring.IdleTime,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}, nil
}

func (s *Server) admitHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, err := s.admit(r.Context(), r.URL.Path, s.guard.CheckHTTP(r))
		if err == nil && r.ContentLength > int64(s.settings.MaxMessageMB)<<20 {
			s.metrics.Reject(metrics.MessageTooLarge)
			err = reply.Exhausted("max-message-mb", s.settings.MaxMessageMB)
		}
		if err == nil {
			next.ServeHTTP(w, r.WithContext(ctx))
			return
		}
		refusal, code, name := status.Convert(err), http.StatusForbidden, "permission_denied"
		switch refusal.Code() {
		case codes.Unauthenticated:
			code, name = http.StatusUnauthorized, "unauthenticated"
			w.Header().Set("WWW-Authenticate", `Basic realm="skelwatch: any user name, and a token as the password"`)
		case codes.ResourceExhausted:
			code, name = http.StatusTooManyRequests, "resource_exhausted"
		}
		refuse(w, code, name, refusal.Message())
	})
}

// refuse writes an error as the JSON API does.
func refuse(w http.ResponseWriter, code int, name, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(map[string]string{"code": name, "message": message})
}
