package posefile_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// The estimators' joints in their own order and spelling, written out apart from pose.Layouts.
var (
	coco   = pose.JointNames[:]
	coco18 = strings.Fields(
		"Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar",
	)
	body25 = strings.Fields(
		`Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist MidHip RHip RKnee RAnkle LHip LKnee LAnkle
		REye LEye REar LEar LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel`,
	)
	mediaPipe = strings.Fields(
		`NOSE LEFT_EYE_INNER LEFT_EYE LEFT_EYE_OUTER RIGHT_EYE_INNER RIGHT_EYE RIGHT_EYE_OUTER LEFT_EAR RIGHT_EAR
		MOUTH_LEFT MOUTH_RIGHT LEFT_SHOULDER RIGHT_SHOULDER LEFT_ELBOW RIGHT_ELBOW LEFT_WRIST RIGHT_WRIST
		LEFT_PINKY RIGHT_PINKY
		LEFT_INDEX RIGHT_INDEX LEFT_THUMB RIGHT_THUMB LEFT_HIP RIGHT_HIP LEFT_KNEE RIGHT_KNEE LEFT_ANKLE RIGHT_ANKLE
		LEFT_HEEL RIGHT_HEEL LEFT_FOOT_INDEX RIGHT_FOOT_INDEX`,
	)
	deepStream = strings.Fields(
		`pelvis left_hip right_hip torso left_knee right_knee neck left_ankle right_ankle left_big_toe right_big_toe
		left_small_toe right_small_toe left_heel right_heel nose left_eye right_eye left_ear right_ear
		left_shoulder right_shoulder
		left_elbow right_elbow left_wrist right_wrist left_pinky_knuckle right_pinky_knuckle left_middle_tip right_middle_tip
		left_index_knuckle right_index_knuckle left_thumb_tip right_thumb_tip`,
	)
	wholeBody = slices.Concat(coco, make([]string, 116))
)

// flat lists a person's numbers. For each point, parts has x, y and c; X and Y for fractions; and z for a depth.
// With g for the confidence, a missing joint is a guess of low confidence instead of zeros.
func flat(d pose.Detection, names []string, parts string) (values []any) {
	for _, name := range names {
		j := pose.Joint{X: 5, Y: 6, Confidence: 0.9}
		if k, ok := pose.JointByName(name); ok {
			j = d.Skeleton[k]
		}
		if !j.Present() && strings.Contains(parts, "g") {
			j = pose.Joint{X: 900, Y: 30, Confidence: 0.02}
		}
		for _, part := range parts {
			values = append(values, map[rune]float64{
				'x': float64(j.X), 'y': float64(j.Y), 'c': float64(j.Confidence), 'g': float64(j.Confidence), 'z': -0.4,
				'X': float64(j.X) / 1280, 'Y': float64(j.Y) / 720, 'S': float64(j.X)/640 - 1, 'T': float64(j.Y)/360 - 1,
			}[part])
		}
	}
	return values
}

func people(frame pose.Frame, person func(pose.Detection) object) []object {
	list := []object{}
	for _, d := range frame.Detections {
		list = append(list, person(d))
	}
	return list
}

func alphaPose(frames []pose.Frame, names []string, image func(int64) any, idx func(int64) any) files {
	var list []object
	for _, frame := range frames {
		list = append(list, people(frame, func(d pose.Detection) object {
			person := object{"image_id": image(frame.Number), "category_id": 1, "keypoints": flat(d, names, "xyg"), "score": 2.9}
			if idx != nil {
				person["idx"] = idx(d.Track)
			}
			return person
		})...)
	}
	return files{"results.json": jsonLine(list)}
}

// byImage lists each frame's people under its image's name, as wrap has them.
func byImage(frames []pose.Frame, person func(pose.Detection) object, wrap func([]object) any) files {
	images := object{}
	for _, frame := range frames {
		images[fmt.Sprintf("%d.jpg", frame.Number)] = wrap(people(frame, person))
	}
	return files{"results.json": jsonLine(images)}
}

func jpg(n int64) any    { return fmt.Sprintf("%d.jpg", n) }
func number(n int64) any { return n }

func trackedPerson(frames []pose.Frame, parts string) files {
	tracks := map[string]object{"7": {}, "10": {}}
	for _, frame := range frames {
		for _, d := range frame.Detections {
			tracks[fmt.Sprint(d.Track)][fmt.Sprint(frame.Number)] = object{"keypoints": flat(d, coco, parts), "scores": nil}
		}
	}
	return files{
		"01_0002_alphapose_tracked_person.json": `{"7":` + jsonLine(tracks["7"]) + `,"10":` + jsonLine(tracks["10"]) + "}",
	}
}

