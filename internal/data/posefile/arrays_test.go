package posefile_test

import (
	"os"
	"testing"

	"github.com/skelwatch/skelwatch/pose"
)

func npz(t *testing.T, arrays files) files {
	t.Helper()
	content, err := os.ReadFile(arrays.zip(t))
	must(t, err)
	return files{"clip.npz": string(content)}
}

func fromZero(frames []pose.Frame) []pose.Frame {
	for i := range frames {
		frames[i].Number = int64(i)
	}
	return frames
}

func TestArraysAndListsOfEveryShape(t *testing.T) {
	frames := fromZero(walk(12))
	shape := [4]int{12, 2, pose.Joints, 3}
	values := padded(frames, "xyc")
	inOrder := func(parts string, axes [4]int) string {
		values, shape := permuted(padded(frames, parts), [4]int{12, 2, pose.Joints, len(parts)}, axes)
		if len(parts) == 1 {
			shape = shape[:3]
		}
		return npyFile(1, "<f4", false, shape, values)
	}
	reversed, _ := permuted(values, shape, [4]int{3, 2, 1, 0})
	var lists []any
	lines := ""
	for _, frame := range frames {
		lists = append(lists, nested(frame))
		lines += jsonLine(nested(frame))
	}
	for name, f := range map[string]files{
		"version 1":             {"a.npy": npyFile(1, "<f4", false, shape[:], values)},
		"version 2, big-endian": {"a.npy": npyFile(2, ">f8", false, shape[:], values)},
		"version 3, Fortran":    {"a.npy": npyFile(3, "<f4", true, shape[:], reversed)},
		"flat skeletons":        {"a.npy": npyFile(1, "<f4", false, []int{12, 2, 51}, values)},
		"fractions":             {"a.npy": inOrder("XY", [4]int{0, 1, 2, 3})},
		"people first":          {"a.npy": inOrder("xyc", [4]int{1, 0, 2, 3})},
		"ST-GCN":                {"a.npy": inOrder("XYc", [4]int{3, 0, 2, 1})},
		"PYSKL": npz(t, files{
			"keypoint.npy": inOrder("xy", [4]int{1, 0, 2, 3}), "keypoint_score.npy": inOrder("c", [4]int{1, 0, 2, 3}),
		}),
		"any name": npz(t, files{
			"mine.npy": inOrder("xyc", [4]int{0, 1, 2, 3}), "notes.npy": npyFile(1, "|O", false, []int{1}, nil),
		}),
		"nested lists":   {"a.json": toJSON(lists)},
		"a list a frame": {"a.jsonl": lines},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, f.path(t), sized, frames, false, "")
			expect(t, f.zip(t), sized, frames, false, "")
		})
	}
}

func TestAnArrayOfDetectionsWithFramesAndIDs(t *testing.T) {
	frames := walk(12)
	var joints, numbers, tracks []float64
	for i, frame := range frames {
		for _, d := range frame.Detections {
			numbers = append(numbers, float64(frame.Number))
			tracks = append(tracks, float64(d.Track))
		}
		joints = append(joints, padded(frames[i:i+1], "xyc")[:len(frame.Detections)*pose.Joints*3]...)
	}
	f := npz(t, files{
		"keypoints.npy": npyFile(1, "<f4", false, []int{22, pose.Joints, 3}, joints),
		"frames.npy":    npyFile(1, "<f4", false, []int{22}, numbers),
		"track_ids.npy": npyFile(1, "<f4", false, []int{22}, tracks),
	})
	expect(t, f.path(t), sized, frames, true, "")
}
