package acttrain

import (
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio"
	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	mocapFPS = 30
	// mocapViews is how many cameras film each motion capture.
	mocapViews = 6
)

// readMocap films motion captures from random angles, as videos labelled Other. Each is a .npy file of
// frames x 17 joints x 3 coordinates, in metres with y up, at 30 frames a second.
func readMocap(source string, files fs.FS) ([]*Video, error) {
	random := rand.New(rand.NewPCG(1, 1))
	var videos []*Video
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".npy" {
			return err
		}
		metres, err := readCapture(files, name)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", source, name, err)
		}
		for range mocapViews {
			track := film(metres, 2*math.Pi*random.Float64(), 0.8*random.Float64())
			videos = append(videos, &Video{Origin{Source: source, Name: name, Label: Other}, []pose.Trajectory{track}})
		}
		return nil
	})
	if err == nil && len(videos) == 0 {
		err = fmt.Errorf("%s holds no .npy file", source)
	}
	return videos, err
}

func readCapture(files fs.FS, name string) (metres []float32, err error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := npyio.NewReader(file)
	if err != nil {
		return nil, err
	}
	array := reader.Header.Descr
	if len(array.Shape) != 3 || array.Shape[0] == 0 || !slices.Equal(array.Shape[1:], []int{pose.Joints, 3}) {
		return nil, fmt.Errorf("the array's shape is %v: want frames x %d x 3", array.Shape, pose.Joints)
	}
	if array.Fortran || strings.Trim(array.Type, "'") != "<f2" {
		return nil, fmt.Errorf("the array's type is %s: want float16 in C order", array.Type)
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	if len(data) != 2*array.Shape[0]*pose.Joints*3 {
		return nil, io.ErrUnexpectedEOF
	}
	for bits := range slices.Chunk(data, 2) {
		metres = append(metres, float16.Float16Frombits(binary.LittleEndian.Uint16(bits)).Float32())
	}
	return metres, nil
}

// film projects a capture onto a distant camera that is turned by yaw and looks down by pitch, in radians.
func film(metres []float32, yaw, pitch float64) (track pose.Trajectory) {
	const pixelsPerMetre = 150
	var frames []pose.Skeleton
	for joints := range slices.Chunk(metres, 3*pose.Joints) {
		var s pose.Skeleton
		for i := range s {
			ground := rotate(pose.Vector{X: joints[3*i], Y: joints[3*i+2]}, float32(yaw))
			up := rotate(pose.Vector{X: ground.Y, Y: joints[3*i+1]}, float32(pitch)).Y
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
