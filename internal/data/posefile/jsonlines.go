package posefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// version is that of skelwatch's own JSON lines.
const version = 1

// Header is the optional first line of skelwatch's own JSON lines.
type Header struct {
	Version    int             `json:"skelwatch"`
	Camera     string          `json:"camera,omitzero"`
	Resolution pose.Resolution `json:"resolution,omitzero"`
	FPS        float64         `json:"fps,omitzero"`

	layout pose.Layout
}

func (h *Header) parse(line []byte) error {
	if !bytes.Contains(line, []byte(`"skelwatch"`)) {
		return nil
	}
	fields := struct {
		*Header
		Layout *pose.Layout `json:"layout"`
	}{h, &h.layout}
	if err := json.Unmarshal(line, &fields); err != nil {
		return fmt.Errorf("line 1: %w", err)
	}
	if h.Version > version {
		return fmt.Errorf("line 1: format version %d is newer than this program's, %d", h.Version, version)
	}
	if h.FPS < 0 || h.FPS > pose.MaxFPS {
		return fmt.Errorf("line 1: fps %v: want a rate above 0 and up to %d", h.FPS, pose.MaxFPS)
	}
	return nil
}

// FrameWriter writes skelwatch's own JSON lines. Each frame is one call of the underlying Write.
type FrameWriter struct {
	// TrackName, if set, gives the name to write in place of a track's id, or "".
	TrackName func(track int64) string

	encoder *json.Encoder
}

// NewFrameWriter writes the header. It sets the version itself.
func NewFrameWriter(w io.Writer, header Header) (*FrameWriter, error) {
	header.Version = version
	writer := &FrameWriter{encoder: json.NewEncoder(w)}
	return writer, writer.encoder.Encode(header)
}

func (w *FrameWriter) track(id int64) any {
	if w.TrackName != nil && w.TrackName(id) != "" {
		return w.TrackName(id)
	}
	return id
}

// Write adds a frame.
func (w *FrameWriter) Write(frame pose.Frame) error {
	type detection struct {
		Track  any                      `json:"track,omitempty"`
		Joints [3 * pose.Joints]float32 `json:"joints"`
		Flow   []float32                `json:"flow,omitempty"`
	}
	line := struct {
		Frame      int64       `json:"frame"`
		Time       time.Time   `json:"time,omitzero"`
		Detections []detection `json:"detections"`
	}{frame.Number, frame.Time, make([]detection, len(frame.Detections))}
	for i := range frame.Detections {
		from, to := &frame.Detections[i], &line.Detections[i]
		if from.Tracked {
			to.Track = w.track(from.Track)
		}
		for k, j := range &from.Skeleton {
			to.Joints[3*k], to.Joints[3*k+1], to.Joints[3*k+2] = j.X, j.Y, j.Confidence
		}
		for _, v := range from.Flow {
			to.Flow = append(to.Flow, v.X, v.Y)
		}
	}
	return w.encoder.Encode(&line)
}
