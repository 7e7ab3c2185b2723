package posefile

import (
	"cmp"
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
	// timeUnit is the seconds that 1 stands for in the time column, or 0 if its name does not say.
	timeUnit float64
	// barePTS says that there is a column named pts, which counts in a time base that only the video knows.
	barePTS bool
	// file names either each row's image or its video. take is a label that may tell one recording from the next.
	file, take int
	// A wide table has a row a person, with its points either by name or by number. points has all, left to right.
	named, numbered map[int]point
	points          []point
	// A long table has a row a joint: joint says which, and single where it is.
	joint  int
	single point
	// list has all of a person's joints in one cell, and listScores perhaps their confidences.
	list, listScores int
	depth            bool
	// fault is what is wrong with the header.
	fault error
}

var noColumns = columns{
	frame:      -1,
	time:       -1,
	track:      -1,
	source:     -1,
	file:       -1,
	take:       -1,
	joint:      -1,
	list:       -1,
	listScores: -1,
}

// The names of the columns that are no coordinates, best first, without case or punctuation.
var (
	frameNames = strings.Fields(`frame frameid framenumber framenum frameno framenr frameidx frameindex framecount
		frames imageid image imagename imagepath imgpath filename file`)
	trackNames  = strings.Fields("trackid track trackingid personid person objectid pid idx personidx personindex id")
	sourceNames = strings.Fields(`video videoid videoname videopath videofile videofilename videoidx videoindex vid
		camera cameraid cameraname cam camid clip clipid clipname clippath sequence sequenceid seqid recording`)
	fileNames  = strings.Fields("filename file filepath path source")
	takeNames  = strings.Fields("take trial session label class action activity subject")
	jointNames = strings.Fields(`joint jointname keypoint keypointname landmark landmarkname bodypart part name
		jointid keypointid landmarkid jointindex keypointindex landmarkindex landmarkidx id`)
	listNames = strings.Fields(`keypoints keypointsxy keypoint kpts kps kp joints landmarks poselandmarks posekeypoints
		posekeypoints2d skeleton pose points coordinates coords xy keypointsxyn`)
	listScoreNames = strings.Fields("keypointscores keypointscore keypointsconf keypointconf confidences scores")

	timeName = regexp.MustCompile(`^(?:(?:frame|video|capture|elapsed|unix|current|pts)?(?:timestamp|time)|` +
		`datetime|(?:time)?elapsed|pts|ts|t|)` +
		`(?:in)?(s|secs?|seconds|ms|msec|millis|milliseconds|us|microseconds|ns|nanoseconds|)$`)
	timeUnits = map[string]float64{
		"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
		"us": 1e-6, "microseconds": 1e-6, "ns": 1e-9, "nanoseconds": 1e-9,
	}

	headerWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	axisWords  = map[string]string{
		"x": "x", "y": "y", "z": "z", "c": "c", "v": "c", "s": "c", "p": "c", "conf": "c", "confidence": "c",
		"score": "c", "vis": "c", "visible": "c", "visibility": "c", "prob": "c", "probability": "c", "likelihood": "c",
	}
	// unitRanks says which of a coordinate's columns is read: the highest. One without a unit has 0.
	unitRanks = map[string]int{
		"px": 1, "pix": 1, "pixel": 1, "pixels": 1, "raw": 1, "abs": 1,
		"norm": -1, "normalized": -1, "normalised": -1, "rel": -1, "relative": -1, "world": -2,
	}
)

