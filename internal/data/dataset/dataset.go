// Package dataset sorts the videos of a folder or zip into training and testing, and gives the testing ones their
// labels.
package dataset

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// Dataset is an open data set. Its videos are read when their frames are asked for.
type Dataset struct {
	// Videos under a folder named training or train, testing or test, go by that.
	// Any other is a testing video if it has a mask.
	Training, Testing []*Video
	// EmptyFolders holds the paths of folders with nothing in them, such as a class without clips.
	EmptyFolders []string

	inputs []*posefile.Input
}

// Video is a video with its labels.
type Video struct {
	*posefile.Video
	// Mask tells, by frame number, which frames are anomalous. It is nil for a video without labels.
	Mask []bool
	// Ignored is nil, or tells which frames of Mask are left out of an evaluation.
	Ignored []bool
	// Tuning marks the third of the labelled videos on which settings may be chosen.
	Tuning bool
}

// Open reads a data set's listing and masks.
func Open(name string, options posefile.Options) (*Dataset, error) {
	input, err := posefile.Open(name, options)
	if err != nil {
		return nil, err
	}
	d := &Dataset{inputs: []*posefile.Input{input}, EmptyFolders: input.EmptyFolders()}
	var candidates []*Video
	for _, video := range withoutRepeatedCamera(input.Videos) {
		if v := (&Video{Video: video}); Split(video.Path) == "train" {
			d.Training = append(d.Training, v)
		} else {
			candidates = append(candidates, v)
		}
	}
	unseen, err := attachMasks(input, candidates)
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if options.Video == "" {
		candidates = append(candidates, unseen...)
	}
	for _, v := range candidates {
		if v.Mask != nil || Split(v.Path) == "test" {
			d.Testing = append(d.Testing, v)
		} else {
			d.Training = append(d.Training, v)
		}
	}
	slices.SortStableFunc(d.Testing, func(a, b *Video) int { return strings.Compare(a.ID(), b.ID()) })
	return d, nil
}

// OpenAll opens several inputs as one data set. Each is split into training and testing by itself.
func OpenAll(names []string, options posefile.Options) (*Dataset, error) {
	all := &Dataset{}
	for _, name := range names {
		part, err := Open(name, options)
		if err != nil {
			return nil, errors.Join(err, all.Close())
		}
		all.Training = append(all.Training, part.Training...)
		all.Testing = append(all.Testing, part.Testing...)
		all.EmptyFolders = append(all.EmptyFolders, part.EmptyFolders...)
		all.inputs = append(all.inputs, part.inputs...)
	}
	return all, nil
}

// Readable reads the videos through, and returns those that can be scored. It warns of the others, and keeps them
// for Dataset.Skipped. It fails when a video is alone in its input and unreadable, or when none is left.
func Readable(videos []*Video) ([]*Video, error) {
	var readable []*Video
	var firstFault error
	for _, video := range videos {
		fault := video.Check()
		if fault == nil {
			readable = append(readable, video)
			continue
		}
		if err := video.Skip(fault); err != nil {
			return nil, err
		}
		firstFault = cmp.Or(firstFault, fault)
	}
	if len(readable) == 0 {
		return nil, firstFault
	}
	return readable, nil
}

// Skipped is the error with which a command ends once it has done its work, or nil if no video was skipped.
func (d *Dataset) Skipped() error {
	var err error
	for _, input := range d.inputs {
		err = errors.Join(err, input.Skipped())
	}
	return err
}

// Close ends all reading from the data set.
func (d *Dataset) Close() error {
	var err error
	for _, input := range d.inputs {
		err = errors.Join(err, input.Close())
	}
	return err
}

// Split returns "train" or "test" after the outermost folder of that meaning, or "".
func Split(place string) string {
	for folder := range strings.SplitSeq(strings.ToLower(place), "/") {
		if name := strings.TrimSuffix(folder, "ing"); name == "train" || name == "test" {
			return name
		}
	}
	return ""
}

// withoutRepeatedCamera leaves out camera 00 of ShanghaiTech's original download, which holds
// every other camera's training videos again: 00/01_001 is 01/01_001.
func withoutRepeatedCamera(videos []*posefile.Video) []*posefile.Video {
	places := map[string]bool{}
	for _, v := range videos {
		places[v.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(videos), func(v *posefile.Video) bool {
		camera, _, _ := strings.Cut(v.Name, "_")
		return v.Camera == "00" && camera != "00" && places[path.Join(v.Path, "..", "..", camera, v.Name)]
	})
}
