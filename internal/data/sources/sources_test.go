package main

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
)

func names(videos files) string { return strings.Join(slices.Sorted(maps.Keys(videos)), " ") }

const (
	le2iFolder = "classifier/data/le2i_falldataset/"
	// The expected confidences are Python's round(round(c, 2), 1).
	le2iPoints = "1,2,1, 3,4,0.96, 5,6,0.0949, 7,8,0.0951, 9,10,0.446, 11,12,0.954, " +
		"13,14,0.154, 15,16,1, 17,18,1, 19,20,1, 21,22,1, 23,24,1"
)

func le2iRow(frame string, label int, points string) string {
	return fmt.Sprintf(`{"width":320,"height":180,"frame_id":%s,"keypoints":[%s],"label":%d}`, frame, points, label)
}

func le2iJSON(rows ...string) string {
	return `{"info":{},"annotations":[` + strings.Join(rows, ",") + `]}`
}

func TestLe2i(t *testing.T) {
	got := mustConvert(t, "Le2i", files{
		le2iFolder + "Home_01/annotations/video (7).json": le2iJSON(
			le2iRow("1.0", 2, ""), le2iRow("2.0", 0, le2iPoints), le2iRow("3.0", 2, ""),
			le2iRow("4.0", 1, ""), le2iRow("5.0", 1, ""), le2iRow("6.0", 2, ""),
		),
		le2iFolder + "Coffee_room_02/annotations/video (61).json": le2iJSON(le2iRow("1.0", 2, le2iPoints)),
		le2iFolder + "Home_01/Annotation_files/video (7).txt":     "4\n5\n",
	})
	person := `[{"joints":[` + missing(5) + `1,2,1,3,4,1,0,0,0,7,8,0.1,9,10,0.5,11,12,0.9,` +
		`13,14,0.1,15,16,1,17,18,1,19,20,1,21,22,1,23,24,1]}]`
	expect(t, "the fall", got.videos["Le2i/Fall/home_01_07.jsonl"], lines(
		`{"skelwatch":1,"resolution":"320x180","fps":24}`,
		`{"frame":1,"detections":[]}`, `{"frame":2,"detections":`+person+`}`, `{"frame":3,"detections":[]}`,
		`{"frame":4,"detections":[]}`, `{"frame":5,"detections":[]}`, `{"frame":6,"detections":[]}`,
	))
	expect(t, "lying without a fall", got.videos["Le2i/Normal/coffee_room_02_61.jsonl"],
		lines(`{"skelwatch":1,"resolution":"320x180","fps":25}`, `{"frame":1,"detections":`+person+`}`))
	expect(t, "times", got.times, lines("video,first,last,label", "coffee_room_02_61,1,1,lying",
		"home_01_07,1,1,lying", "home_01_07,3,3,lying", "home_01_07,4,5,fall", "home_01_07,6,6,lying"))
	expect(t, "totals", got.totals, totals{videos: 2, frames: 7, skeletons: 2, joints: 22})
}

const (
	leuvenHeader = "Nose_x,Nose_y,Neck_x,Neck_y,RShoulder_x,RShoulder_y,RElbow_x,RElbow_y,RWrist_x,RWrist_y," +
		"LShoulder_x,LShoulder_y,LElbow_x,LElbow_y,LWrist_x,LWrist_y,RHip_x,RHip_y,RKnee_x,RKnee_y,RAnkle_x,RAnkle_y," +
		"LHip_x,LHip_y,LKnee_x,LKnee_y,LAnkle_x,LAnkle_y,REye_x,REye_y,LEye_x,LEye_y,REar_x,REar_y,LEar_x,LEar_y," +
		"frame,class"
	// Each point's x is its place in the row. The right wrist was not seen.
	leuvenPoints = "0.26,50.04,1,51,2,52,3,53,0.0,0.0,5,55,6,56,7,57,8,58,9,59,10,60,11,61,12,62,13,63," +
		"14,64,15,65,16,66,17,67"
)

// leuvenClone has one row in every video but Fall2_Cam5, which has the given text.
func leuvenClone(text string) files {
	clone := files{"dataset/Fall2_Cam5.avi_keys.csv": text}
	for _, name := range append([]string{"Fall99_Cam1"}, leuvenVideos[1:]...) {
		clone["dataset/"+name+".avi_keys.csv"] = lines(leuvenHeader, leuvenPoints+",0,0")
	}
	return clone
}

