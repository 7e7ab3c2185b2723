package posefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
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

var (
	trackedPersonFormat   = &format{name: "tracked-person", mark: regexp.MustCompile(`^\{\s*"[\d.]+"\s*:[\s\[]*\{\s*("\d[^"]*"\s*:|\})`), byTrack: true}
	alphaPoseFormat       = &format{name: "alphapose", mark: regexp.MustCompile(`"image_id"\s*:|(?i)^\{\s*"[^"]*\.(jpe?g|png|bmp)"\s*:`)}
	cocoFormat            = &format{name: "coco"}
	ownFormat             = &format{name: "skelwatch", mark: regexp.MustCompile(`"(skelwatch|detections)"\s*:`), people: "detections"}
	openPoseFormat        = &format{name: "openpose", mark: regexp.MustCompile(`"people"\s*:`), people: "people"}
	deepStreamFormat      = &format{name: "deepstream", mark: regexp.MustCompile(`"(batches|pose25d)"\s*:`), people: "objects"}
	mmPoseFormat          = &format{name: "mmpose", mark: regexp.MustCompile(`"(meta_info|instance_info|instances|keypoint_scores)"\s*:|"keypoints"\s*:\s*\[\s*\[`), people: "instances"}
	ultralyticsJSONFormat = &format{name: "ultralytics-json", mark: regexp.MustCompile(`"keypoints"\s*:\s*\{`), people: "detections"}
	openPifPafFormat      = &format{name: "openpifpaf", mark: regexp.MustCompile(`"predictions"\s*:|"keypoints"\s*:\s*\[[^\[\]]*\]\s*,\s*"bbox"`), people: "predictions"}
	ultralyticsFormat     = &format{name: "ultralytics"}
	csvFormat             = &format{name: "csv"}
	paperFormat           = &format{name: "paper", byTrack: true}

	formats = []*format{
		trackedPersonFormat, alphaPoseFormat, cocoFormat, ownFormat, openPoseFormat, deepStreamFormat,
		mmPoseFormat, ultralyticsJSONFormat, openPifPafFormat, ultralyticsFormat, csvFormat, paperFormat,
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
	// oneFrame is set when each frame has a file of its own.
	oneFrame bool
	// lines is set when each line is a whole JSON value.
	lines bool
	// wrapped is set when the frames are within one object: in MMPose's instance_info, or under AlphaPose's image names.
	wrapped bool
	header  Header
}

var (
	errUnknownFormat = errors.New("not a pose file of a known format")
	errEmpty         = errors.New("holds no poses")

	frameMember   = regexp.MustCompile(`"(frame|frame_id|frame_num|meta_info|instance_info)"\s*:`)
	numberedImage = regexp.MustCompile(`"image_id"\s*:\s*\d`)
	severalValues = regexp.MustCompile(`^\[\s*\[|[\]}]\s*[\[{]`)
	wrapMember    = regexp.MustCompile(`"(meta_info|instance_info)"\s*:`)
)

// recognise tells a file's kind from its start. It waits for no more of a pipe than it needs.
func recognise(file *File, forced *format) (k kind, err error) {
	err = file.withText(func(start *bufio.Reader) error {
		want := minHead
		if file.pipe != nil {
			want = 1
		}
		for {
			head, err := start.Peek(want)
			last := err != nil
			if last && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
			want *= 4
			if file.pipe != nil {
				head, _ = start.Peek(start.Buffered())
				if want = len(head) + 1; !last && bytes.IndexByte(head, '\n') < 0 {
					continue
				}
			}
			if k, err = kindOf(head, errors.Is(err, io.EOF), file.Path, forced); err == nil {
				return nil
			} else if last {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
		}
	})
	return k, err
}

// kindOf recognises head, which is the whole file or its start.
func kindOf(head []byte, whole bool, name string, forced *format) (kind, error) {
	text := bytes.TrimSpace(head)
	if len(bytes.Trim(text, "[]{}, \t\r\n")) == 0 && len(text) < minHead {
		return kind{}, errEmpty
	}
	k := kind{format: forced}
	if text[0] != '[' && text[0] != '{' {
		var err error
		if forced == nil {
			k.format, err = tableFormat(head, whole, name)
		}
		k.oneFrame = k.format == ultralyticsFormat
		return k, err
	}
	for i := 0; k.format == nil; i++ {
		if i == len(formats) {
			return k, fmt.Errorf("%w: its JSON has none of the members by which one is recognised, and --format names one", errUnknownFormat)
		}
		if formats[i].mark != nil && formats[i].mark.Match(text) {
			k.format = formats[i]
		}
	}
	if forced == nil && k.format == alphaPoseFormat && numberedImage.Match(text) && !bytes.Contains(text, []byte(`"idx"`)) {
		k.format = cocoFormat
	}
	first, _, ended := bytes.Cut(bytes.TrimLeftFunc(head, unicode.IsSpace), []byte("\n"))
	first = bytes.TrimSpace(first)
	k.lines = ended && k.people != "" && k.format != mmPoseFormat && strings.IndexByte("]}", first[len(first)-1]) >= 0 &&
		bytes.Count(first, []byte("[")) == bytes.Count(first, []byte("]"))
	k.oneFrame = k.people != "" && k.format != ownFormat && !frameMember.Match(text) && !severalValues.Match(text)
	k.wrapped = wrapMember.Match(text) || (k.format == alphaPoseFormat && text[0] == '{' && !bytes.Contains(text, []byte(`"image_id"`)))
	if k.format == ownFormat {
		return k, k.header.parse(first)
	}
	return k, nil
}

// parse hands the content of one file to the reader.
func (r *reader) parse(text *bufio.Reader) error {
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
}
