// Package scoring is the gRPC ScoringService. A frame's way through it is in stream.go.
package scoring

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/version"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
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
	skelwatchv1.UnimplementedScoringServiceServer

	settings Settings
	monitor  *monitor.Monitor
	page     *web.Page
	metrics  *metrics.Metrics
	log      *slog.Logger

	served     atomic.Pointer[served]
	streams    atomic.Int64
	cameras    cameras
	batcher    batcher
	inHand     chan struct{} // a place for each frame between decoding and its reply
	batchTurns chan struct{}
	draining   chan struct{}
}

// served is a loaded checkpoint.
type served struct {
	scorer     *pipeline.Scorer
	classifier *classify.Classifier
	info       *skelwatchv1.GetModelResponse
}

// New makes a service, which needs SetModel before it serves.
func New(settings Settings, monitor *monitor.Monitor, page *web.Page, metrics *metrics.Metrics, log *slog.Logger) *Service {
	cores := runtime.GOMAXPROCS(0)
	s := &Service{
		settings: settings, monitor: monitor, page: page, metrics: metrics, log: log,
		batcher: batcher{metrics: metrics, turns: make(chan struct{}, cores)},
		inHand:  make(chan struct{}, framesPerCore*cores),
		// Batch calls leave a core to the streams, if there is more than one.
		batchTurns: make(chan struct{}, max(1, cores-1)),
		draining:   make(chan struct{}),
	}
	s.cameras = cameras{settings: &s.settings, holders: map[string]*session{}, parked: map[string]*parked{}}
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
	info := &skelwatchv1.GetModelResponse{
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
	s.served.Store(&served{scorer, classifier, info})
	s.metrics.ModelInfo.Reset()
	s.metrics.ModelInfo.WithLabelValues(info.Id, info.Kernel, info.ServerVersion).Set(1)
	s.log.Info("model loaded", "model", info.Id, "kernel", info.Kernel)
	return nil
}

// scorer returns the pipeline of the model in use.
func (s *Service) scorer() *pipeline.Scorer { return s.served.Load().scorer }

// GetModel describes the model in use.
func (s *Service) GetModel(context.Context, *skelwatchv1.GetModelRequest) (*skelwatchv1.GetModelResponse, error) {
	return s.served.Load().info, nil
}

// Drain ends every stream with UNAVAILABLE, after the reply to the frame it has in hand, and refuses new ones.
func (s *Service) Drain() { close(s.draining) }

// Forget drops what is in memory about a camera that has no stream.
func (s *Service) Forget(camera string) {
	s.cameras.forget(camera)
	s.page.Forget(camera)
	s.metrics.Cameras.Forget(camera)
}

// source is how one camera's frames are read and scored.
type source struct {
	*wire.Decoder
	config    pipeline.Config
	maxPeople int
}

func (s *Service) source(camera *skelwatchv1.Camera, kind skelwatchv1.ScoreKind) (source, error) {
	decoder, err := wire.NewDecoder(camera)
	if err != nil {
		return source{}, s.invalid("", err)
	}
	if _, known := skelwatchv1.ScoreKind_name[int32(kind)]; !known {
		return source{}, s.invalid("score_kind", fmt.Errorf("%d is not known to this server", kind))
	}
	settings := s.settings.of(camera.Id)
	return source{decoder, pipeline.Config{
		Camera: camera.Id, Resolution: decoder.Resolution, FPS: camera.Fps,
		Plain:   kind == skelwatchv1.ScoreKind_SCORE_KIND_PLAIN || kind == skelwatchv1.ScoreKind_SCORE_KIND_UNSPECIFIED && settings.Score == "plain",
		Retrack: settings.TrackIDs == "ignore", MaxTracks: settings.MaxTracks,
	}, settings.MaxPeople}, nil
}

// decode is Decoder.Frame within the camera's limit on people.
func (s *source) decode(frame *pose.Frame, message *skelwatchv1.Frame, next int64) error {
	err := s.Frame(frame, message, next)
	if people := len(message.Detections); people > s.maxPeople {
		return wire.TooManyPeople(people, s.maxPeople)
	}
	return err
}

func (s *Service) invalid(field string, err error) error {
	s.metrics.Reject(metrics.BadRequest)
	return reply.Invalid(field, err)
}
