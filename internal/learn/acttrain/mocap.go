package acttrain

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"path"
	"slices"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	mocapFPS = 30
	// mocapViews is how many cameras film each motion capture.
	mocapViews     = 4
	pixelsPerMetre = 150
)

// capture is one person's movement in three dimensions.
type capture struct {
	Origin
	// metres is frames x 17 joints x 3 coordinates, with y up.
	metres []float32
}

// readCaptures reads all .npy files.
func readCaptures(source string, files fs.FS) (captures []capture, _ error) {
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".npy" {
			return err
		}
		metres, err := readCapture(files, name)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", source, name, err)
		}
		captures = append(captures, capture{Origin{Source: source, Name: name, Label: Other}, metres})
		return nil
	})
	if err == nil && len(captures) == 0 {
		err = fmt.Errorf("%s holds no .npy file", source)
	}
	return captures, err
}

// filmAll makes several videos of each capture. Every other one has a second person within reach, who does the
// same, turned round and late: an opponent, or a partner in a dance.
func filmAll(captures []capture) (videos []*Video) {
	d := dice{rand.New(rand.NewPCG(1, 1))}
	for _, c := range captures {
		views := mocapViews
		if c.Label == Fight {
			views = 1 // There are many, and much alike.
		}
		for view := range views {
			yaw, pitch := d.uniform(0, 2*math.Pi), d.uniform(0, 0.8)
			v := &Video{c.Origin, []pose.Trajectory{film(c.metres, yaw, pitch)}}
			if view%2 == 0 {
				partner := film(c.metres, yaw+math.Pi, pitch)
				shiftTrack(&partner, d.sign()*d.uniform(0.5, 1.3)*pixelsPerMetre, d.rows(0.3, 1))
				v.Tracks = append(v.Tracks, partner)
			}
			videos = append(videos, v)
		}
	}
	return videos
}

func shiftTrack(track *pose.Trajectory, right float32, rows int) {
	for i := range track.Frames {
		track.Frames[i] += int64(rows)
		for j := range pose.Joints {
			track.Skeletons[i][j].X += right
		}
	}
}

func readCapture(files fs.FS, name string) (metres []float32, err error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	array, err := numpy.Parse(content)
	if err != nil {
		return nil, err
	}
	if array.Len() == 0 || len(array.Shape) != 3 || !slices.Equal(array.Shape[1:], []int{pose.Joints, 3}) {
		return nil, fmt.Errorf("the array's shape is %v: want frames x %d x 3", array.Shape, pose.Joints)
	}
	const farthest = 100
	for i := range array.Len() {
		frame := i / (3 * pose.Joints)
		value := array.At(frame, i/3%pose.Joints, i%3)
		if !(math.Abs(value) <= farthest) {
			return nil, fmt.Errorf("frame %d has the coordinate %v: want metres, up to %d", frame, value, farthest)
		}
		metres = append(metres, float32(value))
	}
	return metres, nil
}

// film projects a capture onto a distant camera that is turned by yaw and looks down by pitch, in radians.
// The person starts in the middle of the image.
func film(metres []float32, yaw, pitch float32) (track pose.Trajectory) {
	const hipsAt = 3 * pose.LeftHip
	var frames []pose.Skeleton
	for joints := range slices.Chunk(metres, 3*pose.Joints) {
		var s pose.Skeleton
		for i := range s {
			ground := rotate(pose.Vector{X: joints[3*i] - metres[hipsAt], Y: joints[3*i+2] - metres[hipsAt+2]}, yaw)
			up := rotate(pose.Vector{X: ground.Y, Y: joints[3*i+1]}, pitch).Y
			s[i] = pose.Joint{X: pixelsPerMetre * ground.X, Y: -pixelsPerMetre * up, Confidence: 1}
		}
		frames = append(frames, s)
	}
	for at := 0.0; at <= float64(len(frames)-1); at += float64(mocapFPS) / acts.FPS {
		track.Frames = append(track.Frames, int64(len(track.Frames)))
		track.Skeletons = append(track.Skeletons, skeletonAt(frames, at))
	}
	return track
}
