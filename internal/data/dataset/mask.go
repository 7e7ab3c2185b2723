package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// maxMaskBytes holds a week of frames as 64-bit numbers.
const maxMaskBytes = 128 << 20

var maskFolder = regexp.MustCompile(`(?i)(^|/)([^/]*mask[^/]*|gt)/`)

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
		return !strings.EqualFold(path.Ext(f.Path), ".npy") || split(f.Path) == "train" || strings.Contains(f.Path, "pixel_mask")
	})
	slices.SortStableFunc(files, func(a, b *posefile.File) int { return strings.Compare(path.Base(a.Path), path.Base(b.Path)) })
	masks := 0
	for _, file := range files {
		folder, name := path.Base(path.Dir(file.Path)), strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
		owners := byName[folder+"/"+name]
		if owners == nil {
			owners = byName[name]
		}
		switch {
		case len(owners) > 1:
			return nil, fmt.Errorf("%s could be the mask of %s or of %s: name it CAMERA_VIDEO.npy", file.Name, owners[0].Path, owners[1].Path)
		case len(owners) == 1 && owners[0].Mask != nil:
			return nil, fmt.Errorf("%s is a second mask of %s", file.Name, owners[0].Path)
		case owners == nil && !maskFolder.MatchString(file.Path):
			continue
		case owners == nil:
			camera, video, ok := strings.Cut(name, "_")
			if rest, inFolder := strings.CutPrefix(name, folder+"_"); inFolder {
				camera, video = folder, rest
			} else if !ok {
				camera, video = posefile.DefaultCamera, name
			}
			owners = []*Video{{Video: input.NewVideo(camera, video)}}
			unseen = append(unseen, owners[0])
		}
		if owners[0].Mask, err = readMask(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		owners[0].Tuning = masks%3 == 0
		masks++
	}
	return unseen, nil
}

// readMask reads a NumPy array of any boolean, integer or float type, with a value a frame.
func readMask(file *posefile.File) ([]bool, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(content, maxMaskBytes))
	if err := errors.Join(err, content.Close()); err != nil {
		return nil, err
	}
	return parseMask(data)
}

var numberType = regexp.MustCompile(`^[<>|=]?([biuf])([1248])$`)

func parseMask(data []byte) (mask []bool, err error) {
	defer func() { // npy indexes into a damaged header without checking.
		if recover() != nil {
			mask, err = nil, errors.New("not a NumPy array: its header is damaged")
		}
	}()
	// From version 2 the header's length has four bytes, and npy allocates whatever they say.
	if len(data) < 12 || (data[6] > 1 && data[10]|data[11] != 0) {
		return nil, errors.New("not a NumPy array")
	}
	rest := bytes.NewReader(data)
	array, err := npy.NewReader(rest)
	if err != nil {
		return nil, fmt.Errorf("not a NumPy array: %w", err)
	}
	described := array.Header.Descr
	described.Type = strings.Trim(described.Type, "'")
	kind := numberType.FindStringSubmatch(described.Type)
	if kind == nil {
		return nil, fmt.Errorf("a mask holds numbers, not values of type %q", described.Type)
	}
	shape := slices.DeleteFunc(slices.Clone(described.Shape), func(n int) bool { return n == 1 })
	if len(shape) > 1 {
		return nil, fmt.Errorf("a mask has one value a frame, not the shape %v", described.Shape)
	}
	frames := append(shape, 1)[0]
	size, _ := strconv.Atoi(kind[2])
	values := data[len(data)-rest.Len():]
	if frames < 0 || frames > len(values)/size {
		return nil, fmt.Errorf("cut short, or above the limit of %d MB: it has %d of its %d frames", maxMaskBytes>>20, len(values)/size, frames)
	}
	// In every one of these types zero is all zero bytes, but for the sign of a float's -0.
	mask = make([]bool, frames)
	for i := range mask {
		value := values[i*size : (i+1)*size]
		if sign := &value[size-1]; kind[1] == "f" {
			if described.Type[0] == '>' {
				sign = &value[0]
			}
			*sign &^= 0x80
		}
		mask[i] = len(bytes.Trim(value, "\x00")) > 0
	}
	return mask, nil
}
