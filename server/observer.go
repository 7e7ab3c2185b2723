package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// observer registers services so that each call is counted and bounded, and a panic in one does not end the process.
// An interceptor would miss the calls that fail while their request is read.
type observer struct {
	server  grpc.ServiceRegistrar
	metrics *metrics.Metrics
	log     *slog.Logger
	maxMiB  int
}

func (o observer) RegisterService(description *grpc.ServiceDesc, implementation any) {
	wrapped := *description
	wrapped.Methods, wrapped.Streams = slices.Clone(wrapped.Methods), slices.Clone(wrapped.Streams)
	for i, method := range description.Methods {
		wrapped.Methods[i].Handler = func(service any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (_ any, err error) {
			defer prometheus.NewTimer(o.metrics.RequestSeconds.WithLabelValues(method.MethodName)).ObserveDuration()
			defer o.finish(method.MethodName, time.Now(), &err)
			return method.Handler(service, ctx, func(request any) error { return o.receive(decode, new(bounded), request) }, intercept)
		}
	}
	for i, method := range description.Streams {
		wrapped.Streams[i].Handler = func(service any, stream grpc.ServerStream) (err error) {
			defer o.finish(method.StreamName, time.Now(), &err)
			return method.Handler(service, &boundedStream{ServerStream: stream, observer: o})
		}
	}
	o.server.RegisterService(&wrapped, implementation)
}

func (o observer) receive(decode func(any) error, into *bounded, request any) error {
	*into = bounded{request: request.(proto.Message), limit: o.maxMiB * partsPerMiB}
	if err := decode(into); err != nil || !into.exceeded {
		return err
	}
	o.metrics.Reject(metrics.MessageTooLarge)
	return reply.Exhausted("max-message-mb", fmt.Sprintf("%d frames and detections in a request", into.limit))
}

type boundedStream struct {
	grpc.ServerStream
	observer observer
	next     bounded
}

func (s *boundedStream) RecvMsg(request any) error {
	return s.observer.receive(s.ServerStream.RecvMsg, &s.next, request)
}

func (o observer) finish(method string, start time.Time, err *error) {
	if cause := recover(); cause != nil {
		o.log.Error("call failed", "method", method, "panic", cause, "stack", string(debug.Stack()))
		*err = status.Error(codes.Internal, "the call failed: the server's log has the cause")
	}
	outcome := status.Convert(*err)
	// Ours are counted where they are made; gRPC makes this one only for a message's size.
	if outcome.Code() == codes.ResourceExhausted && strings.HasPrefix(outcome.Message(), "grpc:") {
		o.metrics.Reject(metrics.MessageTooLarge)
	}
	o.metrics.Requests.WithLabelValues(method, outcome.Code().String()).Inc()
	o.log.Debug("call", "method", method, "code", outcome.Code(), "duration", time.Since(start))
}
