// Package scoring is the gRPC ScoringService. A frame's way through it starts in stream.go.
package scoring

import (
	"context"
	"log/slog"
	"runtime"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/version"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/monitor"
	"github.com/skelwatch/skelwatch/server/internal/reply"
	"github.com/skelwatch/skelwatch/server/internal/web"
)

// framesPerCore is how many frames are worked on at once. Under overload the other streams wait
// outside the scheduler's queue, so that the store, health checks and scrapes still get their turn.
const framesPerCore = 32

// Service scores streams and batches with the model that SetModel gave it last.
type Service struct {
	pb.UnimplementedScoringServiceServer

	settings Settings
	monitor  *monitor.Monitor
	page     *web.Page
	budget   *memory.Budget
	metrics  *metrics.Metrics
	log      *slog.Logger

	served     atomic.Pointer[served]
	streams    atomic.Int64
	registry   registry
	batcher    batcher
	inFlight   chan struct{} // a place for each frame between decoding and its reply
	batchTurns chan struct{}
	draining   chan struct{}
}

// served is a loaded checkpoint.
type served struct {
	scorer     *pipeline.Scorer
	classifier *classify.Classifier
	info       *pb.GetModelResponse
}

// New makes a service, which needs SetModel before it serves.
func New(
	settings Settings, monitor *monitor.Monitor, page *web.Page,
	budget *memory.Budget, metrics *metrics.Metrics, log *slog.Logger,
) *Service {
	cores := min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	s := &Service{
		settings: settings, monitor: monitor, page: page, budget: budget, metrics: metrics, log: log,
		batcher:  batcher{metrics: metrics, turns: make(chan struct{}, cores)},
		inFlight: make(chan struct{}, framesPerCore*cores),
		// Batch calls leave a core to the streams, if there is more than one.
		batchTurns: make(chan struct{}, max(1, cores-1)),
		draining:   make(chan struct{}),
	}
	s.registry = registry{settings: &s.settings, holders: map[string]*channel{}, parked: map[string]*parked{}}
	return s
}

// SetModel gives new streams and calls a model at once. A live stream changes over when
// the model has been calibrated beside its present one. After an error nothing has changed.
func (s *Service) SetModel(m *model.Model) error {
	scorer, err := pipeline.New(m)
	if err != nil {
		return err
	}
	classifier, err := classify.FromModel(m)
	if err != nil {
		return err
	}
	info := &pb.GetModelResponse{
		Id:     m.ID(),
		Window: int32(m.Window), Horizon: int32(m.Horizon),
		GlobalHidden: int32(m.HiddenGlobal), LocalHidden: int32(m.HiddenLocal),
		Width: int32(m.Resolution.Width), Height: int32(m.Resolution.Height), Fps: m.FPS,
		Classes:  classifier.Classes(),
		LoadTime: timestamppb.Now(), Kernel: kernel.Current().Name, ServerVersion: version.String(),
	}
	for _, layout := range pose.Layouts {
		info.Layouts = append(info.Layouts, layout.Name)
	}
	for _, kind := range event.Kinds() {
		info.EventKinds = append(info.EventKinds, string(kind))
	}
	for _, name := range scorer.Taught() {
		info.EventKinds = append(info.EventKinds, string(event.TaughtKind(name)))
	}
	s.served.Store(&served{scorer, classifier, info})
	s.metrics.ModelInfo.Reset()
	s.metrics.ModelInfo.WithLabelValues(info.Id, info.Kernel, info.ServerVersion).Set(1)
	s.log.Info("model loaded", "model", info.Id, "kernel", info.Kernel)
	return nil
}

// scorer returns the pipeline of the model in use.
func (s *Service) scorer() *pipeline.Scorer { return s.served.Load().scorer }

// GetModel describes the model in use.
func (s *Service) GetModel(context.Context, *pb.GetModelRequest) (*pb.GetModelResponse, error) {
	return s.served.Load().info, nil
}

// Drain ends every stream with UNAVAILABLE, after the reply to the frame that it is working on, and refuses new ones.
func (s *Service) Drain() { close(s.draining) }

// Forget drops what is in memory about a camera that has no stream.
func (s *Service) Forget(camera string) {
	s.registry.forget(camera)
	s.page.Forget(camera)
	s.metrics.Cameras.Forget(camera)
}

func (s *Service) invalid(field string, err error) error {
	s.metrics.Reject(metrics.BadRequest)
	return reply.Invalid(field, err)
}

func (s *Service) outOfMemory() error {
	s.metrics.Reject(metrics.OutOfMemory)
	return reply.OutOfMemory(s.budget)
}
