package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// maxMaskBytes holds a week of frames as 64-bit numbers.
const maxMaskBytes = 128 << 20

// attachMasks gives the videos their masks, and returns a video without people for each mask that is left.
// Every third mask by name, from the first, is a tuning video's.
func attachMasks(input *posefile.Input, videos []*Video) (unseen []*Video, err error) {
	byName := map[string][]*Video{}
	for _, v := range videos {
		for _, name := range []string{v.Camera + "_" + v.Name, v.ID(), v.Name} {
			byName[name] = append(byName[name], v)
		}
	}
	files := slices.DeleteFunc(slices.Clone(input.Files), func(f *posefile.File) bool {
		isArray := strings.EqualFold(path.Ext(f.Path), ".npy")
		return !isArray || f.HasPoses || Split(f.Path) == "train" || strings.Contains(f.Path, "pixel_mask")
	})
	slices.SortStableFunc(files, func(a, b *posefile.File) int {
		return strings.Compare(path.Base(a.Path), path.Base(b.Path))
	})
	masks := 0
	for _, file := range files {
		folder, name := path.Base(path.Dir(file.Path)), strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
		owners := byName[folder+"/"+name]
		if owners == nil {
			owners = byName[name]
		}
		switch {
		case len(owners) > 1:
			return nil, fmt.Errorf("%s could be the mask of %s or of %s: name it CAMERA_VIDEO.npy",
				file.Name, owners[0].Path, owners[1].Path)
		case len(owners) == 1 && owners[0].Mask != nil:
			return nil, fmt.Errorf("%s is a second mask of %s", file.Name, owners[0].Path)
		case owners == nil && !file.InMaskFolder():
			continue
		case owners == nil:
			owners = []*Video{{Video: input.NewVideo(splitMaskName(folder, name))}}
			unseen = append(unseen, owners[0])
		}
		if owners[0].Mask, err = readMask(file); err != nil {
			return nil, err
		}
		owners[0].Tuning = masks%3 == 0
		masks++
	}
	return unseen, nil
}

// splitMaskName parts a mask's name, CAMERA_VIDEO, in which the camera may be the name of the mask's folder.
func splitMaskName(folder, name string) (camera, video string) {
	if video, inFolder := strings.CutPrefix(name, folder+"_"); inFolder {
		return folder, video
	}
	if camera, video, ok := strings.Cut(name, "_"); ok {
		return camera, video
	}
	return posefile.DefaultCamera, name
}

// readMask reads a NumPy array of any boolean, integer or float type, with a value a frame.
func readMask(file *posefile.File) ([]bool, error) {
	content, err := file.ReadAll(maxMaskBytes)
	if err != nil {
		return nil, err
	}
	array, err := numpy.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	values := array.Squeezed()
	if len(values.Shape) > 1 {
		return nil, fmt.Errorf("%s: a mask has one value a frame, not the shape %v", file.Name, array.Shape)
	}
	if len(values.Shape) == 0 {
		values = values.Expanded(0)
	}
	mask := make([]bool, values.Len())
	for frame := range mask {
		mask[frame] = values.At(frame) != 0
	}
	return mask, nil
}
