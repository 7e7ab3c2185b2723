package store

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// NewID returns an id for an event or a recorded video that starts at a time on the server's clock.
// Ids sort by that time, to the millisecond.
func NewID(start time.Time) string {
	return fmt.Sprintf("%s%012x", idPrefix(start), rand.Uint64()>>16)
}

const idPrefixLength = 12

func idPrefix(t time.Time) string { return fmt.Sprintf("%012x", min(max(t.UnixMilli(), 0), 1<<48-1)) }

// idTime is the time that NewID was given.
func idTime(id string) time.Time {
	milliseconds, _ := strconv.ParseInt(id[:min(len(id), idPrefixLength)], 16, 64)
	return time.UnixMilli(milliseconds)
}

// IsID reports whether text has the form of an id.
var IsID = regexp.MustCompile(`^[0-9a-f]{24}$`).MatchString

// eventKey names an event in the tables of events, clips and marks, or a video among the recordings.
type eventKey struct {
	// camera is the token of the camera's id.
	camera string
	id     string
}

func parseEventKey(key string) eventKey {
	camera, id, _ := strings.Cut(key, ".")
	return eventKey{camera, id}
}

func (k eventKey) String() string { return k.camera + "." + k.id }
