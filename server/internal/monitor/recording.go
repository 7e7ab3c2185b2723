package monitor

import (
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/outbox"
)

// record keeps a frame as training data, if the camera is set to. Unusable input would only spoil a model.
func (c *Camera) record(frame *pose.Frame, result *pipeline.Result) {
	if !c.monitor.options.Record && !c.settings.GetRecord() || result.WithholdAlarms {
		return
	}
	// The id tells when the video began, by which the store refuses one from before a deletion.
	if c.videoID == "" {
		c.videoID = store.NewID(c.now)
	}
	if full := c.recorder.Add(frame, result); full {
		c.flushRecording()
	}
}

// flushRecording hands the recorded frames to the outbox.
func (c *Camera) flushRecording() {
	frames := c.recorder.Take()
	if len(frames) == 0 {
		return
	}
	video := c.videoID
	c.monitor.outbox.AddRecording(outbox.Recording{
		Video:   video,
		Clip:    &clip.Clip{Camera: c.config.Camera, Resolution: c.config.Resolution, FPS: c.config.FPS, Frames: frames},
		Deleted: func() { c.endVideo(video) },
	})
}

// endVideo drops the rest of a video, so that later frames start a new one. It takes the lock.
func (c *Camera) endVideo(video string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.videoID == video {
		c.recorder.Take()
		c.videoID = ""
	}
}