func openPose(frames []pose.Frame, names []string, parts string) files {
	out := files{}
	for _, frame := range frames {
		out[fmt.Sprintf("clip_%012d_keypoints.json", frame.Number)] = jsonLine(
			object{"version": 1.3, "people": people(frame, func(d pose.Detection) object {
				return object{"person_id": []int{-1}, "pose_keypoints_2d": flat(d, names, parts), "pose_keypoints_3d": []int{}}
			})},
		)
	}
	return out
}

func ultralytics(frames []pose.Frame, parts string, confidence, ids bool) files {
	out := files{}
	for _, frame := range frames {
		for _, d := range frame.Detections {
			cells := append([]any{0, d.Skeleton[pose.LeftHip].X / 1280, 0.5, 0.05, 0.25}, flat(d, coco, parts)...)
			if confidence {
				cells = append(cells, 0.87)
			}
			if ids {
				cells = append(cells, d.Track)
			}
			out[fmt.Sprintf("labels/clip_%d.txt", frame.Number)] += join(" ", cells...)
		}
	}
	return out
}

func ultralyticsJSON(frame pose.Frame) []object {
	return people(frame, func(d pose.Detection) object {
		return object{"name": "person", "box": object{"x1": 1}, "track_id": d.Track, "keypoints": object{
			"x": flat(d, coco, "x"), "y": flat(d, coco, "y"), "visible": flat(d, coco, "c"),
		}}
	})
}

func mmPose(frames []pose.Frame, names []string, parts string) (list []object) {
	for _, frame := range frames {
		list = append(list, object{"frame_id": frame.Number, "instances": people(frame, func(d pose.Detection) object {
			points := slices.Collect(slices.Chunk(flat(d, names, parts), len(parts)))
			return object{"keypoints": points, "keypoint_scores": flat(d, names, "g"), "bbox": [][]int{{1, 2, 3, 4}}}
		})})
	}
	return list
}

func mmPoseWithNames(frames []pose.Frame, names []string) files {
	byID := object{}
	for i, name := range names {
		byID[fmt.Sprint(i)] = name
	}
	meta := jsonLine(object{"dataset_name": "own", "keypoint_id2name": byID})
	return files{"results.json": `{"meta_info":` + meta + `,"instance_info":` + toJSON(mmPose(frames, names, "xy")) + "}"}
}

// lines writes a JSON object a frame, with the people under member.
func lines(frames []pose.Frame, member, joints, id string) files {
	var text strings.Builder
	for _, frame := range frames {
		text.WriteString(jsonLine(object{"frame": frame.Number, member: people(frame, func(d pose.Detection) object {
			return object{joints: flat(d, coco, "xyc"), id: d.Track}
		})}))
	}
	return files{"poses.json": text.String()}
}

func deepStreamFile(frames []pose.Frame, streams int) files {
	var list []object
	for _, frame := range frames {
		var batches []object
		for stream := range streams {
			batches = append(
				batches,
				object{"batch_id": stream, "frame_num": frame.Number, "objects": people(frame, func(d pose.Detection) object {
					return object{"object_id": d.Track, "pose25d": flat(d, deepStream, "xyzc"), "pose3d": flat(d, deepStream, "zzzc")}
				})},
			)
		}
		list = append(list, object{"num_frames_in_batch": streams, "batches": batches})
	}
	return files{"poses.json": toJSON(list)}
}

// wideCSV has a row a person. column names a point's part, given the point's number and name.
func wideCSV(frames []pose.Frame, names []string, parts string, column func(i int, name, part string) string) files {
	header := []any{"Frame", "Person ID"}
	for i, name := range names {
		for _, part := range strings.ToLower(parts) {
			header = append(header, column(i, name, strings.NewReplacer("c", "score", "g", "visibility").Replace(string(part))))
		}
	}
	var text strings.Builder
	text.WriteString(join(",", header...))
	for _, frame := range frames {
		for _, d := range frame.Detections {
			text.WriteString(join(",", append([]any{frame.Number, d.Track}, flat(d, names, parts)...)...))
		}
	}
	return files{"poses.csv": text.String()}
}

func byName(_ int, name, part string) string { return name + "_" + part }

func longCSV(frames []pose.Frame, numbered bool) files {
	text := "frame,track,landmark,x,y,z,visibility\n"
	for _, frame := range frames {
		for _, d := range frame.Detections {
			for i, name := range mediaPipe {
				landmark := map[bool]any{true: i, false: name}[numbered]
				text += join(",", append([]any{frame.Number, d.Track, landmark}, flat(d, []string{name}, "XYzg")...)...)
			}
		}
	}
	return files{"poses.csv": text}
}

func paper(frames []pose.Frame) files {
	rows := map[int64][]string{}
	for _, frame := range frames {
		for _, d := range frame.Detections {
			rows[d.Track] = append(rows[d.Track], join(",", append([]any{frame.Number}, flat(d, coco, "xy")...)...))
		}
	}
	out := files{}
	for track, rows := range rows {
		out[fmt.Sprintf("clip/%04d.csv", track)] = strings.Join(rows, "")
	}
	return out
}
