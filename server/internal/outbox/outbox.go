// Package outbox writes events and recordings to the store, in order and off the frames' path.
// While the store is slow or down they wait here, up to a limit.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/model"
)

// What may wait for a stalled store. An event takes 2 KB, its footage of 10 people up to 300 KB,
// and a batch of recorded frames as much.
const (
	maxEvents      = 10_000
	maxWithFootage = 200
	maxRecordings  = 400
)

// Revision is one state of an event, on its way to the store.
type Revision struct {
	// Event has the footage, from which the outbox cuts the clip and finds the class.
	Event event.Event
	// Message is the rest of what is stored.
	Message *pb.Event
	// Model holds the classifier, if there is one.
	Model *model.Model
	// Stored is given the message, with its clip, once a crash cannot lose it.
	Stored func(StoredEvent)
}

// StoredEvent is a revision that the store has confirmed, with its clip.
type StoredEvent struct {
	*pb.Event
	clipBuffer *convert.ClipBuffer
}

var clipBuffers = sync.Pool{New: func() any { return new(convert.ClipBuffer) }}

// ReleaseClip takes the clip out of the event, and lets a later one reuse its memory. It may be left out.
func (e *StoredEvent) ReleaseClip() {
	if e.Clip != nil {
		e.Clip = nil
		clipBuffers.Put(e.clipBuffer)
	}
}

// Recording is a batch of recorded frames, on its way to the store.
type Recording struct {
	Video string
	Clip  *clip.Clip
	// Deleted is called if the store refuses the video because its camera has been deleted since it began.
	Deleted func()
}

// Outbox is safe for concurrent use.
type Outbox struct {
	store      *store.Store
	log        *slog.Logger
	events     *queue[Revision]
	recordings *queue[Recording]
	stop       context.CancelFunc
	workers    sync.WaitGroup

	droppedEvents, droppedClips, droppedRecordings prometheus.Counter

	// classifier is that of model, which the latest event came from. Only the events' worker uses them.
	model      *model.Model
	classifier *classify.Classifier
}

// Start starts the writers. Close must follow.
func Start(s *store.Store, log *slog.Logger, registerer prometheus.Registerer) *Outbox {
	o := &Outbox{store: s, log: log, events: newQueue[Revision](), recordings: newQueue[Recording]()}
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "skelwatch_store_queued_events",
		Help: "Event revisions that wait for the store, and so are not announced yet.",
	}, func() float64 { return float64(o.events.len()) })
	dropped := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "skelwatch_store_dropped_total",
		Help: "Event revisions, clips and recorded batches given up because too many were waiting for the store.",
	}, []string{"kind"})
	o.droppedEvents = dropped.WithLabelValues("event")
	o.droppedClips = dropped.WithLabelValues("clip")
	o.droppedRecordings = dropped.WithLabelValues("recording")

	ctx, stop := context.WithCancel(context.Background())
	o.stop = stop
	o.workers.Go(func() { o.events.run(ctx, o.writeRevision) })
	o.workers.Go(func() { o.recordings.run(ctx, o.writeRecording) })
	return o
}

// AddRevision queues a revision, and reports whether there was room. With force there always is:
// that is for the end of an event whose start is on its way, which would otherwise stay open.
func (o *Outbox) AddRevision(revision Revision, force bool) bool {
	waiting := o.events.len()
	if waiting >= maxEvents && !force {
		o.droppedEvents.Inc()
		return false
	}
	if waiting >= maxWithFootage && revision.Event.Footage != nil {
		revision.Event.Footage = nil
		o.droppedClips.Inc()
	}
	o.events.add(revision)
	return true
}

// AddRecording queues a batch of frames, if there is room.
func (o *Outbox) AddRecording(recording Recording) {
	if o.recordings.len() >= maxRecordings {
		o.droppedRecordings.Inc()
		return
	}
	o.recordings.add(recording)
}

// Flush waits until all is written or ctx ends. It returns the number of revisions that are left.
func (o *Outbox) Flush(ctx context.Context) int {
	left := o.events.flush(ctx)
	o.recordings.flush(ctx)
	return left
}

// Close writes what is still waiting, for as long as ctx lets it, and stops.
func (o *Outbox) Close(ctx context.Context) {
	if lost := o.Flush(ctx); lost > 0 {
		o.log.Error("stopping with events that the store never took", "revisions", lost)
	}
	o.stop()
	o.workers.Wait()
}

func (o *Outbox) writeRevision(ctx context.Context, revision Revision) {
	message := revision.Message
	if err := o.complete(&revision); err != nil {
		o.log.Warn("an event could not be classified", "camera", message.Camera, "event", message.Id, "error", err)
	}
	message.Classification = convert.VerdictProto(revision.Event.Classification)
	stored := StoredEvent{Event: message}
	var skeletons *pb.Clip
	if cut := revision.Event.Clip; cut != nil {
		stored.clipBuffer = clipBuffers.Get().(*convert.ClipBuffer)
		skeletons = stored.clipBuffer.Fill(cut)
		cut.Release()
	}
	err := Retry(ctx, func() error { return o.store.PutEvent(ctx, message, skeletons) })
	if errors.Is(err, store.ErrDeleted) {
		return
	}
	if err != nil {
		o.droppedEvents.Inc()
		o.log.Error("an event could not be stored", "camera", message.Camera, "event", message.Id, "error", err)
		return
	}
	if message.Phase == pb.EventPhase_EVENT_PHASE_START {
		o.log.Info("event", "camera", message.Camera, "event", message.Id, "kind", message.Kind, "summary", message.Summary)
	}
	message.Clip = skeletons
	revision.Stored(stored)
}

// complete cuts a revision's clip and classifies it. After an error it still has the clip.
func (o *Outbox) complete(revision *Revision) (err error) {
	if revision.Model != o.model {
		o.model = revision.Model
		o.classifier, err = classify.FromModel(o.model)
	}
	return errors.Join(err, revision.Event.Complete(o.classifier))
}

func (o *Outbox) writeRecording(ctx context.Context, recording Recording) {
	message := convert.ClipProto(recording.Clip)
	err := Retry(ctx, func() error { return o.store.PutRecording(ctx, recording.Video, message) })
	if errors.Is(err, store.ErrDeleted) {
		recording.Deleted()
	} else if err != nil {
		o.droppedRecordings.Inc()
	}
}

// Retry repeats a request to the store, with exponential backoff, until it succeeds, ctx ends,
// or it is one that can never succeed. The store's health reports the failures meanwhile.
func Retry(ctx context.Context, request func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.MaxInterval = time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := request()
		if store.IsPermanent(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return backoff.LastError(err)
}
