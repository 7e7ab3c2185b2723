package main

import (
	"cmp"
	"fmt"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// normalVideos are the flags of every command that learns from normal videos.
type normalVideos struct {
	Data    string           `arg:"" help:"Normal videos: a pose file, a folder or a zip. The folder around a video names its camera."`
	Camera  string           `placeholder:"NAME" help:"Take all the videos as this camera's."`
	Retrack bool             `help:"Throw the data's ids away and track anew."`
	Poses   posefile.Options `embed:""`
}

// with opens the data set, which has training videos of known resolution, for the time of use.
func (v normalVideos) with(use func(*dataset.Dataset) error) error {
	set, err := dataset.Open(v.Data, v.Poses)
	if err != nil {
		return err
	}
	defer set.Close()
	if len(set.Training) == 0 {
		return fmt.Errorf("%s has only test videos, and those are never learned from", v.Data)
	}
	for _, video := range set.Training {
		if err := video.RequireResolution(); err != nil {
			return err
		}
		video.Camera = cmp.Or(v.Camera, video.Camera)
	}
	return use(set)
}
