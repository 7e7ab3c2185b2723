package server

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

func (s *Server) outOfMemory() error {
	s.metrics.Reject(metrics.OutOfMemory)
	return reply.OutOfMemory(s.budget)
}

func isBatchCall(path string) bool {
	return strings.HasPrefix(path, "/skelwatch.v1.ScoringService/Score") ||
		strings.HasPrefix(path, "/skelwatch.v1.ClassifyService/")
}

// admit decides on a call from its headers, before any of its body takes memory. denied is the
// guard's verdict. A batch call counts against the limit until the returned context ends.
func (s *Server) admit(ctx context.Context, path string, denied error) (context.Context, error) {
	if denied != nil {
		reason := metrics.PermissionDenied
		if status.Code(denied) == codes.Unauthenticated {
			reason = metrics.Unauthenticated
		}
		s.metrics.Reject(reason)
		return ctx, denied
	}
	if !isBatchCall(path) {
		return ctx, nil
	}
	select {
	case s.batches <- struct{}{}:
		ctx, cancel := context.WithTimeout(ctx, s.settings.BatchTime)
		context.AfterFunc(ctx, func() {
			cancel()
			<-s.batches
		})
		return ctx, nil
	default:
		s.metrics.Reject(metrics.TooManyBatches)
		return ctx, reply.Exhausted("max-batches", s.settings.MaxBatches)
	}
}
