package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/vanguard"
	"connectrpc.com/vanguard/vanguardgrpc"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/server/metrics"
	"github.com/skelwatch/skelwatch/server/reply"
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

// newJSON serves the gRPC services by the Connect protocol, whose unary calls are plain JSON over POST.
func (s *Server) newJSON() (http.Handler, error) {
	transcoder, err := vanguardgrpc.NewTranscoder(s.behindHTTP,
		vanguard.WithDefaultServiceOptions(vanguard.WithMaxMessageBufferBytes(uint32(s.settings.MaxMessageMB<<20)), vanguard.WithNoTargetCompression()),
		vanguard.WithCodec(func(types vanguard.TypeResolver) vanguard.Codec {
			// Unlike vanguard's own, this one refuses unknown fields: a misspelt one would give wrong scores.
			return jsonCodec{vanguard.JSONCodec{
				MarshalOptions:   protojson.MarshalOptions{Resolver: types, EmitUnpopulated: true},
				UnmarshalOptions: protojson.UnmarshalOptions{Resolver: types},
			}, s.settings.MaxMessageMB * partsPerMiB}
		}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Spare curl's users the two headers that the protocol wants.
		if kind := r.Header.Get("Content-Type"); kind == "" || strings.HasPrefix(kind, "application/json") || kind == "application/x-www-form-urlencoded" {
			r.Header.Set("Content-Type", "application/json")
			r.Header.Set("Connect-Protocol-Version", "1")
		}
		transcoder.ServeHTTP(w, r)
	}), err
}

// jsonCodec blames the caller for JSON that does not parse, where vanguard would answer 500.
type jsonCodec struct {
	vanguard.JSONCodec
	maxParts int
}

func (c jsonCodec) Unmarshal(data []byte, message proto.Message) error {
	if bytes.Count(data, []byte("{")) > c.maxParts {
		return connect.NewError(connect.CodeResourceExhausted, fmt.Errorf("more than %d frames and detections in a request (--max-message-mb)", c.maxParts))
	}
	if err := c.JSONCodec.Unmarshal(data, message); err != nil {
		return connect.NewError(connect.CodeInvalidArgument, err)
	}
	return nil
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
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(map[string]string{"code": name, "message": refusal.Message()})
	})
}
