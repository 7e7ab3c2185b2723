package links

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const (
	maxTemplateBytes = 2000
	// maxSkew is how far a camera's clock may be from the server's before footage is looked up by the server's.
	maxSkew = 10 * time.Minute
)

var (
	placeholderPattern = regexp.MustCompile(`\{[^{}]*\}`)
	// timePattern matches a moment, an optional offset in seconds and an optional format: {start-5:ms}.
	timePattern = regexp.MustCompile(`^\{(start|peak|end)([+-]\d{1,5})?(?::(ms|iso))?\}$`)
)

// CheckFootage says what is wrong with a camera's footage template. The empty one is valid.
func CheckFootage(template string) error {
	if template == "" {
		return nil
	}
	if len(template) > maxTemplateBytes {
		return fmt.Errorf("the template is longer than %d bytes", maxTemplateBytes)
	}
	expanded, err := expandFootage(template, &pb.Event{})
	switch {
	case err != nil:
		return err
	case strings.ContainsAny(expanded, "{}"):
		return errors.New("a brace belongs to no placeholder: write them as {start}, with single braces")
	case strings.ContainsAny(expanded, " <>\""):
		return errors.New(`a space, <, > or " must be percent-encoded`)
	case !isWebURL(template):
		return errors.New("want an http or https URL, with placeholders only after its host")
	}
	return nil
}

// expandFootage fills in a template's placeholders, each percent-encoded.
func expandFootage(template string, event *pb.Event) (string, error) {
	var unknown error
	expanded := placeholderPattern.ReplaceAllStringFunc(template, func(placeholder string) string {
		if placeholder == "{camera}" {
			return Escape(event.GetCamera())
		}
		parts := timePattern.FindStringSubmatch(placeholder)
		if parts == nil {
			const known = "{camera}, or a time such as {start}, {peak}, {end+10}, {start-5:ms} or {start:iso}"
			unknown = fmt.Errorf("%.40q is not a placeholder: want %s", placeholder, known)
			return ""
		}
		// No offset parses as 0.
		offset, _ := strconv.Atoi(parts[2])
		at := footageTime(event, parts[1]).Add(time.Duration(offset) * time.Second)
		return Escape(formatTime(at, parts[3]))
	})
	if unknown != nil {
		return "", unknown
	}
	return expanded, nil
}

// footageTime is the capture time of an event's start, peak or end, moved to the server's clock if it is far off.
func footageTime(event *pb.Event, moment string) time.Time {
	start := event.GetStartTime().AsTime()
	at := start
	switch moment {
	case "peak":
		at = event.GetPeakTime().AsTime()
	case "end":
		at = event.GetEndTime().AsTime()
	}
	if arrival := event.GetServerStartTime(); arrival != nil && arrival.AsTime().Sub(start).Abs() > maxSkew {
		return arrival.AsTime().Add(at.Sub(start))
	}
	return at
}

func formatTime(at time.Time, format string) string {
	switch format {
	case "ms":
		return strconv.FormatInt(at.UnixMilli(), 10)
	case "iso":
		return at.UTC().Format(time.RFC3339)
	}
	return strconv.FormatInt(at.Unix(), 10)
}
