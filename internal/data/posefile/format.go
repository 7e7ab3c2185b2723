package posefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
)

// format is one way of writing poses down.
type format struct {
	name string
	// mark matches near the start of a JSON file of this format, and of none further down the list.
	mark *regexp.Regexp
	// people is the member of a JSON frame that lists its people.
	people string
	// byTrack formats list one person's frames after another's, and their ids are never placeholders.
	byTrack bool
}

func marked(name, people, mark string) *format {
	return &format{name: name, people: people, mark: regexp.MustCompile(mark)}
}

// A person who has both of these members is an entry of COCO's results in all but the name of image_id.
const (
	ownFrame  = `"frame(?:_id|_num|_number|_idx|_index)?"\s*:`
	ownJoints = `"keypoints"\s*:\s*\[`
)

var (
	listFormat          = marked("lists", "", `^\[(?:\s*null\s*,)*\s*\[[\s\[\],]*(?:-?\d|NaN|null)[^{"]*$`)
	trackedPersonFormat = &format{
		name: "tracked-person", byTrack: true,
		mark: regexp.MustCompile(`^\{\s*"[\d.]+"\s*:[\s\[]*\{\s*("\d[^"]*"\s*:|\})`),
	}
	annotationFormat = marked("coco-annotations", "", `^\{(?s:.*)"(images|annotations)"\s*:\s*\[\s*\{`)
	alphaPoseFormat  = marked("alphapose", "", `"image_id"\s*:|(?i)^\{\s*"[^"]*\.(jpe?g|png|bmp)"\s*:`)
	cocoFormat       = marked("coco", "",
		`^\[?\s*\{[^{}]*(?:`+ownFrame+`[^{}]*`+ownJoints+`|`+ownJoints+`[^{}]*`+ownFrame+`)`)
	ownFormat        = marked("skelwatch", "detections", `"(skelwatch|detections)"\s*:`)
	openPoseFormat   = marked("openpose", "people", `"(people|bodies)"\s*:`)
	kineticsFormat   = marked("kinetics", "skeleton", `"frame_index"\s*:[^{}]*"skeleton"\s*:|"skeleton"\s*:\s*\[\s*\{`)
	deepStreamFormat = marked("deepstream", "objects", `"(batches|pose25d)"\s*:`)
	mmPoseFormat     = marked("mmpose", "instances",
		`"(meta_info|instance_info|instances|keypoint_scores)"\s*:|^\[(?s:.*)"keypoints"\s*:\s*\[\s*\[`)
	ultralyticsJSONFormat = marked("ultralytics-json", "detections", `"keypoints"\s*:\s*\{`)
	openPifPafFormat      = marked("openpifpaf", "predictions",
		`"predictions"\s*:|"keypoints"\s*:\s*\[[^\[\]]*\]\s*,\s*"bbox"`)
	ultralyticsFormat = &format{name: "ultralytics"}
	csvFormat         = &format{name: "csv"}
	paperFormat       = &format{name: "paper", byTrack: true}
	numpyFormat       = &format{name: "numpy"}

	formats = []*format{
		listFormat, trackedPersonFormat, annotationFormat, alphaPoseFormat, cocoFormat, ownFormat, openPoseFormat,
		kineticsFormat, deepStreamFormat, mmPoseFormat, ultralyticsJSONFormat, openPifPafFormat,
		ultralyticsFormat, csvFormat, paperFormat, numpyFormat,
	}
)

func formatByName(name string) *format {
	for _, f := range formats {
		if strings.EqualFold(f.name, name) {
			return f
		}
	}
	return nil
}

func formatNames() string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

// A format must show within the first maxHead bytes of a file. Most do within minHead.
const (
	minHead = 8 << 10
	maxHead = 256 << 10
)

// kind is what the start of a file tells.
type kind struct {
	*format
	// oneFrame is set when each frame has a file of its own. With mayBeOneFrame, that is so in a numbered series.
	oneFrame, mayBeOneFrame bool
	// lines is set when each line is a whole JSON value.
	lines bool
	// wrapped is set when the frames are within one object: in MMPose's instance_info, or under AlphaPose's image names.
	wrapped bool
	// timed is set when the frames have times.
	timed  bool
	header Header
	// table is set for a CSV file.
	table *tableShape
}

var (
	errUnknownFormat = errors.New("not a pose file of a known format")
	errEmpty         = errors.New("holds no poses")

	frameMember   = regexp.MustCompile(`"(frame|frame_id|frame_num|frame_index|meta_info|instance_info)"\s*:`)
	numberedImage = regexp.MustCompile(`"image_id"\s*:\s*\d`)
	severalValues = regexp.MustCompile(`^\[\s*\[|[\]}]\s*[\[{]`)
	wrapMember    = regexp.MustCompile(`"(meta_info|instance_info)"\s*:`)

	pickleExtensions = []string{".pkl", ".pickle"}
)

