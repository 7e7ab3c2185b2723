package clip

import (
	"archive/zip"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Archive writes clips as a zip of training data: training/trajectories/FOLDER/VIDEO/PERSON.csv.
//
// That layout has one resolution and one frame rate. They are the first video's, and the others are brought to
// them as a stream is brought to a model's. The zip's comment gives both, as flags for the training commands.
type Archive struct {
	zip        *zip.Writer
	resolution pose.Resolution
	fps        float64
	// Trajectories counts the files written.
	Trajectories int
}

// NewArchive writes to w.
func NewArchive(w io.Writer) *Archive { return &Archive{zip: zip.NewWriter(w)} }

// Add writes one video, given as clips that follow each other. folder is a camera's id or a class.
func (a *Archive) Add(folder func(first *Clip) string, video string, clips iter.Seq2[*Clip, error]) error {
	next, stop := iter.Pull2(clips)
	defer stop()
	first, err, ok := next()
	if !ok || err != nil {
		return err
	}
	if a.fps == 0 {
		a.resolution = first.Resolution
		a.fps = first.observedFPS()
	}
	recording := pipeline.Recording{
		Config: pipeline.Config{Resolution: first.Resolution, FPS: first.FPS},
		Frames: concatenate(first, next),
	}
	path := "training/trajectories/" + posefile.FolderName(folder(first)) + "/" + video
	person := 0
	for trajectory, err := range pipeline.Segments(recording, a.resolution, a.fps) {
		if err != nil {
			return err
		}
		person++
		name := fmt.Sprintf("%s/%04d.csv", path, person)
		file, err := a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		if err := posefile.WriteTrajectory(file, trajectory); err != nil {
			return err
		}
		a.Trajectories++
	}
	return nil
}

// concatenate yields the frames of a clip, and of those that next returns.
func concatenate(clip *Clip, next func() (*Clip, error, bool)) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		for more := true; more; {
			for frame := range clip.PoseFrames() {
				if !yield(frame, nil) {
					return
				}
			}
			var err error
			clip, err, more = next()
			if err != nil {
				yield(pose.Frame{}, err)
				return
			}
		}
	}
}

// Close finishes the zip.
func (a *Archive) Close() error {
	if err := a.zip.SetComment(fmt.Sprintf("--resolution %v --fps %g", a.resolution, a.fps)); err != nil {
		return err
	}
	return a.zip.Close()
}

// observedFPS is the median rate at which the frames came. A camera that stamps its frames need not state it.
func (c *Clip) observedFPS() float64 {
	var gaps []time.Duration
	for i := 1; i < len(c.Frames); i++ {
		gaps = append(gaps, c.Frames[i].Offset-c.Frames[i-1].Offset)
	}
	if len(gaps) == 0 {
		return c.FPS
	}
	slices.Sort(gaps)
	observed := 1 / gaps[len(gaps)/2].Seconds()
	if math.Abs(observed/c.FPS-1) < 0.05 {
		return c.FPS
	}
	return min(max(math.Round(2*observed)/2, 1), 60)
}
