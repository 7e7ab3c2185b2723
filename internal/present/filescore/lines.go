package filescore

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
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

func (l *lines) flushIfLive() error {
	if !l.video.Live() {
		return nil
	}
	return l.out.Flush()
}

type jsonLines struct {
	lines
	encoder *json.Encoder
	explain bool
	people  []jsonPerson
}

type jsonFrame struct {
	Video  *string      `json:"video,omitempty"`
	Frame  int64        `json:"frame"`
	Score  *float32     `json:"score"`
	People []jsonPerson `json:"people"`
}

type jsonPerson struct {
	Track        *int64             `json:"track"`
	Name         string             `json:"name,omitempty"`
	Score        *float32           `json:"score"`
	Acts         jsonActs           `json:"acts"`
	TaughtActs   map[string]float32 `json:"taught_acts,omitempty"`
	Factors      map[string]float32 `json:"factors,omitempty"`
	ScoreFactors map[string]float32 `json:"score_factors,omitempty"`
	Act          string             `json:"act,omitempty"`
}

type jsonActs struct {
	Fall  float32 `json:"fall"`
	Lying float32 `json:"lying"`
	Fight float32 `json:"fight"`
	Run   float32 `json:"run"`
	Ride  float32 `json:"ride"`
}

// NewJSON returns an output of a JSON object a frame. What has no score or id has null.
func NewJSON(out *bufio.Writer, named, explain bool) Output {
	return &jsonLines{
		lines: lines{out: out, named: named}, encoder: json.NewEncoder(out), explain: explain, people: []jsonPerson{},
	}
}

func (j *jsonLines) Add(frame *pose.Frame, result *pipeline.Result) error {
	if j.explain {
		result.ExplainAll()
	}
	j.people = j.people[:0]
	for i := range result.People {
		p := &result.People[i]
		person := jsonPerson{
			Track: when(p.Tracked, &p.Track), Score: when(p.Scored, &p.Score),
			Acts: jsonActs{p.Acts[acts.Fall], p.Acts[acts.Lying], p.Acts[acts.Fight], p.Acts[acts.Run], p.Acts[acts.Ride]},
		}
		if len(result.Taught) > 0 {
			person.TaughtActs = map[string]float32{}
			for act, name := range result.Taught {
				person.TaughtActs[name] = p.Acts[acts.TaughtAct(act)]
			}
		}
		if p.Tracked {
			person.Name = j.video.TrackName(p.Track)
		}
		if j.explain && p.Explanation != nil {
			person.Factors = shares(p.Explanation.Factors)
			person.ScoreFactors = shares(p.Explanation.ScoreFactors)
			person.Act = p.Explanation.Act
		}
		j.people = append(j.people, person)
	}
	line := jsonFrame{when(j.named, &j.video.Path), frame.Number, when(result.Scored, &result.Score), j.people}
	if err := j.encoder.Encode(line); err != nil {
		return err
	}
	return j.flushIfLive()
}

func shares(factors []pipeline.Factor) map[string]float32 {
	byName := map[string]float32{}
	for _, factor := range factors {
		byName[factor.Name] = factor.Share
	}
	return byName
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
	video := textCell(c.video.Path)
	number := strconv.FormatInt(frame.Number, 10)
	seconds := strconv.FormatFloat(result.Time.Seconds(), 'f', 3, 64)
	frameScore := scoreCell(result.Scored, result.Score)
	if len(result.People) == 0 {
		write(video, number, seconds, frameScore, "", "")
	}
	for i := range result.People {
		p := &result.People[i]
		track := ""
		if p.Tracked {
			track = cmp.Or(textCell(c.video.TrackName(p.Track)), strconv.FormatInt(p.Track, 10))
		}
		write(video, number, seconds, frameScore, track, scoreCell(p.Scored, p.Score))
	}
	if err != nil {
		return err
	}
	// csv.Writer takes a bufio.Writer as its own buffer, so whoever flushes that flushes the rows.
	return c.flushIfLive()
}

// textCell keeps a spreadsheet from running a name as a formula.
func textCell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

func scoreCell(scored bool, score float32) string {
	if !scored {
		return ""
	}
	return strconv.FormatFloat(float64(score), 'f', -1, 32)
}
