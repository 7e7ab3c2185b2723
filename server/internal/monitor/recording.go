package monitor

import (
	"context"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// queuedRecordings is how many batches, of about 300 KB at most, may wait for a stalled store.
const queuedRecordings = 400

type queuedRecording struct {
	video string
	clip  *pb.Clip
}

// flushRecording hands the recorded frames to the store. It is called with c.mu held.
func (c *Camera) flushRecording() {
	frames := c.recorder.Take()
	if len(frames) == 0 {
		return
	}
	if c.videoID == "" {
		c.videoID = store.NewID(time.Now())
	}
	if !c.monitor.recordings.offer(queuedRecording{c.videoID, c.clip(frames)}) {
		c.monitor.metrics.droppedRecordings.Inc()
	}
}

func (m *Monitor) storeRecording(queued queuedRecording) {
	if persist(m.running, func(ctx context.Context) error { return m.store.PutRecording(ctx, queued.video, queued.clip) }) != nil {
		m.metrics.droppedRecordings.Inc()
	}
}
