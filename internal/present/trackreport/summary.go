package trackreport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// Counts is what the tracker made of one video, or of several.
type Counts struct {
	Name       string `json:"name"`
	Frames     int    `json:"frames"`
	Detections int    `json:"detections"`
	Dropped    int    `json:"dropped"`
	Tracks     int    `json:"tracks"`
	// Accuracy and IDF1 compare the tracks with the input's own ids.
	tracker.Accuracy
	IDF1 float64 `json:"idf1"`
}

func (c *Counts) add(other Counts) {
	c.Frames, c.Detections = c.Frames+other.Frames, c.Detections+other.Detections
	c.Dropped, c.Tracks = c.Dropped+other.Dropped, c.Tracks+other.Tracks
	c.Accuracy = c.Plus(other.Accuracy)
	c.IDF1 = c.Accuracy.IDF1()
}

// Summary has the counts of each video, and their sums by camera and over all.
type Summary struct {
	Counts
	Cameras []Counts `json:"cameras"`
	Videos  []Counts `json:"videos"`

	evaluated bool
}

// Summarize tracks each video by itself. To evaluate, the videos must have ids of their own.
func Summarize(ctx context.Context, videos []*posefile.Video, config tracker.Config, evaluate bool) (*Summary, error) {
	s := &Summary{Counts: Counts{Name: "all"}, evaluated: evaluate}
	for _, video := range videos {
		counts, err := count(ctx, video, config)
		if err != nil {
			if err := video.Skip(err); err != nil {
				return nil, err
			}
			continue
		}
		if evaluate && counts.Poses == 0 && counts.Detections > 0 {
			return nil, fmt.Errorf("%s: %w to compare with", video.ID(), posefile.ErrNoIDs)
		}
		camera := slices.IndexFunc(s.Cameras, func(c Counts) bool { return c.Name == video.Camera })
		if camera < 0 {
			camera, s.Cameras = len(s.Cameras), append(s.Cameras, Counts{Name: video.Camera})
		}
		s.Videos = append(s.Videos, counts)
		s.Cameras[camera].add(counts)
		s.add(counts)
	}
	if evaluate && s.Poses == 0 {
		return nil, errors.New("there is nobody in the input to compare with")
	}
	return s, nil
}

func count(ctx context.Context, video *posefile.Video, config tracker.Config) (Counts, error) {
	counts := Counts{Name: video.ID()}
	var identities tracker.Identities
	err := Follow(ctx, video, config, func(frame *pose.Frame, labels []tracker.Label) error {
		counts.Frames++
		counts.Detections += len(labels)
		for i, label := range labels {
			counts.Tracks = max(counts.Tracks, int(label.Track))
			if label.Track == tracker.None {
				counts.Dropped++
			}
			if d := &frame.Detections[i]; d.Tracked {
				identities.Add(d.Track, label.Track)
			}
		}
		return nil
	})
	counts.Accuracy = identities.Accuracy()
	counts.IDF1 = counts.Accuracy.IDF1()
	return counts, err
}

// WriteTable sets the summary out for people, without sums that would repeat a row.
func (s *Summary) WriteTable(w io.Writer) error {
	rows := slices.Clone(s.Videos)
	if len(s.Cameras) > 1 && len(s.Cameras) < len(s.Videos) {
		rows = append(rows, s.Cameras...)
	}
	if len(s.Videos) > 1 {
		rows = append(rows, s.Counts)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	text := []byte("video\tframes\tdetections\tdropped\ttracks")
	if s.evaluated {
		text = append(text, "\tIDF1\tswitches"...)
	}
	for _, c := range rows {
		text = fmt.Appendf(text, "\n%s\t%d\t%d\t%d\t%d", c.Name, c.Frames, c.Detections, c.Dropped, c.Tracks)
		if s.evaluated {
			text = fmt.Appendf(text, "\t%.4f\t%d", c.IDF1, c.Switches)
		}
	}
	_, err := table.Write(append(text, '\n'))
	return errors.Join(err, table.Flush())
}
