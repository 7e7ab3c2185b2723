package posefile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/fvbommel/sortorder"

	"github.com/skelwatch/skelwatch/pose"
)

// label is what a file calls a frame: a number, perhaps at the end of an image's name such as cam_0012.jpg.
type label struct {
	prefix string
	number int64
	// stamp is set for a name that tells the frame's order but not its number, such as a time.
	stamp bool
}

func (l label) compare(other label) int {
	if l.prefix == other.prefix {
		return cmp.Compare(l.number, other.number)
	}
	return compareNames(l.prefix, other.prefix)
}

func (l label) String() string {
	if l.stamp {
		return strconv.Quote(l.prefix)
	}
	return l.prefix + strconv.FormatInt(l.number, 10)
}

// compareNames orders names as people do: 9 before 10.
func compareNames(a, b string) int {
	switch {
	case a == b:
		return 0
	case sortorder.NaturalLess(a, b):
		return -1
	}
	return 1
}

var (
	// A number after an underscore is a frame of a video that is named by its time, and so is no fraction of a second.
	clockName = regexp.MustCompile(`((19|20)\d\d\D?(0[1-9]|1[0-2])\D?(0[1-9]|[1-3]\d)\D{0,4}[0-2]\d\D?[0-5]\d\D?[0-5]\d` +
		`|\d\d[-:.]\d\d[-:.]\d\d)(\.?\d{1,9})?$`)
	epochName = regexp.MustCompile(`(?:^|\D)1\d{9}(?:\d{3}|\d{6}|\d{9}|(\.\d{1,9}))?$`)
)

// nameLabel reads the name of an image, or of a file that holds one frame.
func nameLabel(name string) label {
	name = stem(strings.ReplaceAll(name, `\`, "/"))
	numbered := strings.TrimRightFunc(name, func(r rune) bool { return r < '0' || r > '9' })
	if numbered == "" {
		return label{prefix: name, stamp: true}
	}
	prefix := strings.TrimRight(numbered, "0123456789")
	digits := numbered[len(prefix):]
	number, _ := strconv.ParseInt(digits, 10, 64) // An overflow gives the largest number, which is refused later.
	// Few names need the patterns, which take as long as reading a small file.
	if number < 1e9 && (len(digits) < 6 || len(digits) > 9 || len(prefix) < len("yyyymmdd")) &&
		strings.TrimRight(prefix, "-:.") == prefix {
		return label{prefix: prefix, number: number}
	}
	if m := epochName.FindStringSubmatch(numbered); m != nil {
		if m[1] != "" { // Padded, or .5 would come before .25.
			numbered += strings.Repeat("0", 10-len(m[1]))
		}
		return label{prefix: numbered, stamp: true}
	}
	if clockName.MatchString(numbered) {
		return label{prefix: numbered, stamp: true}
	}
	return label{prefix: prefix, number: number}
}

// numberLabel reads a frame number, which some programs write as 12.0 or 1.2e+01.
func numberLabel(number float64) (label, error) {
	if number != math.Trunc(number) || number < 0 || number > pose.MaxFrameNumber {
		return label{}, fmt.Errorf("frame number %v is not a whole number from 0 to %d", number, int64(pose.MaxFrameNumber))
	}
	return label{number: int64(number)}, nil
}
