package posefile_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

var (
	body25B = slices.Concat(coco, strings.Fields("UpperNeck HeadTop LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"))
	trtPose = slices.Concat(coco, []string{"neck"})
)

func separateJSON(frames []pose.Frame) files {
	out := files{}
	for _, frame := range frames {
		bodies := people(frame, func(d pose.Detection) object { return object{"joints": flat(d, coco18, "xyg")} })
		name := fmt.Sprintf("run/sep-json/%d.json", frame.Number)
		out[name] = jsonLine(object{"version": "AlphaPose v0.3", "bodies": bodies})
	}
	return out
}

// annotations lists the annotations backwards, and the categories last.
func annotations(frames []pose.Frame, names []string, imagesFirst bool) files {
	var images, list []object
	for _, frame := range frames {
		id := 10_000_420_000 + 7*frame.Number
		images = append(images, object{"id": id, "file_name": fmt.Sprintf("images/a/%06d.jpg", frame.Number)})
		list = append(people(frame, func(d pose.Detection) object {
			return object{"image_id": id, "track_id": d.Track, "keypoints": flat(d, names, "xyc")}
		}), list...)
	}
	members := []string{`"annotations":` + jsonLine(list), `"images":` + jsonLine(images)}
	if imagesFirst {
		slices.Reverse(members)
	}
	categories := jsonLine([]object{{"name": "person", "keypoints": names}})
	text := `{"info":{"year":2018},` + strings.Join(members, ",") + `,"categories":` + categories + "}"
	return files{"val.json": strings.ReplaceAll(text, ",0.75", ",2")}
}

func kinetics(frames []pose.Frame) files {
	var data []object
	for _, frame := range frames {
		data = append(data, object{"frame_index": frame.Number, "skeleton": people(frame, func(d pose.Detection) object {
			return object{"pose": flat(d, coco18, "XY"), "score": flat(d, coco18, "c")}
		})})
	}
	return files{"clip.json": jsonLine(object{"data": data, "label": "walking", "label_index": 3})}
}

// deepLabCut has a column for each of the individuals 7 and 10.
func deepLabCut(frames []pose.Frame) files {
	header := [][]any{{"scorer"}, {"individuals"}, {"bodyparts"}, {"coords"}}
	for _, individual := range []string{"7", "10"} {
		for _, part := range coco {
			for _, axis := range []string{"x", "y", "likelihood"} {
				for level, cell := range []string{"DLC_resnet50", individual, part, axis} {
					header[level] = append(header[level], cell)
				}
			}
		}
	}
	text := ""
	for _, row := range header {
		text += join(",", row...)
	}
	for _, frame := range frames {
		row := []any{frame.Number}
		for _, d := range frame.Detections {
			row = append(row, flat(d, coco, "xyg")...)
		}
		text += join(",", append(row, slices.Repeat([]any{""}, len(header[0])-len(row))...)...)
	}
	return files{"videoDLC.csv": text}
}

// rowsOf writes a row for each person: the frame, the track, and then their cells.
func rowsOf(frames []pose.Frame, separator string, image func(int64) any, cells func(pose.Detection) []any) string {
	text := ""
	for _, frame := range frames {
		for _, d := range frame.Detections {
			text += join(separator, append([]any{image(frame.Number), d.Track}, cells(d)...)...)
		}
	}
	return text
}

func pixelsBesideFractions(frames []pose.Frame) files {
	header := "frame,track"
	for _, name := range coco {
		header += strings.ReplaceAll(",@_x_norm,@_y_norm,@_x_px,@_y_px", "@", name)
	}
	// The fractions are wrong, to show which are read.
	return files{"a.csv": header + "\n" + rowsOf(frames, ",", number, func(d pose.Detection) []any {
		return flat(d, coco, "YXxy")
	})}
}

func headerless(frames []pose.Frame, names []string, parts, separator string, image func(int64) any) files {
	return files{"a.csv": rowsOf(frames, separator, image, func(d pose.Detection) []any { return flat(d, names, parts) })}
}

func listInCell(frames []pose.Frame, first, next, end string) files {
	return files{"a.csv": "frame,person,keypoints\n" + rowsOf(frames, ",", number, func(d pose.Detection) []any {
		return []any{`"` + fmt.Sprintf(first+strings.Repeat(next, pose.Joints-1)+end, flat(d, coco, "xyc")...) + `"`}
	})}
}

func twoVideos(frames []pose.Frame, column string) files {
	return wideCSV(frames, coco, "xy", byName).edit(func(text string) string {
		header, rows, _ := strings.Cut(text, "\n")
		return header + "," + column + "\n" + strings.ReplaceAll(rows, "\n", ",a\n") + strings.ReplaceAll(rows, "\n", ",b\n")
	})
}

func nested(frame pose.Frame) [][][]any {
	list := [][][]any{}
	for _, d := range frame.Detections {
		list = append(list, slices.Collect(slices.Chunk(flat(d, coco, "xyc"), 3)))
	}
	return list
}

func listPerFrame(frames []pose.Frame) files {
	out := files{}
	for _, frame := range frames {
		out[fmt.Sprintf("clip/%d.json", frame.Number)] = toJSON(nested(frame))
	}
	return out
}

// padded lists frames x 2 people x 17 joints x parts, with zeros for those who are absent.
func padded(frames []pose.Frame, parts string) (values []float64) {
	for _, frame := range frames {
		for _, d := range frame.Detections {
			for _, value := range flat(d, coco, parts) {
				values = append(values, value.(float64))
			}
		}
		values = append(values, make([]float64, (2-len(frame.Detections))*pose.Joints*len(parts))...)
	}
	return values
}

func arrayPerFrame(frames []pose.Frame) files {
	out := files{}
	for i, frame := range frames {
		count := len(frame.Detections)
		values := padded(frames[i:i+1], "xyc")[:count*pose.Joints*3]
		out[fmt.Sprintf("clip/frame_%d.npy", frame.Number)] = npyFile(1, "<f4", false, []int{count, pose.Joints, 3}, values)
	}
	return out
}

// npyFile writes floats as numpy.lib.format describes.
func npyFile(version byte, kind string, fortran bool, shape []int, values []float64) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	lengths := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s,), }\n", kind, order, lengths)
	content := binary.LittleEndian.AppendUint32([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', version, 0}, uint32(len(header)))
	if version == 1 {
		content = content[:10]
	}
	content = append(content, header...)
	for _, value := range values {
		if kind == ">f8" {
			content = binary.BigEndian.AppendUint64(content, math.Float64bits(value))
		} else {
			content = binary.LittleEndian.AppendUint32(content, math.Float32bits(float32(value)))
		}
	}
	return string(content)
}

// permuted is numpy.transpose for four axes.
func permuted(values []float64, shape, axes [4]int) (out []float64, newShape []int) {
	strides := [4]int{shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1}
	for _, axis := range axes {
		newShape = append(newShape, shape[axis])
	}
	for i := range values {
		at := 0
		for k := 3; k >= 0; k-- {
			at += i % newShape[k] * strides[axes[k]]
			i /= newShape[k]
		}
		out = append(out, values[at])
	}
	return out, newShape
}
