package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	fps   = 25
	crowd = 10 // people in a busy camera's frame
)

var resolution = pose.Resolution{Width: 856, Height: 480}

// size is an input's size, and how much time its jobs get.
type size struct {
	name            string
	walkers, frames int
	effort          int
}

var small, large = size{"small", 2, 100, 1}, size{"large", crowd, 3000, 2}

func (s size) people() int { return s.walkers * s.frames }

func sceneOf(walkers int) scene.Config {
	return scene.Config{Seed: 1000, Resolution: resolution, FPS: fps, Walkers: walkers}
}

func wireFrames(size size) (frames []*skelwatchv1.Frame) {
	for frame := range scene.New(sceneOf(size.walkers)).Frames(size.frames) {
		frames = append(frames, wire.Frame(&frame))
	}
	return frames
}

// withRealVideos calls use with HR-ShanghaiTech's test videos, or says that they are absent.
func withRealVideos(use func([]*posefile.Video) error) error {
	path, err := shareddata.Find("data/HR-ShanghaiTech.zip")
	if err != nil {
		fmt.Println("  (generated people stand in for HR-ShanghaiTech's, which is absent)")
		return nil
	}
	data, err := dataset.Open(path, posefile.Options{Resolution: resolution, Warn: func(error) {}})
	if err != nil {
		return err
	}
	defer data.Close()
	var videos []*posefile.Video
	for _, video := range data.Testing {
		videos = append(videos, video.Video)
	}
	return use(videos)
}

// busyFootage has a crowd of real people in every frame, or else of generated ones.
func busyFootage() (*load.Footage, error) {
	footage := load.Generate(sceneOf(crowd))
	err := withRealVideos(func(videos []*posefile.Video) (err error) {
		footage, err = load.Compose(videos, crowd)
		return err
	})
	return footage, err
}

// wireTrajectories returns about size's number of rows, in real trajectories that hold a whole window if there are any.
func wireTrajectories(size size) (trajectories []*skelwatchv1.Trajectory, rows int, err error) {
	add := func(t pose.Trajectory) {
		t.Track = int64(len(trajectories))
		trajectories, rows = append(trajectories, wire.Trajectory(t)), rows+len(t.Frames)
	}
	const windowAndHorizon = 18
	err = withRealVideos(func(videos []*posefile.Video) error {
		for _, video := range videos {
			for t, err := range video.Trajectories() {
				if err != nil || rows >= size.people() {
					return err
				}
				if len(t.Frames) >= windowAndHorizon {
					add(t)
				}
			}
		}
		return nil
	})
	if err != nil || rows > 0 {
		return trajectories, rows, err
	}
	generated, err := posefile.Group(func(yield func(pose.Frame, error) bool) {
		for frame := range scene.New(sceneOf(size.walkers)).Frames(size.frames) {
			if !yield(withIDs(frame), nil) {
				return
			}
		}
	})
	for _, t := range generated {
		add(t)
	}
	return trajectories, rows, err
}

func withIDs(frame pose.Frame) pose.Frame {
	for i := range frame.Detections {
		frame.Detections[i].Tracked = true
	}
	return frame
}

// writeVideo writes the start of a scene as JSON lines, without ids.
func writeVideo(path string, config scene.Config, frames int) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
	lines, err := posefile.NewFrameWriter(out, posefile.Header{Resolution: resolution, FPS: fps})
	for frame := range scene.New(config).Frames(frames) {
		if err != nil {
			break
		}
		err = lines.Write(frame)
	}
	return err
}

// classVideos writes a folder of videos for each of three acts, and returns how many skeletons they hold.
func classVideos(folder string, videosEach int) (people int, err error) {
	const frames = 75
	for _, act := range []scene.Act{scene.Run, scene.Fall, scene.Flail} {
		for n := range videosEach {
			config := scene.Config{Seed: uint64(n), Actors: []scene.Actor{{Act: act}}}
			err = errors.Join(err, writeVideo(filepath.Join(folder, act.String(), fmt.Sprint(n, ".jsonl")), config, frames))
			people += frames
		}
	}
	return people, err
}

// embedded is where classifier leaves a copy of the embedded model.
func (b *bench) embedded() string { return filepath.Join(b.folder, "embedded.safetensors") }

// classifier returns a checkpoint of the embedded model with a classifier on top, which it trains on the first call.
func (b *bench) classifier(ctx context.Context) (string, error) {
	path, videos := filepath.Join(b.folder, "classifier.safetensors"), filepath.Join(b.folder, "acts")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	m, err := model.Load("")
	if err != nil {
		return "", err
	}
	if _, err := classVideos(videos, 6); err != nil {
		return "", err
	}
	if err := m.Save(b.embedded()); err != nil {
		return "", err
	}
	_, err = output(exec.CommandContext(ctx, filepath.Join(b.folder, "skelwatch-train"), "classify", "fit", videos,
		"--model", b.embedded(), "--out", path))
	return path, err
}