// recognise tells a file's kind from its start.
func recognise(file *File, options *Options) (k kind, err error) {
	err = file.withText(func(start *bufio.Reader) error {
		k, err = peekAtKind(start, file, options)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		return nil
	})
	return k, err
}

// peekAtKind looks at more and more of a file until it is recognised. It waits for no more of a pipe than it needs.
func peekAtKind(start *bufio.Reader, file *File, options *Options) (kind, error) {
	want := minHead
	if file.pipe != nil {
		want = 1
	}
	for {
		head, err := start.Peek(want)
		last, whole := err != nil, errors.Is(err, io.EOF)
		if last && !whole && !errors.Is(err, bufio.ErrBufferFull) {
			return kind{}, err
		}
		want *= 4
		if file.pipe != nil {
			head, _ = start.Peek(start.Buffered())
			want = len(head) + 1
			if !last && bytes.IndexByte(head, '\n') < 0 {
				continue
			}
		}
		switch {
		case isPickle(head) || slices.Contains(pickleExtensions, strings.ToLower(path.Ext(file.Path))):
			return kind{}, errPickle
		case bytes.HasPrefix(head, []byte("\x89HDF")):
			return kind{}, errors.New("it is an HDF5 file: have DeepLabCut or SLEAP export it as CSV")
		case bytes.HasPrefix(head, []byte("\x1f\x8b")):
			return kind{}, errors.New("it is compressed with gzip: unpack it first")
		case bytes.HasPrefix(head, []byte(numpy.Magic)) || isArrayName(file.Path) && len(head) > 0:
			return arrayKind(file, head, options)
		}
		if k, err := textKind(head, whole, file.Path, options); err == nil || last {
			return k, err
		}
	}
}

// textKind recognises head, which is a whole text file or its start.
func textKind(head []byte, whole bool, name string, options *Options) (kind, error) {
	forced := formatByName(options.Format)
	text := bytes.TrimSpace(head)
	switch {
	case len(bytes.Trim(text, "[]{}, \t\r\n")) == 0 && len(text) < minHead:
		return kind{}, errEmpty
	case forced == csvFormat, forced == nil && text[0] != '[' && text[0] != '{':
		return tableKind(head, whole, name, options.layout(), forced != nil)
	case text[0] != '[' && text[0] != '{':
		return kind{format: forced, oneFrame: forced == ultralyticsFormat}, nil
	case forced != nil:
		return jsonKind(forced, head, whole)
	}
	for _, f := range formats {
		if f.mark == nil || !f.mark.Match(text) {
			continue
		}
		if f == alphaPoseFormat && numberedImage.Match(text) && !bytes.Contains(text, []byte(`"idx"`)) {
			f = cocoFormat
		}
		return jsonKind(f, head, whole)
	}
	return kind{}, fmt.Errorf("%w: its JSON has none of the members by which one is recognised, and --format names one",
		errUnknownFormat)
}

// jsonKind tells how a JSON file of a known format is laid out.
func jsonKind(f *format, head []byte, whole bool) (kind, error) {
	k := kind{format: f}
	text := bytes.TrimSpace(head)
	switch f {
	case listFormat:
		return listKind(text, whole), nil
	case annotationFormat:
		k.header.Resolution = annotatedResolution(text)
		return k, nil
	case kineticsFormat:
		return k, nil
	}
	first, _, ended := bytes.Cut(bytes.TrimLeftFunc(head, unicode.IsSpace), []byte("\n"))
	first = bytes.TrimSpace(first)
	closed := strings.IndexByte("]}", first[len(first)-1]) >= 0 &&
		bytes.Count(first, []byte("[")) == bytes.Count(first, []byte("]"))
	k.lines = ended && closed && f.people != "" && f != mmPoseFormat
	k.oneFrame = f.people != "" && f != ownFormat && !frameMember.Match(text) && !severalValues.Match(text)
	byImageName := f == alphaPoseFormat && text[0] == '{' && !bytes.Contains(text, []byte(`"image_id"`))
	k.wrapped = byImageName || wrapMember.Match(text)
	k.timed = bytes.Contains(text, []byte(`"time"`)) || bytes.Contains(text, []byte(`"timestamp"`))
	if f != ownFormat {
		return k, nil
	}
	err := k.header.parse(first)
	return k, err
}

// parseFile hands the content of the current file to the reader.
func (r *reader) parseFile() error {
	if r.video.kind.format == numpyFormat {
		return r.parseArray()
	}
	return r.file.withText(func(text *bufio.Reader) error {
		switch r.video.kind.format {
		case paperFormat:
			return r.parsePaper(text)
		case csvFormat:
			return r.parseCSV(text)
		case ultralyticsFormat:
			return r.parseUltralytics(text)
		default:
			return r.parseJSON(text)
		}
	})
}