func TestLeuven(t *testing.T) {
	got := mustConvert(t, "Leuven", leuvenClone(
		lines(leuvenHeader, leuvenPoints+",7,1", leuvenPoints+",9,1", leuvenPoints+",10,0")))
	person := `[{"joints":[0.3,50,1,15,65,1,14,64,1,17,67,1,16,66,1,5,55,1,2,52,1,6,56,1,3,53,1,7,57,1,0,0,0,` +
		`11,61,1,8,58,1,12,62,1,9,59,1,13,63,1,10,60,1]}]`
	expect(t, "video", got.videos["Leuven/Fall/Fall2_Cam5.jsonl"], lines(
		`{"skelwatch":1,"resolution":"800x480","fps":30}`,
		`{"frame":7,"detections":`+person+`}`, `{"frame":8,"detections":[]}`,
		`{"frame":9,"detections":`+person+`}`, `{"frame":10,"detections":`+person+`}`,
	))
	expect(t, "times", got.times, lines("video,first,last,label", "Fall2_Cam5,7,9,fall"))
	expect(t, "videos", len(got.videos), 15)
}

func TestLeuvenTakesFramesAndClassesAsPandasWritesFloats(t *testing.T) {
	got := mustConvert(t, "Leuven", leuvenClone(lines(leuvenHeader, leuvenPoints+",7.0,1.0", leuvenPoints+",8.0,0.0")))
	expect(t, "times", got.times, lines("video,first,last,label", "Fall2_Cam5,7,7,fall"))
}

const (
	setupFolder = "train5/setup/"
	rlvsFolder  = setupFolder + "npy_file_yolov8m_RLVSD/"
)

func npyFile(shape string, values []float64) string {
	header := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + shape + "), }\n"
	content := append([]byte(numpy.Magic), 1, 0, byte(len(header)), 0)
	content = append(content, header...)
	for _, value := range values {
		content = binary.LittleEndian.AppendUint64(content, math.Float64bits(value))
	}
	return string(content)
}

// clipWithAnkle is a clip in which only one person's right ankle is seen, in one frame.
func clipWithAnkle(frame, person int, x, y, confidence float64) string {
	values := make([]float64, 3*30*17*5)
	for channel, value := range []float64{x, y, confidence} {
		values[((channel*30+frame)*17+16)*5+person] = value
	}
	return npyFile("3, 30, 17, 5", values)
}

// ankleLine is the frame that such a clip gives.
func ankleLine(frame, track int, joint string) string {
	return fmt.Sprintf(`{"frame":%d,"detections":[{"track":%d,"joints":[%s%s]}]}`, frame, track, missing(16), joint)
}

func TestRLVS(t *testing.T) {
	seen, unseen := clipWithAnkle(0, 0, 0.5, 0.5, 1), clipWithAnkle(0, 0, 0.5, 0.5, 0.09)
	clone := files{
		rlvsFolder + "Test/NonViolence/NV_2_clip0.npy":                        seen,
		rlvsFolder + "Train/Violence/V_3_clip0.npy":                           seen,
		rlvsFolder + "Train/NonViolence/NV_4_clip0.npy":                       seen,
		rlvsFolder + "Train/NonViolence/NV_5_clip0.npy":                       unseen,
		setupFolder + "npy_file_yolov8m_combined/Violence/Test/V_6_clip0.npy": seen,
		// By name, this one comes before clip 2.
		rlvsFolder + "Test/Violence/V_1_clip10.npy": clipWithAnkle(3, 4, 0.1234, 0.25, 0.77),
	}
	for i := range 10 {
		clone[fmt.Sprintf("%sTest/Violence/V_1_clip%d.npy", rlvsFolder, i)] = unseen
	}
	got := mustConvert(t, "RLVS", clone)
	expect(t, "videos", names(got.videos), "RLVS/testing/Fight/V_1.jsonl RLVS/testing/Normal/NV_2.jsonl "+
		"RLVS/training/Fight/V_3.jsonl RLVS/training/Normal/NV_4.jsonl")
	want := []string{`{"skelwatch":1,"resolution":"640x360","fps":30}`}
	for frame := range 330 {
		want = append(want, fmt.Sprintf(`{"frame":%d,"detections":[]}`, frame))
	}
	want[1+303] = ankleLine(303, 5, "79,90,0.8")
	expect(t, "the fight", got.videos["RLVS/testing/Fight/V_1.jsonl"], lines(want...))
	expect(t, "times", got.times, "")
}

