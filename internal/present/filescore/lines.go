package filescore

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// lines is what the outputs of a line a frame share.
type lines struct {
	out *bufio.Writer
	// named is set when there are several videos, so that each line must say whose it is.
	named bool
	video *posefile.Video
}

func (l *lines) Begin(video *posefile.Video) error {
	l.video = video
	return nil
}

func (*lines) End() error { return nil }

func (l *lines) frameEnds(err error) error {
	if err != nil || !l.video.Live() {
		return err
	}
	return l.out.Flush()
}

type jsonLines struct {
	lines
	encoder *json.Encoder
	explain bool
	people  []jsonPerson
}

type jsonPerson struct {
	Track   *int64             `json:"track"`
	Score   *float32           `json:"score"`
	Factors map[string]float32 `json:"factors,omitempty"`
}

// NewJSON returns an output of a JSON object a frame. What has no score or id has null.
func NewJSON(out *bufio.Writer, named, explain bool) Output {
	return &jsonLines{lines: lines{out: out, named: named}, encoder: json.NewEncoder(out), explain: explain, people: []jsonPerson{}}
}

func (j *jsonLines) Add(frame *pose.Frame, result *pipeline.Result) error {
	if j.people = j.people[:0]; j.explain {
		result.ExplainAll()
	}
	for i := range result.People {
		p := &result.People[i]
		person := jsonPerson{Track: when(p.Tracked, &p.Track), Score: when(p.Scored, &p.Score)}
		if j.explain && p.Explanation != nil {
			person.Factors = map[string]float32{}
			for _, factor := range p.Explanation.Factors {
				person.Factors[factor.Name] = factor.Share
			}
		}
		j.people = append(j.people, person)
	}
	return j.frameEnds(j.encoder.Encode(struct {
		Video  *string      `json:"video,omitempty"`
		Frame  int64        `json:"frame"`
		Score  *float32     `json:"score"`
		People []jsonPerson `json:"people"`
	}{when(j.named, &j.video.Path), frame.Number, when(result.Scored, &result.Score), j.people}))
}

func when[T any](known bool, value *T) *T {
	if known {
		return value
	}
	return nil
}

type csvLines struct {
	lines
	writer *csv.Writer
	headed bool
}

// NewCSV returns an output of a row for each person in each frame, and one for a frame with nobody.
func NewCSV(out *bufio.Writer, named bool) Output {
	return &csvLines{lines: lines{out: out, named: named}, writer: csv.NewWriter(out)}
}

func (c *csvLines) Add(frame *pose.Frame, result *pipeline.Result) (err error) {
	write := func(video string, cells ...string) {
		if c.named {
			cells = append([]string{video}, cells...)
		}
		if err == nil {
			err = c.writer.Write(cells)
		}
	}
	if !c.headed {
		c.headed = true
		write("video", "frame", "seconds", "frame_score", "track", "score")
	}
	video := c.video.Path
	if strings.IndexAny(video, "=+-@\t\r") == 0 { // A spreadsheet would run it as a formula.
		video = "'" + video
	}
	number, seconds := strconv.FormatInt(frame.Number, 10), strconv.FormatFloat(result.Time.Seconds(), 'f', 3, 64)
	frameScore := scoreCell(result.Scored, result.Score)
	if len(result.People) == 0 {
		write(video, number, seconds, frameScore, "", "")
	}
	for i := range result.People {
		p, track := &result.People[i], ""
		if p.Tracked {
			track = strconv.FormatInt(p.Track, 10)
		}
		write(video, number, seconds, frameScore, track, scoreCell(p.Scored, p.Score))
	}
	// csv.Writer takes a bufio.Writer as its own buffer, so whoever flushes that flushes the rows.
	return c.frameEnds(err)
}

func scoreCell(scored bool, score float32) string {
	if !scored {
		return ""
	}
	return strconv.FormatFloat(float64(score), 'f', -1, 32)
}
