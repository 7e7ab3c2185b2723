// Package report writes scores and evaluations as one self-contained HTML file.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/png"
	"math"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/present/render"
)

//go:embed report.html
var layoutText string

var layout = template.Must(template.New("report").Parse(layoutText))

const (
	// stillSize is the longer side of a drawn frame, in pixels.
	stillSize = 720
	fewVideos = 12

	timelinesNote = "The frame score over frame numbers, each with its time from the start of the video. "
)

// page is what the layout shows.
type page struct {
	Title, Subtitle string
	// Result and Curves are an evaluation's.
	Result    *evaluate.Result
	Curves    []figure
	Galleries []gallery
	Timelines gallery
	// Wide gives each timeline the page's whole width, as suits a few videos.
	Wide bool
}

type gallery struct {
	Title, Note string
	Figures     []figure
}

type figure struct {
	Title, Note string
	Image       template.URL
}

// WriteScores reports on videos that have no labels: their timelines and their highest-scoring moments.
// A clip without a Level is given the score that flaggedShare of all frames reach.
func WriteScores(path, title string, clips []*render.Clip) error {
	p := page{
		Title:     title,
		Timelines: gallery{Title: "Timelines", Note: timelinesNote + "People at the dashed line are drawn as alarming."},
		Wide:      len(clips) <= fewVideos,
	}
	var all []moment
	for _, clip := range clips {
		all = append(all, moments(clip, func(int64) bool { return true })...)
	}
	ranked := slices.Clone(all)
	sortByScore(ranked)
	for _, clip := range clips {
		if clip.Level == 0 && len(all) > 0 {
			clip.Level = ranked[int(flaggedShare*float64(len(all)))].frame().Score
		}
		p.Timelines.Figures = append(p.Timelines.Figures, timeline(clip, nil, p.Wide))
	}
	p.Subtitle = fmt.Sprintf("Videos: %d. Scored frames: %d.", len(clips), len(all))
	p.Galleries = []gallery{{"Highest scores", "Fading copies show the second before.", stills(highestMoments(all))}}
	return p.write(path)
}

func (p *page) write(path string) error {
	var html bytes.Buffer
	if err := layout.Execute(&html, p); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	if err := renameio.WriteFile(path, html.Bytes(), 0o644); err != nil {
		return fmt.Errorf("write report %s: %w", path, err)
	}
	return nil
}

func stills(moments []moment) []figure {
	figures := make([]figure, len(moments))
	for i, m := range moments {
		var file bytes.Buffer
		_ = png.Encode(&file, m.clip.Still(m.index, stillSize)) // A buffer takes any image that has pixels.
		note := fmt.Sprintf("%s, score %.3g", place(m.frame()), m.score())
		if math.IsInf(m.score(), -1) {
			note = place(m.frame()) + ", nobody scored"
		}
		figures[i] = figure{m.clip.Title, note, inline("image/png", file.Bytes())}
	}
	return figures
}

func inline(mediaType string, file []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(file))
}
