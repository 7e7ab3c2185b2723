package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// normalVideos are the flags of every command that learns from normal videos.
type normalVideos struct {
	Data    []string         `arg:"" sep:"none" help:"Normal videos: pose files, folders or zips. The folder around a video names its camera."`
	Camera  string           `placeholder:"NAME" help:"Take all the videos as this camera's."`
	Retrack bool             `help:"Throw the data's ids away and track anew."`
	Poses   posefile.Options `embed:""`
}

// name stands for the inputs in messages and in a checkpoint's record.
func (v normalVideos) name() string {
	names := make([]string, len(v.Data))
	for i, path := range v.Data {
		names[i] = filepath.Base(path)
	}
	return strings.Join(names, ", ")
}

// with opens the data set, which has readable training videos, for the time of use.
// A video that cannot be read is named and left out, and makes the command fail once it has done its work.
func (v normalVideos) with(use func(*dataset.Dataset) error) error {
	set, err := dataset.OpenAll(v.Data, v.Poses)
	if err != nil {
		return err
	}
	defer set.Close()
	if len(set.Training) == 0 {
		return fmt.Errorf("%s has only test videos, and those are never learned from", v.name())
	}
	if err := checkNotTestVideos(v.Data); err != nil {
		return err
	}
	set.Training, err = dataset.Readable(set.Training)
	if err != nil {
		return err
	}
	for _, video := range set.Training {
		video.Camera = cmp.Or(v.Camera, video.Camera)
	}
	if err := use(set); err != nil {
		return err
	}
	return set.Skipped()
}

// checkNotTestVideos refuses places within a data set's labelled test videos, because a data set knows only the
// folders within its input. Any other folder may be called "test" by chance, so it only gets a warning.
func checkNotTestVideos(paths []string) error {
	for _, path := range paths {
		switch folder := testFolderAround(path); {
		case folder == "":
		case isTestSplit(folder):
			return fmt.Errorf("%s holds labelled test videos, which are never learned from: give %s instead",
				path, filepath.Dir(folder))
		default:
			logLine("warning: %s is within a folder named %s, and its videos are learned from: "+
				"do not measure the model on them", path, filepath.Base(folder))
		}
	}
	return nil
}

// isTestSplit reports whether a folder has masks, or a training folder beside it, as where folders are the labels.
func isTestSplit(folder string) bool {
	if _, err := os.Stat(filepath.Join(folder, "frame_level_masks")); err == nil {
		return true
	}
	siblings, _ := os.ReadDir(filepath.Dir(folder)) // Without them, the folder gets the warning.
	return slices.ContainsFunc(siblings, func(sibling os.DirEntry) bool {
		return dataset.Split(sibling.Name()) == "train"
	})
}

// testFolderAround returns the path of the innermost folder that names a split, if that is the test split.
func testFolderAround(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		switch dataset.Split(filepath.Base(path)) {
		case "test":
			return path
		case "train":
			return ""
		}
	}
	return ""
}
