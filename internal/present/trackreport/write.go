package trackreport

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// JSON writes a line for each frame, with the track of each detection that was kept.
func JSON(w io.Writer) Visitor {
	type person struct {
		Track     int64 `json:"track"`
		Detection int   `json:"detection"`
	}
	line := struct {
		Frame  int64    `json:"frame"`
		People []person `json:"people"`
	}{People: []person{}}
	encoder := json.NewEncoder(w)
	return func(frame *pose.Frame, labels []tracker.Label) error {
		line.Frame, line.People = frame.Number, line.People[:0]
		for i, label := range labels {
			if label.Track != tracker.None {
				line.People = append(line.People, person{label.Track, i})
			}
		}
		return encoder.Encode(&line)
	}
}

// MOT writes MOTChallenge result text: a row for each kept detection, with the box around its
// joints. That format counts frames and pixels from 1, so it must know the number of the video's first frame.
func MOT(w io.Writer, firstFrame int64) Visitor {
	return func(frame *pose.Frame, labels []tracker.Label) error {
		if frame.Number < firstFrame {
			return fmt.Errorf("frame %d comes before --first-frame %d", frame.Number, firstFrame)
		}
		for i, label := range labels {
			if label.Track == tracker.None {
				continue
			}
			skeleton := &frame.Detections[i].Skeleton
			box, present := skeleton.Extent()
			var confidence float32
			for _, joint := range skeleton {
				confidence += max(joint.Confidence, 0)
			}
			_, err := fmt.Fprintf(w, "%d,%d,%.2f,%.2f,%.2f,%.2f,%.2f,-1,-1,-1\n", frame.Number-firstFrame+1, label.Track,
				box.Left+1, box.Top+1, box.Width(), box.Height(), confidence/float32(present))
			if err != nil {
				return err
			}
		}
		return nil
	}
}
