package dataset

import (
	"bytes"
	"os"
	"path/filepath"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// Write saves the data set in the paper's layout, with the people that trajectories finds in each video.
func (d *Dataset) Write(folder string, trajectories func(*posefile.Video) ([]pose.Trajectory, error)) error {
	for part, videos := range map[string][]*Video{"training": d.Training, "testing": d.Testing} {
		for _, v := range videos {
			people, err := trajectories(v.Video)
			if err == nil {
				err = v.write(filepath.Join(folder, part), people)
			}
			if err := v.Skip(err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *Video) write(folder string, people []pose.Trajectory) error {
	camera, name := posefile.FolderName(v.Camera), posefile.FolderName(v.Name)
	err := posefile.WriteTrajectories(filepath.Join(folder, "trajectories", camera, name), people)
	if err != nil || v.Mask == nil {
		return err
	}
	return writeMask(filepath.Join(folder, "frame_level_masks", camera, camera+"_"+name+".npy"), v.Mask)
}

func writeMask(name string, mask []bool) error {
	values := make([]uint8, len(mask))
	for i, anomalous := range mask {
		if anomalous {
			values[i] = 1
		}
	}
	var content bytes.Buffer
	if err := npy.Write(&content, values); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	return os.WriteFile(name, content.Bytes(), 0o600)
}
