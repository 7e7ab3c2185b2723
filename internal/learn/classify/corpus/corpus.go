// Package corpus turns folders of videos, labelled by class, into trajectories to learn from:
// it reads them, relabels the bystanders, and deals the videos into folds.
package corpus

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// Dropped is the label of a trajectory that is neither learned from nor measured.
	Dropped = "dropped"
	// Anomaly is the class that an anomaly data set's test videos are given.
	Anomaly = "Anomaly"
)

// Video is a video and the class of its folder.
type Video struct {
	*dataset.Video
	Class string
	// Key tells it from every other video of the data set.
	Key string
}

// Videos are a data set's videos, by class.
type Videos struct{ Training, Testing []Video }

// ByFolder takes each video's class from its folder. Names that differ only in letter case are one class,
// spelled as in known if it is there.
func ByFolder(d *dataset.Dataset, known ...string) (Videos, error) {
	spellings := map[string]string{"normal": classify.Normal}
	for _, class := range known {
		spellings[strings.ToLower(class)] = class
	}
	for _, v := range slices.Concat(d.Training, d.Testing) {
		name := strings.ToLower(v.Class())
		if name == classify.Unknown || name == Dropped {
			return Videos{}, fmt.Errorf("video %s: a class cannot be named %q, "+
				"which has a meaning of its own: rename the folder",
				v.ID(), v.Class())
		}
		if spellings[name] == "" {
			spellings[name] = v.Class()
		}
	}
	class := func(v *dataset.Video) string { return spellings[strings.ToLower(v.Class())] }
	return Videos{videos("training", d.Training, class), videos("testing", d.Testing, class)}, nil
}

// ByAnomaly reads an anomaly data set as two classes to train on:
// its training videos are Normal, and its test videos Anomaly.
func ByAnomaly(d *dataset.Dataset) Videos {
	return Videos{Training: slices.Concat(
		videos("training", d.Training, func(*dataset.Video) string { return classify.Normal }),
		videos("testing", d.Testing, func(*dataset.Video) string { return Anomaly }),
	)}
}

func videos(set string, from []*dataset.Video, class func(*dataset.Video) string) (videos []Video) {
	for _, v := range from {
		videos = append(videos, Video{v, class(v), set + "/" + v.ID()})
	}
	return videos
}

// CheckTraining reports, before any time is spent, videos that no classifier can be trained on.
func (v Videos) CheckTraining() error {
	if len(v.Training) == 0 {
		return errors.New("it has no training videos")
	}
	first := v.Training[0]
	if !slices.ContainsFunc(v.Training, func(other Video) bool { return other.Class != first.Class }) {
		return fmt.Errorf("all its training videos are of the class %q, and a classifier needs two: "+
			"put each class's videos in a folder named after it", first.Class)
	}
	return first.RequireResolution()
}

// ForTesting keeps the test videos, which are all of them where none is set apart.
// Those of unknown resolution are taken to have the training videos'.
func (v Videos) ForTesting(resolution pose.Resolution) Videos {
	if len(v.Testing) == 0 {
		v.Testing = v.Training
	}
	for _, video := range v.Testing {
		video.Resolution = cmp.Or(video.Resolution, resolution)
	}
	return Videos{Testing: v.Testing}
}

// ForModel returns the videos that the model underneath learns from: the Normal ones, or all where there are none.
func (v Videos) ForModel() []*dataset.Video {
	var normal, all []*dataset.Video
	for _, video := range v.Training {
		all = append(all, video.Video)
		if video.Class == classify.Normal {
			normal = append(normal, video.Video)
		}
	}
	if normal == nil {
		return all
	}
	return normal
}

// Trajectory is one person in one video.
type Trajectory struct {
	Video string
	ID    int64
	// First and Last are the video's own frame numbers.
	First, Last int64
	// Runs are the unbroken stretches that hold a window, in the model's resolution and rate.
	Runs [][]pose.Skeleton
	// Folder is the video's class. Label is the person's: the same, until it is relabelled.
	Folder, Label string
	// Reviewed marks the people of an event that a guard has labelled. No relabelling touches them.
	Reviewed bool
	// Content is a hash of the video's skeletons, which knows it again under any name.
	Content uint64
	Score   float64
	// Fold is the one that holds the video out.
	Fold int

	mask []bool
}

