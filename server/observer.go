package server

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/server/internal/access"
)

// observer registers services so that each call is counted and bounded, and a panic in one does not end the process.
// An interceptor would come too late for a unary call, whose request is read first.
type observer struct {
	server   *Server
	services grpc.ServiceRegistrar
}

func (o observer) RegisterService(description *grpc.ServiceDesc, implementation any) {
	wrapped := *description
	wrapped.Methods = slices.Clone(description.Methods)
	for i, method := range description.Methods {
		wrapped.Methods[i].Handler = o.unary(method)
	}
	wrapped.Streams = slices.Clone(description.Streams)
	for i, method := range description.Streams {
		wrapped.Streams[i].Handler = o.streaming(method)
	}
	o.services.RegisterService(&wrapped, implementation)
}

func (o observer) unary(method grpc.MethodDesc) grpc.MethodHandler {
	return func(service any, ctx context.Context, _ func(any) error, next grpc.UnaryServerInterceptor) (_ any, err error) {
		defer prometheus.NewTimer(o.server.metrics.RequestSeconds.WithLabelValues(method.MethodName)).ObserveDuration()
		defer o.finish(ctx, method.MethodName, time.Now(), &err)
		receiver := o.server.newReceiver(ctx)
		defer receiver.memory.Release()
		return method.Handler(service, ctx, receiver.receive, next)
	}
}

func (o observer) streaming(method grpc.StreamDesc) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) (err error) {
		defer o.finish(stream.Context(), method.StreamName, time.Now(), &err)
		receiver := o.server.newReceiver(stream.Context())
		defer receiver.memory.Release()
		return method.Handler(service, receivingStream{stream, receiver})
	}
}

// finish settles a call's status, and counts it. It must be deferred.
func (o observer) finish(ctx context.Context, method string, start time.Time, err *error) {
	log := o.server.log
	if cause := recover(); cause != nil {
		log.Error("call failed", "method", method, "panic", cause, "stack", string(debug.Stack()))
		*err = status.Error(codes.Internal, "the call failed: the server's log has the cause")
	}
	if errors.Is(*err, io.EOF) {
		*err = status.Error(codes.InvalidArgument, "the call ended before its request")
	}
	*err = access.Outcome(ctx, *err)
	code := status.Code(*err)
	o.server.metrics.Requests.WithLabelValues(method, code.String()).Inc()
	log.DebugContext(ctx, "call", "method", method, "code", code, "duration", time.Since(start))
}
