package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// storeService is the health service name of the store. Its failure is no reason
// to take a replica out of service, because scoring goes on without it.
const storeService = "skelwatch.store"

// storeServices cannot do their work while the store fails.
var storeServices = []string{
	storeService, skelwatchv1.EventService_ServiceDesc.ServiceName, skelwatchv1.CameraService_ServiceDesc.ServiceName,
}

// healthService is the stock one, but its watches end with the server's streams and do not hold up a drain.
type healthService struct {
	*health.Server
	stopped context.Context
}

func newHealth(stopped context.Context) healthService {
	h := healthService{health.NewServer(), stopped}
	h.SetServingStatus(storeService, grpc_health_v1.HealthCheckResponse_SERVING)
	return h
}

func (h healthService) Watch(
	request *grpc_health_v1.HealthCheckRequest, stream grpc_health_v1.Health_WatchServer,
) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(h.stopped, cancel)()
	return h.Server.Watch(request, healthWatch{stream, ctx})
}

type healthWatch struct {
	grpc_health_v1.Health_WatchServer
	ctx context.Context
}

func (w healthWatch) Context() context.Context { return w.ctx }

func (s *Server) watchStore(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			state := grpc_health_v1.HealthCheckResponse_SERVING
			if s.store.Health() != nil {
				state = grpc_health_v1.HealthCheckResponse_NOT_SERVING
			}
			for _, service := range storeServices {
				s.health.SetServingStatus(service, state)
			}
		case <-ctx.Done():
			return
		}
	}
}

// ready answers /readyz. It needs no credentials, so the store's error goes to the log and not here.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	state, _ := s.health.Check(r.Context(), &grpc_health_v1.HealthCheckRequest{})
	switch {
	case state.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case s.store.Health() != nil:
		fmt.Fprintln(w, "ready, but the store is failing")
	default:
		fmt.Fprintln(w, "ready")
	}
}
