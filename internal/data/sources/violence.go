package main

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// Three sets come from github.com/qbinh1423/Violence-Recognition. Its train5/setup/extract_data.py tracks the people
// in a video, keeps the five longest tracks, and cuts them into consecutive clips named VIDEO_clipN.npy.
// It records neither resolution nor frame rate.

const (
	clipFrames = 30
	clipPeople = 5
)

// clipShape starts with x, y and confidence. Coordinates are shares of the image's width and height.
var clipShape = []int{3, clipFrames, pose.Joints, clipPeople}

// ucfVideos are the numbers of those that the manual's figures were measured on. The repository has more.
var ucfVideos = []string{"015", "129", "246", "248", "310", "576", "641", "704", "745", "781"}

func readRLVS(clone string, add func(*video) error) error {
	header := posefile.Header{Resolution: pose.Resolution{Width: 640, Height: 360}, FPS: 30}
	for _, part := range []struct{ source, folder string }{
		{"Train/Violence", "training/Fight"},
		{"Train/NonViolence", "training/Normal"},
		{"Test/Violence", "testing/Fight"},
		{"Test/NonViolence", "testing/Normal"},
	} {
		source := "train5/setup/npy_file_yolov8m_RLVSD/" + part.source
		videos, err := findClips(clone, source+`/([^/]+)`)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(videos)) {
			if err := joinClips(&video{folder: part.folder, name: name, header: header}, videos[name], add); err != nil {
				return err
			}
		}
	}
	return nil
}

func readUCFNormal(clone string, add func(*video) error) error {
	videos, err := findClips(clone, `(Normal_Videos_\d+_x264)`)
	if err != nil {
		return err
	}
	header := posefile.Header{Resolution: pose.Resolution{Width: 320, Height: 240}, FPS: 30}
	for _, number := range ucfVideos {
		name := "Normal_Videos_" + number + "_x264"
		if videos[name] == nil {
			return fmt.Errorf("%s holds no file %s_clip0.npy: see docs/data-sets.md for what to clone", clone, name)
		}
		if err := joinClips(&video{folder: "Normal", name: name, header: header}, videos[name], add); err != nil {
			return err
		}
	}
	return nil
}

func readShanghaiTech(clone string, add func(*video) error) error {
	// The training videos' numbers have three digits, and the test videos' have four.
	videos, err := findClips(clone, `(\d\d_\d\d\d)`)
	if err != nil {
		return err
	}
	header := posefile.Header{Resolution: pose.Resolution{Width: 856, Height: 480}, FPS: 24}
	for _, name := range slices.Sorted(maps.Keys(videos)) {
		camera, _, _ := strings.Cut(name, "_")
		if err := joinClips(&video{folder: camera, name: name, header: header}, videos[name], add); err != nil {
			return err
		}
	}
	return nil
}

// clips has the path of each clip of a video, by its number.
type clips map[int]string

// findClips returns the clips of the videos whose path ends in a pattern. The pattern's group is the video's name.
// The repository keeps copies of clips in several folders, of which the first counts.
func findClips(clone, pattern string) (map[string]clips, error) {
	files, err := find(clone, regexp.MustCompile(`(?:^|/)`+pattern+`_clip(\d+)\.npy$`))
	if err != nil {
		return nil, err
	}
	videos := map[string]clips{}
	for _, file := range files {
		name := file.groups[0]
		number, err := strconv.Atoi(file.groups[1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.path, err)
		}
		if videos[name] == nil {
			videos[name] = clips{}
		}
		if videos[name][number] == "" {
			videos[name][number] = file.path
		}
	}
	return videos, nil
}

// joinClips fills a video with the frames of its clips, and hands it to add.
func joinClips(v *video, paths clips, add func(*video) error) error {
	for i, number := range slices.Sorted(maps.Keys(paths)) {
		if number != i {
			return fmt.Errorf("%s: clip %d, which comes before it, is missing", paths[number], i)
		}
		if err := addClip(v, paths[number]); err != nil {
			return fmt.Errorf("%s: %w", paths[number], err)
		}
	}
	return add(v)
}

func addClip(v *video, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	clip, err := numpy.Parse(content)
	if err != nil {
		return err
	}
	if !slices.Equal(clip.Shape, clipShape) {
		return fmt.Errorf("the array's shape is %v: want %v", clip.Shape, clipShape)
	}
	width, height := float64(v.header.Resolution.Width), float64(v.header.Resolution.Height)
	for frame := range clipFrames {
		var people [clipPeople]pose.Detection
		for p := range people {
			// A track keeps its place in all the clips of a video.
			people[p] = pose.Detection{Track: int64(p + 1), Tracked: true}
			for joint := range pose.Joints {
				x, y := clip.At(0, frame, joint, p), clip.At(1, frame, joint, p)
				people[p].Skeleton[joint] = newJoint(x*width, y*height, clip.At(2, frame, joint, p))
			}
		}
		if err := v.add(int64(len(v.frames)), "", people[:]...); err != nil {
			return err
		}
	}
	return nil
}