// isEventID matches the names of the videos in an export of marked events.
var isEventID = regexp.MustCompile(`^[0-9a-f]{24}$`).MatchString

// hashing adds each frame's skeletons to a sum of hashes, which depends on neither their order nor their ids.
func hashing(frames iter.Seq2[pose.Frame, error], sum *uint64) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		hash := fnv.New64a()
		var data []byte
		for frame, err := range frames {
			for i := range frame.Detections {
				data = data[:0]
				for _, joint := range &frame.Detections[i].Skeleton {
					if joint.Present() {
						data = binary.AppendVarint(data, int64(math.Round(float64(joint.X))))
						data = binary.AppendVarint(data, int64(math.Round(float64(joint.Y))))
					}
				}
				hash.Reset()
				_, _ = hash.Write(data)
				*sum += hash.Sum64()
			}
			if !yield(frame, err) {
				return
			}
		}
	}
}

// Contents returns the hashes of the trajectories' videos, sorted.
func Contents(trajectories []*Trajectory) (hashes []uint64) {
	for _, t := range trajectories {
		hashes = append(hashes, t.Content)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Fingerprint tells one set of trajectories from another.
func Fingerprint(trajectories []*Trajectory) string {
	hash := sha256.New()
	for _, t := range trajectories {
		_, _ = fmt.Fprintln(hash, t.Video, t.ID, t.First, t.Last, t.Runs[0][0][pose.LeftShoulder])
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// Corpus is the trajectories that are long enough to classify.
type Corpus struct {
	Training, Testing []*Trajectory
	// Resolution is that of the first video.
	Resolution pose.Resolution
	// TooShort counts the others.
	TooShort int
	// EmptyVideos counts the videos that have no trajectory left.
	EmptyVideos int
	// Classes are those of all the videos, sorted, even if no trajectory has them.
	Classes []string
}

// Read returns the people in the videos, as the model is shown them.
func (v Videos) Read(ctx context.Context, m *model.Model) (c *Corpus, err error) {
	c = &Corpus{}
	if c.Training, err = c.read(ctx, m, v.Training); err != nil {
		return nil, err
	}
	if c.Testing, err = c.read(ctx, m, v.Testing); err != nil {
		return nil, err
	}
	slices.Sort(c.Classes)
	c.Classes = slices.Compact(c.Classes)
	return c, nil
}

func (c *Corpus) read(ctx context.Context, m *model.Model, videos []Video) (trajectories []*Trajectory, _ error) {
	for _, v := range videos {
		if err := v.RequireResolution(); err != nil {
			return nil, err
		}
		c.Classes = append(c.Classes, v.Class)
		c.Resolution = cmp.Or(c.Resolution, v.Resolution)
		byID := map[int64]*Trajectory{}
		var content uint64
		for run, err := range classify.Runs(ctx, m, v.Resolution, v.FPS, hashing(v.Frames(), &content)) {
			if err != nil {
				return nil, fmt.Errorf("video %s: %w", v.ID(), err)
			}
			t := byID[run.Track]
			if t == nil {
				t = &Trajectory{
					Video: v.Key, ID: run.Track, First: run.First, Folder: v.Class, Label: v.Class,
					Reviewed: isEventID(v.Name), mask: v.Mask,
				}
				byID[run.Track] = t
			}
			t.Last = run.Last
			if len(classify.Encoded.Windows(m, run.Skeletons)) > 0 {
				t.Runs = append(t.Runs, run.Skeletons)
			}
		}
		before := len(trajectories)
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			byID[id].Content = content
			if byID[id].Runs == nil {
				c.TooShort++
			} else {
				trajectories = append(trajectories, byID[id])
			}
		}
		if len(trajectories) == before {
			c.EmptyVideos++
		}
	}
	return trajectories, nil
}
