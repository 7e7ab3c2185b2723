package report

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/pose"
)

const htmlName = `<script>alert("x")</script>`

// clipOf has one frame a score, 25 a second, each with a score of 1 but for those given.
func clipOf(frames int, scores map[int]float32) *render.Clip {
	image := pose.Resolution{Width: 320, Height: 180}
	clip := &render.Clip{Title: htmlName, Resolution: image, Level: render.DefaultLevel}
	for i := range frames {
		score, given := scores[i]
		if !given {
			score = 1
		}
		at := time.Duration(i) * 40 * time.Millisecond
		clip.Frames = append(clip.Frames, render.Frame{Number: int64(i), Time: at, Score: score, Scored: true})
	}
	return clip
}

// written returns a report, having checked that it stands alone and that names stayed text.
func written(t *testing.T, write func(path string) error) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := write(path); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	html := string(content)
	if strings.Contains(html, "<script") || !strings.Contains(html, "&lt;script&gt;") {
		t.Error("a name is not shown as text")
	}
	for _, source := range regexp.MustCompile(`(?:src|href)="(.{5})`).FindAllStringSubmatch(html, -1) {
		if source[1] != "data:" {
			t.Errorf("the report loads %s…", source[1])
		}
	}
	return html
}

// framesUnder lists the frames that a gallery shows.
func framesUnder(html, title string) string {
	_, section, _ := strings.Cut(html, "<h2>"+title)
	section, _, _ = strings.Cut(section, "<h2>")
	var frames []string
	for _, match := range regexp.MustCompile(`<small>frame (\d+)`).FindAllStringSubmatch(section, -1) {
		frames = append(frames, match[1])
	}
	return strings.Join(frames, " ")
}

func TestEvaluationShowsTheWorstMistakes(t *testing.T) {
	// Frame 95 is only early, 761 belongs with 760, the stretch of 165 with that of 110, and 900 is ignored.
	clip := clipOf(1000, map[int]float32{95: 9, 110: 8, 165: 9, 380: 2, 500: 4, 760: 6, 761: 5, 900: 9})
	video := evaluate.Scored{Camera: htmlName, Labels: make([]bool, 1000), Ignored: make([]bool, 1000), Clip: clip}
	for i, frame := range clip.Frames {
		video.Scores = append(video.Scores, float64(frame.Score))
		video.Labels[i] = i >= 100 && i < 150 || i >= 160 && i < 170 || i >= 360 && i < 410
	}
	video.Ignored[900] = true
	other := evaluate.Scored{Camera: "b", Scores: []float64{0}, Labels: []bool{false}, Clip: &render.Clip{}}
	videos := []evaluate.Scored{video, other}
	result, err := evaluate.NewResult("m", evaluate.Options{}, videos)
	if err != nil {
		t.Fatal(err)
	}
	html := written(t, func(path string) error { return WriteEvaluation(path, htmlName, result, videos) })
	if got := framesUnder(html, "Worst false alarms"); got != "760 500 0 250" {
		t.Errorf("false alarms at frames %s", got)
	}
	if got := framesUnder(html, "Worst misses"); got != "380 110" {
		t.Errorf("misses at frames %s", got)
	}
	if !strings.Contains(html, "ROC curve") || !strings.Contains(html, "camera b") {
		t.Error("the curves or the cameras' table are missing")
	}
}

func TestScoresOfLongShortAndEmptyVideos(t *testing.T) {
	unscored := clipOf(1, nil)
	unscored.Frames[0].Scored = false
	hour := clipOf(90_000, map[int]float32{54_321: 7})
	clips := []*render.Clip{hour, clipOf(1, map[int]float32{0: 5}), unscored, clipOf(0, nil)}
	html := written(t, func(path string) error { return WriteScores(path, htmlName, clips) })
	if got := framesUnder(html, "Highest scores"); !strings.HasPrefix(got, "54321 0 ") {
		t.Errorf("highest scores at frames %s", got)
	}
	if !strings.Contains(html, "frame 54321 at 36:12.8, score 7") {
		t.Error("the highest moment has no time")
	}
	if len(html) > 300_000 {
		t.Errorf("an hour of video makes a report of %d bytes", len(html))
	}
}

func TestOneIncidentIsShownOnce(t *testing.T) {
	scores := map[int]float32{6000: 4, 7000: 3.5}
	// A minute and a half of high scores, which peak in frame 1000.
	for frame := 500; frame < 2750; frame++ {
		scores[frame] = 6
	}
	scores[1000] = 8
	// Then one person scores high three times, 15 seconds apart.
	repeats := map[int]float32{4000: 5, 4375: 5.5, 4750: 5}
	maps.Copy(scores, repeats)
	clip := clipOf(8000, scores)
	for frame, score := range repeats {
		clip.Frames[frame].People = []render.Person{{Track: 7, Score: score, Scored: true}}
	}
	html := written(t, func(path string) error { return WriteScores(path, htmlName, []*render.Clip{clip}) })
	if got := framesUnder(html, "Highest scores"); !strings.HasPrefix(got, "1000 4375 6000 7000 ") {
		t.Errorf("highest scores at frames %s", got)
	}
}

func TestTimesBesideFrames(t *testing.T) {
	frames := []render.Frame{{Number: 100}, {Number: 200, Time: 4 * time.Second}, {Number: 300, Time: 26 * time.Hour}}
	for number, want := range map[float64]string{100: "0:00.0", 150: "0:02.0", 200: "0:04.0", 300: "26:00:00.0"} {
		if got := clockText(timeAt(frames, number)); got != want {
			t.Errorf("frame %v is at %s, want %s", number, got, want)
		}
	}
}

func TestThinningKeepsThePeak(t *testing.T) {
	runs := scoredRuns(clipOf(90_000, map[int]float32{54_321: 7}).Frames)
	for _, point := range runs[0] {
		if point.X == 54_321 && point.Y == 7 && len(runs[0]) <= chartPoints {
			return
		}
	}
	t.Errorf("%d points, want few and the peak among them", len(runs[0]))
}
