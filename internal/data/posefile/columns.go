package posefile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// point holds the columns of one joint, -1 for those that the table lacks.
type point struct{ x, y, confidence int }

var noPoint = point{-1, -1, -1}

// columns is what a CSV header says. An absent column is -1.
type columns struct {
	frame, time, track, source int
	// file names either each row's image or its video.
	file int
	// A wide table has a row a person, with its points either by name or by number.
	named    map[int]point
	numbered map[int]point
	// A long table has a row a joint: joint says which, and single where it is.
	joint  int
	single point
	depth  bool
	// fault is what is wrong with the header.
	fault error
}

// The names of the columns that are no coordinates, best first, without case or punctuation.
var (
	frameNames  = strings.Fields("frame frameid framenumber framenum frameno framenr frameidx frameindex framecount frames imageid image imagename filename file")
	timeNames   = strings.Fields("timestamp time timestampms timems times timesec seconds t")
	trackNames  = strings.Fields("trackid track trackingid personid person objectid pid idx personidx personindex id")
	sourceNames = strings.Fields("video videoid videoname camera cameraid clip")
	jointNames  = strings.Fields("joint jointname keypoint keypointname landmark landmarkname bodypart part name jointid keypointid landmarkid jointindex keypointindex landmarkindex landmarkidx id")

	headerWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	headerUnit = regexp.MustCompile(`(?i)[\s_(\[]+(px|pixels?|norm|normali[sz]ed)[)\]]?\s*$`)
	axisWords  = map[string]string{
		"x": "x", "y": "y", "z": "z", "c": "c", "v": "c", "s": "c", "p": "c", "conf": "c", "confidence": "c", "score": "c",
		"vis": "c", "visible": "c", "visibility": "c", "prob": "c", "probability": "c", "likelihood": "c",
	}
)

// findColumns reads a row as a header, and reports whether it is one.
func findColumns(header []string) (c columns, ok bool) {
	plain := make([]string, len(header))
	points := map[string]*point{}
	for i, cell := range header {
		words := headerWord.FindAllString(headerUnit.ReplaceAllString(cell, ""), 8)
		for k := range words {
			words[k] = strings.ToLower(words[k])
		}
		plain[i] = strings.Join(words, "")
		axis, name := splitAxis(words)
		if points[name] == nil {
			points[name] = new(noPoint)
		}
		column := map[string]*int{"x": &points[name].x, "y": &points[name].y, "c": &points[name].confidence}[axis]
		c.depth = c.depth || axis == "z"
		if column != nil && *column < 0 {
			*column = i
		} else if column != nil && axis != "c" && name != "" {
			c.fault = fmt.Errorf("the header has the column %.40q twice", cell)
		}
	}
	find := func(names []string) int {
		for _, name := range names {
			if i := slices.Index(plain, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	c.frame, c.time, c.track, c.source, c.joint = find(frameNames), find(timeNames), find(trackNames), find(sourceNames), -1
	c.file = find([]string{"filename", "file"})
	c.sortPoints(points)
	if len(c.named) == 0 && len(c.numbered) == 0 && points[""] != nil && points[""].x >= 0 && points[""].y >= 0 {
		c.joint, c.single = find(jointNames), *points[""]
		if c.track == c.joint {
			c.track = -1
		}
	}
	return c, len(c.named) > 0 || len(c.numbered) > 0 || c.joint >= 0
}

// splitAxis parts the words of nose_x, x_nose, x12 or kp_x_12 into the axis and the joint.
func splitAxis(words []string) (axis, name string) {
	for i := len(words) - 1; i >= 0; i-- {
		if axis = axisWords[words[i]]; axis != "" {
			return axis, strings.Join(slices.Delete(words, i, i+1), " ")
		}
	}
	return "", ""
}

// sortPoints keeps the points with joints' names or else the longest numbered series, which leaves out boxes and hands.
func (c *columns) sortPoints(points map[string]*point) {
	const fewest = 6
	named, series := map[int]point{}, map[string]map[int]point{}
	for _, name := range slices.Sorted(maps.Keys(points)) {
		p, words := *points[name], strings.Fields(name)
		if _, joint := pose.JointByName(name); joint && (p.x < 0) != (p.y < 0) {
			c.fault = fmt.Errorf("the header has only one of x and y for %s", name)
		}
		if p.x < 0 || p.y < 0 || len(words) == 0 {
			continue
		}
		// A word or two may come first, as in pose_landmark_nose.
		for skip := range min(len(words), 3) {
			if joint, ok := pose.JointByName(strings.Join(words[skip:], "")); ok {
				if _, taken := named[joint]; !taken || skip == 0 {
					named[joint] = p
				}
				break
			}
		}
		if number, err := strconv.Atoi(words[len(words)-1]); err == nil {
			prefix := strings.Join(words[:len(words)-1], " ")
			if series[prefix] == nil {
				series[prefix] = map[int]point{}
			}
			series[prefix][number] = p
		}
	}
	if len(named) >= fewest {
		c.named = named
		return
	}
	known := false
	for _, prefix := range slices.Sorted(maps.Keys(series)) {
		_, err := pose.LayoutBySize(len(series[prefix]))
		if n := len(series[prefix]); n >= fewest && !known && (err == nil || n > len(c.numbered)) {
			c.numbered, known = series[prefix], err == nil
		}
	}
}

// wide returns the layout of a wide table, and the columns of each of its points.
func (c *columns) wide(given *pose.Layout) (*pose.Layout, []point, error) {
	layout, byPlace, first := &pose.Layouts[0], c.named, 0
	if c.named == nil {
		numbers := slices.Sorted(maps.Keys(c.numbered))
		layout, byPlace = given, c.numbered
		if numbers[0] == 1 && (given == nil || len(numbers) >= given.Size) {
			first = 1
		}
		if given == nil {
			found, err := pose.LayoutBySize(len(numbers))
			if numbers[len(numbers)-1]-first != len(numbers)-1 {
				err = errors.New("the joints' numbers have gaps")
			} else if c.depth && found.Size != 33 && found.Size != 34 {
				err = fmt.Errorf("%d joints with a z are a 3-D skeleton or part of MediaPipe's", len(numbers))
			}
			if err != nil {
				return nil, nil, fmt.Errorf("%w: if x and y are image coordinates, say which joints they are with --layout", err)
			}
			layout = &found
		} else if found, err := pose.LayoutBySize(len(numbers)); err == nil && found.Size > given.Size {
			return nil, nil, fmt.Errorf("the header has %d joints, but --layout has %d", found.Size, given.Size)
		}
	}
	points := slices.Repeat([]point{noPoint}, layout.Size)
	for place, p := range byPlace {
		if place-first < layout.Size { // MediaPipe Holistic goes on with the face and hands.
			points[place-first] = p
		}
	}
	return layout, points, nil
}

// inPaperOrder reports whether the header only labels the columns of the paper's trajectories.
func (c *columns) inPaperOrder() bool {
	if c.joint >= 0 || c.frame < 0 || c.track >= 0 {
		return false
	}
	_, points, err := c.wide(nil)
	if err != nil || len(points) != pose.Joints {
		return false
	}
	for i, p := range points {
		if p != (point{c.frame + 1 + 2*i, c.frame + 2 + 2*i, -1}) {
			return false
		}
	}
	return true
}
