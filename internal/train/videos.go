package train

import (
	"fmt"
	"iter"

	"github.com/skelwatch/skelwatch/internal/dataset"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Trajectories returns the people in the videos as m is to be shown them.
func Trajectories(videos []*dataset.Video, _ *model.Model, _ Settings) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		for _, video := range videos {
			for t, err := range video.Trajectories() {
				if err != nil {
					err = fmt.Errorf("video %s: %w", video.ID(), err)
				}
				if !yield(t, err) {
					return
				}
			}
		}
	}
}