func expectStart(t *testing.T, video string, want ...string) {
	t.Helper()
	if !strings.HasPrefix(video, lines(want...)) {
		t.Errorf("the video starts\n%.400s\nwant\n%s", video, lines(want...))
	}
}

func TestUCFNormalAndShanghaiTech(t *testing.T) {
	const other, combined = setupFolder + "npy_file_yolov8m_Normal/Train/", setupFolder + "npy_file_yolov8m_combined/"
	clip := clipWithAnkle(0, 1, 0.5, 0.25, 1)
	clone := files{
		other + "03_002_clip0.npy":                       clip,
		combined + "NonViolence/Train/03_002_clip0.npy":  clip,
		combined + "NonViolence/Test/03_002_clip1.npy":   clip,
		combined + "NonViolence/Train/03_0031_clip0.npy": clip,
	}
	for _, number := range append([]string{"100"}, ucfVideos...) {
		clone[other+"Normal_Videos_"+number+"_x264_clip0.npy"] = clip
	}
	ucf := mustConvert(t, "UCF-Normal", clone)
	expect(t, "UCF's videos", len(ucf.videos), 10)
	expectStart(t, ucf.videos["UCF-Normal/Normal/Normal_Videos_015_x264.jsonl"],
		`{"skelwatch":1,"resolution":"320x240","fps":30}`, ankleLine(0, 2, "160,60,1"))

	campus := mustConvert(t, "ShanghaiTech-YOLO", clone)
	expect(t, "ShanghaiTech's totals", campus.totals, totals{videos: 1, frames: 60, skeletons: 2, joints: 2})
	expectStart(t, campus.videos["ShanghaiTech-YOLO/03/03_002.jsonl"],
		`{"skelwatch":1,"resolution":"856x480","fps":24}`, ankleLine(0, 2, "428,120,1"))
}

const kaggleHeader = "Frame,Keypoint,X,Y,Confidence"

func kagglePath(class, name string) string {
	return "data/KaggleRealDataset/" + class + "/Keypoints_CSV/" + name + "_keypoints.csv"
}

// kaggleTable has the same person in each frame, whose left hip is at a given x,y.
func kaggleTable(frames int, hip string) string {
	rows := []string{kaggleHeader}
	for frame := 1; frame <= frames; frame++ {
		for _, joint := range []string{
			"Nose,10.7,20.2,0.96", "Left Eye,11,19,1", "Right Ear,11,19,1", "Left Hip," + hip + ",0.5",
			"Right Knee,5,5,0.05", "Right Ankle,30,40,0.31",
		} {
			rows = append(rows, fmt.Sprintf("%d,%s", frame, joint))
		}
	}
	return lines(rows...)
}

func TestFallVisionAndFalls2017(t *testing.T) {
	clone := files{
		kagglePath("Fall", "C_N_01"):         kaggleTable(10, "100,200"),
		kagglePath("Fall", "C_N_02"):         kaggleTable(10, "100,200"),
		kagglePath("Fall", "C_N_03"):         kaggleTable(9, "100,300"),
		kagglePath("Fall", "C_N_04"):         "",
		kagglePath("No_Fall", "C_N_01"):      kaggleTable(10, "100,1500"),
		kagglePath("No_Fall", "B_D_0001"):    kaggleTable(10, "1500,1500"),
		kagglePath("No_Fall", "S_M_1"):       kaggleTable(10, "2000,100"),
		kagglePath("No_Fall", "C0001"):       kaggleTable(10, "1,2"),
		kagglePath("Fall", "20240101_10101"): kaggleTable(10, "3,4"),
	}
	got := mustConvert(t, "FallVision", clone)
	expect(t, "videos", len(got.videos), 4)
	expectStart(t, got.videos["FallVision/Fall/f_C_N_01.jsonl"], `{"skelwatch":1,"resolution":"1920x1080","fps":30}`,
		`{"frame":1,"detections":[{"joints":[11,20,1,`+missing(10)+`100,200,0.5,`+missing(4)+`30,40,0.3]}]}`)
	for name, size := range map[string]string{"C_N_01": "1080x1920", "B_D_0001": "1920x1920", "S_M_1": "3840x3840"} {
		expectStart(t, got.videos["FallVision/Normal/n_"+name+".jsonl"],
			`{"skelwatch":1,"resolution":"`+size+`","fps":30}`)
	}
	expect(t, "the other set", names(mustConvert(t, "Falls2017", clone).videos),
		"Falls2017/Fall/f_20240101_10101.jsonl Falls2017/Normal/n_C0001.jsonl")
}

