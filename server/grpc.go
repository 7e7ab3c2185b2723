package server

import (
	"context"
	"crypto/tls"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/tap"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/server/internal/records"
)

// streamWindow is how far a client may send ahead of what the server has read, in bytes.
const streamWindow = 64 << 10

// newServices returns a gRPC server with skelwatch's own services. One answers gRPC, and another HTTP.
func (s *Server) newServices(options ...grpc.ServerOption) *grpc.Server {
	options = append(options,
		grpc.ForceServerCodecV2(wire.Codec{}),
		// This is for health checks and reflection. Our own services read through a receiver.
		grpc.MaxRecvMsgSize(smallMessage),
		grpc.WaitForHandlers(true))
	if s.tracer != nil {
		options = append(options, traced(s.tracer))
	}
	services := grpc.NewServer(options...)
	observed := observer{s, services}
	skelwatchv1.RegisterScoringServiceServer(observed, s.scoring)
	skelwatchv1.RegisterClassifyServiceServer(observed, s.scoring.Classifying())
	records.Register(s.serving, observed, s.store, s.scoring.Forget)
	s.deliverer.Register(observed)
	return services
}

func (s *Server) newGRPC() *grpc.Server {
	options := []grpc.ServerOption{
		grpc.InTapHandle(s.admitGRPC),
		// Fixed windows bound what an overloaded server holds for each stream; gRPC's own grow to 16 MB.
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(16 << 20),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.ConnectionTimeout(headerTime),
		// Pings find the connections that died without a word, and so free their cameras.
		grpc.KeepaliveParams(keepalive.ServerParameters{
			Time: 30 * time.Second, Timeout: 20 * time.Second, MaxConnectionIdle: s.settings.Scoring.IdleTime,
		}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
	if config := s.guard.TLS(); config != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config)))
	}
	services := s.newServices(options...)
	for name := range services.GetServiceInfo() {
		s.health.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(services, s.health)
	reflection.Register(services)
	return services
}

func (s *Server) admitGRPC(ctx context.Context, call *tap.Info) (context.Context, error) {
	var connection *tls.ConnectionState
	if caller, ok := peer.FromContext(ctx); ok {
		if info, ok := caller.AuthInfo.(credentials.TLSInfo); ok {
			connection = &info.State
		}
	}
	authorization := strings.Join(call.Header["authorization"], ",")
	ctx, denied := s.guard.Admit(ctx, call.FullMethodName, authorization, connection)
	return s.admit(ctx, call.FullMethodName, denied)
}
