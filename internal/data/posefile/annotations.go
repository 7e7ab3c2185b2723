package posefile

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/skelwatch/skelwatch/pose"
)

// annotationFile gathers a COCO or PoseTrack annotation file, whose members may come in any order.
type annotationFile struct {
	*reader
	images map[string]annotatedImage
	// order lists the images' ids as the file does, and people holds the JSON of each annotation.
	order  []string
	people [][]byte
	size   pose.Resolution
}

type annotatedImage struct {
	label label
	video string
}

var (
	imageWidth  = regexp.MustCompile(`"width"\s*:\s*(\d{1,5})\b`)
	imageHeight = regexp.MustCompile(`"height"\s*:\s*(\d{1,5})\b`)
)

// annotatedResolution is the size of the first image at the start of an annotation file, or zero.
func annotatedResolution(head []byte) (size pose.Resolution) {
	if width, height := imageWidth.FindSubmatch(head), imageHeight.FindSubmatch(head); width != nil && height != nil {
		size.Width, _ = strconv.Atoi(string(width[1]))
		size.Height, _ = strconv.Atoi(string(height[1]))
	}
	if size.Validate() != nil {
		return pose.Resolution{}
	}
	return size
}

func (r *reader) annotations() error {
	f := annotationFile{reader: r, images: map[string]annotatedImage{}}
	visitors := map[string]func(*fastjson.Value) error{
		"images": f.addImage, "annotations": f.addAnnotation, "categories": f.addCategory,
	}
	s := &r.json
	err := s.members(func(key string) error {
		if next, _ := s.peek(); next != '[' {
			_, err := s.value()
			return err
		}
		return s.each("[]", func() error {
			item, err := s.value()
			if visit := visitors[key]; err == nil && visit != nil {
				return visit(item)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return f.addFrames()
}

func (f *annotationFile) addImage(image *fastjson.Value) error {
	id := image.Get("id")
	// PoseTrack lists every frame, and labels only some. The others are not empty.
	if labelled := image.Get("is_labeled"); id == nil || labelled != nil && labelled.Type() == fastjson.TypeFalse {
		return nil
	}
	l, err := f.jsonLabel(cmp.Or(image.Get("file_name"), id))
	if err != nil {
		return err
	}
	video := path.Dir(string(image.GetStringBytes("file_name")))
	if name := firstMember(image, "vid_id", "video_id"); name != nil {
		video = cmp.Or(string(name.GetStringBytes()), name.String())
	}
	if wanted, err := f.wanted(video); !wanted {
		f.images[id.String()] = annotatedImage{video: video}
		return err
	}
	size := pose.Resolution{Width: image.GetInt("width"), Height: image.GetInt("height")}
	if len(f.order) > 0 && size != f.size {
		return f.haltf("its images are %v and %v, so they are not the frames of one video", f.size, size)
	}
	f.size = size
	f.images[id.String()] = annotatedImage{l, video}
	f.order = append(f.order, id.String())
	return nil
}

func (f *annotationFile) addAnnotation(annotation *fastjson.Value) error {
	if len(annotation.GetArray("keypoints")) > 0 {
		annotation.Del("segmentation")
		f.people = append(f.people, annotation.MarshalTo(nil))
	}
	return nil
}

// addCategory takes the layout from the joints' names, as PoseTrack's 17 are not COCO's.
func (f *annotationFile) addCategory(category *fastjson.Value) error {
	var names []string
	for _, name := range category.GetArray("keypoints") {
		names = append(names, string(name.GetStringBytes()))
	}
	if layout, err := pose.LayoutFromNames(names); err == nil && f.layout == nil {
		f.layout = &layout
	}
	return nil
}

func (f *annotationFile) addFrames() error {
	if len(f.people) == 0 {
		return f.haltf("none of its annotations has keypoints")
	}
	f.disordered = true // Annotations may come in any order, so no frame is whole before the end.
	for _, id := range f.order {
		if err := f.frame(f.images[id].label); err != nil {
			return err
		}
	}
	f.json.unit = "annotation"
	for i, text := range f.people {
		f.json.n = i + 1
		if err := f.jsonRow(f.addPerson(text)); err != nil {
			return err
		}
	}
	return nil
}

func (f *annotationFile) addPerson(text []byte) error {
	annotation, err := f.json.parseText(text)
	if err != nil {
		return err
	}
	id := annotation.Get("image_id")
	if id == nil || len(f.images) == 0 {
		return f.imagePerson(annotation)
	}
	image, listed := f.images[id.String()]
	switch {
	case !listed:
		return fmt.Errorf("image %.40s is not among the labelled images", id)
	case f.source == nil || image.video != *f.source:
		return nil
	}
	if err := f.frame(image.label); err != nil {
		return err
	}
	return f.jsonPerson(annotation, new(pose.Detection))
}