func TestBadSourceIsNamedAndKeepsTheOldOutput(t *testing.T) {
	le2i := func(text string) files { return files{le2iFolder + "Home_01/annotations/video (1).json": text} }
	leuven := func(row string) files { return leuvenClone(lines(leuvenHeader, row)) }
	rlvs := func(clip, text string) files { return files{rlvsFolder + "Test/Violence/V_1_" + clip + ".npy": text} }
	kaggle := func(row string) files { return files{kagglePath("Fall", "C_N_1"): lines(kaggleHeader, row)} }
	first, clip := le2iRow("1", 0, ""), clipWithAnkle(0, 0, 1, 1, 1)
	for _, test := range []struct {
		set   string
		clone files
		want  string
	}{
		{"Le2i", files{"README.md": ""}, "holds no video of Le2i"},
		{"Le2i", le2i(`{"annotations":[}`), "video (1).json: byte 17: invalid character"},
		{"Le2i", le2i(`{}`), `video (1).json: it has no "annotations"`},
		{"Le2i", le2i(le2iJSON(first, le2iRow("2", 0, "1,2,1"))), "annotation 2: keypoints has 3 numbers"},
		{"Le2i", le2i(le2iJSON(le2iRow("1", 3, ""))), "annotation 1: label 3"},
		{"Le2i", le2i(le2iJSON(le2iRow("1.5", 0, ""))), "annotation 1: frame_id 1.5"},
		{"Le2i", le2i(le2iJSON(first, first)), "annotation 2: frame 1 follows frame 1"},
		{"Le2i", le2i(le2iJSON(first, le2iRow("1e12", 0, ""))), "annotation 2: frame 1000000000000: want"},
		{"Le2i", le2i(le2iJSON(`{"frame_id":1}`)), "annotation 1: resolution 0x0"},
		{"Leuven", files{"README.md": ""}, "holds no file Fall2_Cam5*.csv"},
		{"Leuven", leuvenClone(""), "Fall2_Cam5.avi_keys.csv: it has no rows"},
		{"Leuven", leuvenClone(leuvenPoints + ",0,0"), "avi_keys.csv: line 1: want a header"},
		{"Leuven", leuven(leuvenPoints), `avi_keys.csv: line 2: frame ""`},
		{"Leuven", leuven(leuvenPoints + ",0,2"), `avi_keys.csv: line 2: class "2"`},
		{"Leuven", leuven("x" + leuvenPoints + ",0,0"), "avi_keys.csv: line 2: Nose_x: "},
		{"RLVS", rlvs("clip1", clip), "V_1_clip1.npy: clip 0, which comes before it, is missing"},
		{"RLVS", rlvs("clip0", "version https://git-lfs"), "V_1_clip0.npy: not a NumPy array"},
		{"RLVS", rlvs("clip0", clip[:500]), "V_1_clip0.npy: the array is cut short"},
		{"RLVS", rlvs("clip0", npyFile("2,", []float64{1, 2})), "V_1_clip0.npy: the array's shape is [2]"},
		{"RLVS", rlvs("clip0", clipWithAnkle(4, 0, math.Inf(1), 1, 1)), "video V_1: frame 4: "},
		{"UCF-Normal", files{"README.md": ""}, "holds no file Normal_Videos_015_x264_clip0.npy"},
		{"FallVision", kaggle("1,Tail,1,2,1"), `C_N_1_keypoints.csv: line 2: keypoint "Tail"`},
		{"FallVision", kaggle("1,Nose,1,two,1"), "C_N_1_keypoints.csv: line 2: Y: "},
	} {
		t.Run(test.want, func(t *testing.T) {
			folder := makeClone(t, files{test.set + ".zip": "old"})
			_, err := convert(t.Context(), test.set, makeClone(t, test.clone), folder)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got the error %v, want one with %q", err, test.want)
			}
			left, _ := os.ReadDir(folder)
			old, _ := os.ReadFile(filepath.Join(folder, test.set+".zip"))
			expect(t, "files in the folder", len(left), 1)
			expect(t, "the earlier zip", string(old), "old")
		})
	}
}
