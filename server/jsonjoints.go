package server

import (
	"bytes"
	"strconv"

	"github.com/valyala/fastjson"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// unmarshalJoints is a shortcut for batch requests, which are nearly all joints, and whose numbers protojson reads
// slowly ("ScoreClip as JSON over HTTP" in make bench). It reads the lists of joints itself, and leaves the rest to
// unmarshal. It reports false for anything unusual, and the whole request must then go to unmarshal.
func unmarshalJoints(data []byte, message proto.Message, unmarshal func([]byte, proto.Message) error) bool {
	rest, lists, ok := extractJoints(data)
	if !ok || len(lists) == 0 || unmarshal(rest, message) != nil {
		return false
	}
	fields := jointFields(message)
	if len(fields) != len(lists) {
		return false
	}
	for i, field := range fields {
		*field = lists[i]
	}
	return true
}

// jointFields lists a request's joints in order. If it has both frames and trajectories, their order is not known.
func jointFields(message proto.Message) (fields []*[]float32) {
	var frames []*pb.Frame
	if request, ok := message.(interface{ GetFrames() []*pb.Frame }); ok {
		frames = request.GetFrames()
	}
	for _, frame := range frames {
		for _, detection := range frame.Detections {
			fields = append(fields, &detection.Joints)
		}
	}
	if request, ok := message.(interface{ GetTrajectories() []*pb.Trajectory }); ok {
		for _, trajectory := range request.GetTrajectories() {
			if len(frames) > 0 {
				return nil
			}
			fields = append(fields, &trajectory.Joints)
		}
	}
	return fields
}

// extractJoints returns the text with each list of joints emptied, and those lists.
// The key cannot be mistaken for part of a string, within which its second quote would be escaped.
func extractJoints(data []byte) (rest []byte, lists [][]float32, ok bool) {
	for {
		before, after, found := bytes.Cut(data, []byte(`"joints"`))
		rest = append(rest, before...)
		if !found {
			return rest, lists, true
		}
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(after, " \t\r\n"), []byte(":"))
		end := bytes.IndexByte(value, ']') + 1
		numbers, ok := parseNumbers(value[:end])
		if !isKey || !ok {
			return nil, nil, false
		}
		lists = append(lists, numbers)
		rest = append(rest, `"joints":[]`...)
		data = value[end:]
	}
}

// parseNumbers reads a JSON array of one or more plain numbers.
func parseNumbers(array []byte) (numbers []float32, ok bool) {
	if fastjson.ValidateBytes(array) != nil {
		return nil, false
	}
	array = bytes.TrimSpace(array)
	numbers = make([]float32, 0, bytes.Count(array, []byte(","))+1)
	for text := range bytes.SplitSeq(array[1:len(array)-1], []byte(",")) {
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 32)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, float32(number))
	}
	return numbers, true
}
