package posefile_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// entries has an object for each person, who names their frame. A frame with nobody has one without joints.
func entries(frames []pose.Frame, member string, joints func(pose.Detection) any) (list []object) {
	for _, frame := range frames {
		if len(frame.Detections) == 0 {
			list = append(list, object{member: frame.Number, "keypoints": []any{}})
		}
		for _, d := range frame.Detections {
			list = append(list, object{member: frame.Number, "keypoints": joints(d), "track_id": d.Track})
		}
	}
	return list
}

func flatJoints(d pose.Detection) any { return flat(d, coco, "xyc") }

func nestedJoints(d pose.Detection) any { return slices.Collect(slices.Chunk(flat(d, coco, "xyc"), 3)) }

// ownLines writes the frames as our JSON lines, with the members that more gives for each.
func ownLines(frames []pose.Frame, more func(index int) object) (text string) {
	for i, frame := range frames {
		line := more(i)
		line["frame"] = frame.Number
		line["detections"] = people(frame, func(d pose.Detection) object { return object{"joints": flatJoints(d)} })
		text += jsonLine(line)
	}
	return text
}

func TestPeopleWhoNameTheirFrameAreNotOneCrowd(t *testing.T) {
	frames := walk(12)
	var lines strings.Builder
	for _, entry := range entries(frames, "frame", flatJoints) {
		lines.WriteString(jsonLine(entry))
	}
	for name, text := range map[string]string{
		"nested": toJSON(entries(frames, "frame", nestedJoints)),
		"flat":   toJSON(entries(frames, "frame_idx", flatJoints)),
		"lines":  lines.String(),
	} {
		t.Run(name, func(t *testing.T) { expect(t, files{"a.json": text}.path(t), sized, frames, true, "") })
	}
}

func TestTimesInJSONAndArraysGiveThePace(t *testing.T) {
	frames := fromZero(walk(12))
	list := entries(frames, "image_id", flatJoints)
	for _, entry := range list {
		entry["time"] = 200 * entry["image_id"].(int64)
	}
	seconds := make([]float64, len(frames))
	for i := range seconds {
		seconds[i] = float64(i) / 5
	}
	for name, f := range map[string]files{
		"people": {"a.json": toJSON(list)},
		"frames": {"a.jsonl": ownLines(frames, func(i int) object { return object{"timestamp": seconds[i]} })},
		"arrays": npz(t, files{
			"keypoints.npy":  npyFile(1, "<f4", false, []int{12, 2, pose.Joints, 3}, padded(frames, "xyc")),
			"timestamps.npy": npyFile(1, ">f8", false, []int{12}, seconds),
		}),
	} {
		path := f.path(t)
		got, warnings, err := read(path, sized)
		must(t, err)
		length, fps := got[11].Time.Sub(got[0].Time), only(t, path, sized).FPS
		if length != 2200*time.Millisecond || fps != 5 || warnings != "" {
			t.Errorf("%s: %v at %v a second, want 2.2s at 5; warnings %q", name, length, fps, warnings)
		}
	}
}

func TestOneStrayTimeIsNoPause(t *testing.T) {
	for _, stray := range []float64{0, 1.7e9 + 3600} {
		text := ownLines(walk(20), func(i int) object {
			if i == 10 {
				return object{"timestamp": stray}
			}
			return object{"timestamp": 1.7e9 + float64(i)/25}
		})
		frames, warnings, err := read(files{"a.jsonl": text}.path(t), sized)
		must(t, err)
		clock := pose.Clock{FPS: 25}
		var length time.Duration
		for i := range frames {
			length = clock.Advance(&frames[i])
		}
		if length != 760*time.Millisecond || !strings.Contains(warnings, "the time of frame 11") {
			t.Errorf("with a time of %v: the video lasts %v, want 760ms; warnings %q", stray, length, warnings)
		}
	}
}

func TestJSONWhoseFramesStartAgainIsWarnedOf(t *testing.T) {
	frames := slices.Delete(walk(12), 3, 4)
	twice := slices.Concat(frames, frames)
	byPerson := entries(frames, "image_id", flatJoints)
	slices.SortStableFunc(byPerson, func(a, b object) int { return int(a["track_id"].(int64) - b["track_id"].(int64)) })
	expect(t, files{"a.json": toJSON(byPerson)}.path(t), sized, walk(12), true, "")

	for want, f := range map[string]files{
		"line 12: the frame numbers start again":  {"a.jsonl": ownLines(twice, func(int) object { return object{} })},
		"entry 23: the frame numbers start again": alphaPose(twice, coco, jpg, nil),
	} {
		_, warnings, err := read(f.path(t), sized)
		must(t, err)
		if strings.Count(warnings, want) != 1 {
			t.Errorf("warnings %q, want %q once", warnings, want)
		}
	}
}
