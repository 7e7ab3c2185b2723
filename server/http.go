package server

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
	"github.com/skelwatch/skelwatch/server/internal/web"
)

// Limits on a request's headers, over gRPC and HTTP.
const (
	maxHeaderBytes = 64 << 10
	headerTime     = 10 * time.Second
)

// transcodingCost is how many bytes a request's body takes for each one sent, on its way to the gRPC server: in a
// buffer that doubles as it grows, parsed, and encoded again. Parsed numbers can be twice the size of their text.
const transcodingCost = 10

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
	mux.Handle("GET /metrics", access.MetricsHandler(s.registry))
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
		ctx, denied := s.guard.AdmitHTTP(r)
		ctx, err := s.admit(ctx, r.URL.Path, denied)
		if err != nil {
			s.refuseStatus(w, r, err)
			return
		}
		body := &budgetedBody{ReadCloser: r.Body, request: r, server: s, memory: s.budget.NewReservation()}
		defer body.memory.Release()
		if err := body.admit(r.ContentLength); err != nil {
			s.refuseStatus(w, r, err)
			return
		}
		r = r.WithContext(ctx)
		if r.ContentLength < 0 {
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

// budgetedBody admits a request's body. One of unknown length is admitted as it is read.
type budgetedBody struct {
	io.ReadCloser
	request *http.Request // as it arrived, with the body that this one wraps
	server  *Server
	memory  *memory.Reservation
	read    int64
}

func (b *budgetedBody) admit(size int64) error {
	if limit := b.server.settings.MaxMessageMB; size > int64(limit)<<20 {
		b.server.metrics.Reject(metrics.MessageTooLarge)
		return reply.Exhausted("max-message-mb", limit)
	}
	if size > smallMessage && !b.memory.Resize(size*transcodingCost, memory.Batch) {
		return b.server.outOfMemory()
	}
	return nil
}

func (b *budgetedBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	// The body may be a stream of many messages. The transcoder limits each, and holds one at a time.
	b.read = min(b.read+int64(n), int64(b.server.settings.MaxMessageMB)<<20)
	if refusal := b.admit(b.read); refusal != nil {
		b.server.discardBody(b.request)
		return 0, refusal
	}
	return n, err
}

// refuseStatus answers a request that was not admitted.
func (s *Server) refuseStatus(w http.ResponseWriter, r *http.Request, err error) {
	refusal := status.Convert(err)
	code, name := http.StatusForbidden, "permission_denied"
	switch refusal.Code() {
	case codes.Unauthenticated:
		code, name = http.StatusUnauthorized, "unauthenticated"
		w.Header().Set("WWW-Authenticate", `Basic realm="skelwatch: any user name, and a token as the password"`)
	case codes.ResourceExhausted:
		code, name = http.StatusTooManyRequests, "resource_exhausted"
		// A client that expects "100 Continue" has sent no body yet.
		if r.Header.Get("Expect") == "" {
			s.discardBody(r)
		}
	}
	if !web.Refuse(w, r, code, refusal.Message()) {
		refuse(w, code, name, refusal.Message())
	}
}

// discardBody reads a refused request to its end. Many HTTP/1 clients, Python's among them, read no answer until they
// have sent all, and would otherwise see a broken connection in place of the cause.
func (s *Server) discardBody(r *http.Request) {
	limit := int64(s.settings.MaxMessageMB) << 20
	if r.ProtoMajor == 1 && r.ContentLength <= limit {
		_, _ = io.CopyN(io.Discard, r.Body, limit)
	}
}

// refuse writes an error as the JSON API does.
func refuse(w http.ResponseWriter, code int, name, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(map[string]string{"code": name, "message": message})
}