// findColumns reads a row as a header, and reports whether it is one.
func findColumns(header []string) (columns, bool) {
	c := noColumns
	names := make([]string, len(header))
	points := pointColumns{byName: map[string]*point{}, ranks: map[*int]int{}}
	for i, cell := range header {
		words := headerWord.FindAllString(cell, 8)
		for k := range words {
			words[k] = strings.ToLower(words[k])
		}
		names[i] = strings.Join(words, "")
		if !points.add(i, words) {
			c.fault = fmt.Errorf("the header has the column %.40q twice", cell)
		}
	}
	find := func(wanted []string) int {
		for _, name := range wanted {
			if i := slices.Index(names, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	c.frame = find(frameNames)
	c.track = find(trackNames)
	c.source = find(sourceNames)
	c.file = find(fileNames)
	c.take = find(takeNames)
	c.findTime(names)
	c.depth = points.depth
	c.sortPoints(points.byName)
	if c.named != nil || c.numbered != nil {
		return c, true
	}
	if single := points.byName[""]; single != nil && single.x >= 0 && single.y >= 0 && find(jointNames) >= 0 {
		c.joint, c.single = find(jointNames), *single
		if c.track == c.joint {
			c.track = -1
		}
		return c, true
	}
	c.list, c.listScores = find(listNames), find(listScoreNames)
	return c, c.list >= 0 || len(c.points) >= pose.MinNamedJoints
}

// findTime takes the first column of times, or the first whose name gives their unit.
func (c *columns) findTime(names []string) {
	for i, name := range names {
		if name == "pts" {
			c.barePTS = true
			continue
		}
		match := timeName.FindStringSubmatch(name)
		if match == nil || len(name) < 2 && name != "t" {
			continue
		}
		unit := timeUnits[match[1]]
		if name == "timestamps" || name == "ts" { // Their s is no unit.
			unit = 0
		}
		if c.time < 0 || c.timeUnit == 0 && unit > 0 {
			c.time, c.timeUnit = i, unit
		}
	}
}

// pointColumns gathers the coordinates' columns by the name of their point.
type pointColumns struct {
	byName map[string]*point
	// ranks has the rank of the unit of each column that was taken.
	ranks map[*int]int
	depth bool
}

// add takes a column with these words in its name. It returns false if the header has had the same one.
func (p *pointColumns) add(index int, words []string) bool {
	rank := 0
	words = slices.DeleteFunc(words, func(word string) bool {
		rank += unitRanks[word]
		return unitRanks[word] != 0
	})
	axis, name := splitAxis(words)
	if p.byName[name] == nil {
		p.byName[name] = new(noPoint)
	}
	found := p.byName[name]
	column := map[string]*int{"x": &found.x, "y": &found.y, "c": &found.confidence}[axis]
	switch {
	case column == nil:
		p.depth = p.depth || axis == "z"
	case *column < 0 || rank > p.ranks[column]:
		*column = index
		p.ranks[column] = rank
	case rank == p.ranks[column]:
		return axis == "c" || name == ""
	}
	return true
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

// sortPoints keeps the points with joints' names or else the best numbered series, which leaves out boxes and hands.
func (c *columns) sortPoints(points map[string]*point) {
	named, series := map[int]point{}, map[string]map[int]point{}
	for _, name := range slices.Sorted(maps.Keys(points)) {
		p, words := *points[name], strings.Fields(name)
		if _, isJoint := pose.JointByName(name); isJoint && (p.x < 0) != (p.y < 0) {
			c.fault = fmt.Errorf("the header has only one of x and y for %s", name)
		}
		if p.x < 0 || p.y < 0 || len(words) == 0 {
			continue
		}
		c.points = append(c.points, p)
		addNamed(named, words, p)
		if number, err := strconv.Atoi(words[len(words)-1]); err == nil {
			prefix := strings.Join(words[:len(words)-1], " ")
			if series[prefix] == nil {
				series[prefix] = map[int]point{}
			}
			series[prefix][number] = p
		}
	}
	slices.SortFunc(c.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	if len(named) < pose.MinNamedJoints {
		c.numbered = bestSeries(series)
	}
	if c.numbered == nil && len(named) > 0 {
		c.named = named
	}
}

// addNamed adds a point if its words name a joint. A word or two may come first, as in pose_landmark_nose.
func addNamed(named map[int]point, words []string, p point) {
	for skip := range min(len(words), 3) {
		if joint, ok := pose.JointByName(strings.Join(words[skip:], "")); ok {
			if _, taken := named[joint]; !taken || skip == 0 {
				named[joint] = p
			}
			return
		}
	}
}

// bestSeries is the first that has the size of a known layout, or else the longest.
func bestSeries(series map[string]map[int]point) (best map[int]point) {
	for _, prefix := range slices.Sorted(maps.Keys(series)) {
		points := series[prefix]
		if _, err := pose.LayoutBySize(len(points)); err == nil {
			return points
		}
		if len(points) >= pose.MinNamedJoints && len(points) > len(best) {
			best = points
		}
	}
	return best
}

// wide returns the layout of a wide table, and the columns of each of its points.
func (c *columns) wide(given *pose.Layout) (*pose.Layout, []point, error) {
	switch {
	case len(c.named) >= pose.MinNamedJoints:
		return &pose.Layouts[0], inOrder(c.named, 0, pose.Joints), nil
	case c.numbered != nil:
		return c.byNumber(given)
	case given != nil && given.Size == len(c.points):
		return given, c.points, nil
	case len(c.points) == len(c.named):
		return nil, nil, fmt.Errorf("the header names %d joints, and %d are needed", len(c.named), pose.MinNamedJoints)
	}
	return nil, nil, fmt.Errorf("%d of the header's %d points have the name of a known joint, and %d are needed: "+
		"say which joints they are, from left to right, with --layout", len(c.named), len(c.points), pose.MinNamedJoints)
}

func (c *columns) byNumber(given *pose.Layout) (*pose.Layout, []point, error) {
	numbers := slices.Sorted(maps.Keys(c.numbered))
	first := 0
	if numbers[0] == 1 && (given == nil || len(numbers) >= given.Size) {
		first = 1
	}
	found, err := pose.LayoutBySize(len(numbers))
	switch {
	case given != nil && err == nil && found.Size > given.Size:
		return nil, nil, fmt.Errorf("the header has %d joints, but --layout has %d", found.Size, given.Size)
	case given != nil:
		return given, inOrder(c.numbered, first, given.Size), nil
	case numbers[len(numbers)-1]-first != len(numbers)-1:
		err = errors.New("the joints' numbers have gaps")
	case c.depth && found.Size != 33 && found.Size != 34:
		err = fmt.Errorf("%d joints with a z are a 3-D skeleton or part of MediaPipe's", len(numbers))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: if x and y are image coordinates, say which joints they are with --layout", err)
	}
	return &found, inOrder(c.numbered, first, found.Size), nil
}

// inOrder lists so many points by their places, which count from first.
func inOrder(byPlace map[int]point, first, size int) []point {
	points := slices.Repeat([]point{noPoint}, size)
	for place, p := range byPlace {
		if place-first < size { // MediaPipe Holistic goes on with the face and hands.
			points[place-first] = p
		}
	}
	return points
}

// inPaperOrder reports whether the header only labels the columns of the paper's trajectories.
func (c *columns) inPaperOrder() bool {
	if c.joint >= 0 || c.list >= 0 || c.frame < 0 || c.track >= 0 || c.time >= 0 {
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
