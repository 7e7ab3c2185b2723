package records

import (
	"archive/zip"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// archive writes clips as a zip of training data: training/trajectories/FOLDER/VIDEO/PERSON.csv.
//
// That layout has one resolution and one frame rate. They are the first video's, and the others are brought to
// them as a stream is brought to a model's. The zip's comment gives both, as flags for the training commands.
type archive struct {
	zip        *zip.Writer
	resolution pose.Resolution
	fps        float64
	// trajectories counts the files written.
	trajectories int
}

// newarchive writes to w.
func newArchive(w io.Writer) *archive { return &archive{zip: zip.NewWriter(w)} }

// addVideo writes one video, given as clips that follow each other. folder is a camera's id or a class.
func (a *archive) addVideo(folder func(first *pb.Clip) string, video string, clips iter.Seq2[*pb.Clip, error]) error {
	next, stop := iter.Pull2(clips)
	defer stop()
	first, err, ok := next()
	if !ok || err != nil {
		return err
	}
	config := pipeline.Config{Resolution: clipResolution(first), FPS: first.GetFps()}
	if a.fps == 0 {
		a.resolution = config.Resolution
		a.fps = frameRate(first)
	}
	frames := func(yield func(pose.Frame, error) bool) {
		for clip := first; ok; clip, err, ok = next() {
			if err != nil {
				yield(pose.Frame{}, err)
				return
			}
			for _, frame := range clip.GetFrames() {
				if !yield(poseFrame(frame), nil) {
					return
				}
			}
		}
	}
	person := 0
	recording := pipeline.Recording{Config: config, Frames: frames}
	for trajectory, err := range pipeline.Segments(recording, a.resolution, a.fps) {
		if err != nil {
			return err
		}
		person++
		name := fmt.Sprintf("training/trajectories/%s/%s/%04d.csv", posefile.FolderName(folder(first)), video, person)
		file, err := a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			err = posefile.WriteTrajectory(file, trajectory)
		}
		if err != nil {
			return err
		}
		a.trajectories++
	}
	return nil
}

// close finishes the zip.
func (a *archive) close() error {
	if err := a.zip.SetComment(fmt.Sprintf("--resolution %v --fps %g", a.resolution, a.fps)); err != nil {
		return err
	}
	return a.zip.Close()
}

func poseFrame(frame *pb.ClipFrame) pose.Frame {
	detections := make([]pose.Detection, len(frame.GetPeople()))
	for i, person := range frame.GetPeople() {
		skeleton := wire.Skeleton(person.GetJoints())
		detections[i] = pose.Detection{Skeleton: skeleton, Track: person.GetTrack(), Tracked: true}
	}
	offset := time.Duration(math.Round(frame.GetSeconds() * float64(time.Second)))
	return pose.Frame{Number: frame.GetNumber(), Time: time.Unix(0, 0).Add(offset), Detections: detections}
}

// frameRate is the rate at which a clip's frames really came. A camera that stamps its frames need not state it.
func frameRate(clip *pb.Clip) float64 {
	var gaps []float64
	frames := clip.GetFrames()
	for i := 1; i < len(frames); i++ {
		gaps = append(gaps, frames[i].GetSeconds()-frames[i-1].GetSeconds())
	}
	if len(gaps) == 0 {
		return clip.GetFps()
	}
	slices.Sort(gaps)
	seen := 1 / gaps[len(gaps)/2]
	if math.Abs(seen/clip.GetFps()-1) < 0.05 {
		return clip.GetFps()
	}
	return min(max(math.Round(2*seen)/2, 1), 60)
}

// clipResolution is the size of a clip's image.
func clipResolution(clip *pb.Clip) pose.Resolution {
	return pose.Resolution{Width: int(clip.GetWidth()), Height: int(clip.GetHeight())}
}
