package report

import (
	"bytes"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/present/render"
)

// chartPoints is about the most points that a line gets, however long the video.
const chartPoints = 600

const timelineHeight = 110

var (
	solid    = draw.LineStyle{Color: color.RGBA{0x1f, 0x63, 0xc6, 0xff}, Width: 1.1}
	dashed   = draw.LineStyle{Color: color.Gray{0x70}, Width: 0.6, Dashes: []vg.Length{3, 3}}
	labelled = draw.LineStyle{Color: color.RGBA{0xc6, 0x28, 0x28, 0xff}, Width: 3}
	shade    = color.RGBA{0xfd, 0xe3, 0xe1, 0xff}
)

// timeline charts a clip's frame scores, with the anomalous spans marked.
func timeline(clip *render.Clip, anomalous []span, wide bool) figure {
	width := vg.Length(330)
	if wide {
		width *= 3
	}
	if len(clip.Frames) == 0 {
		return figure{clip.Title, "no frames", svg(newChart(), width, timelineHeight)}
	}
	chart, note := newChart(), "nobody scored"
	level := float64(clip.Level)
	top := 1.15 * level
	if peak := clip.Frames[clip.Peak()]; peak.Scored {
		top = max(top, float64(peak.Score))
		note = fmt.Sprintf("peak %.3g in %s", peak.Score, place(&peak))
	}
	for _, s := range anomalous {
		from, to := float64(s.first)-0.5, float64(s.last)+0.5
		shaded := &plotter.Line{XYs: plotter.XYs{{X: from, Y: top}, {X: to, Y: top}}, FillColor: shade}
		chart.Add(shaded, line(labelled, from, 0, to, 0))
	}
	first, last := float64(clip.Frames[0].Number), float64(clip.Frames[len(clip.Frames)-1].Number)
	chart.Add(line(dashed, first, level, last, level))
	for _, run := range scoredRuns(clip.Frames) {
		chart.Add(&plotter.Line{XYs: run, LineStyle: solid})
	}
	chart.X.Min, chart.X.Max = first, last
	chart.Y.Min, chart.Y.Max = 0, top
	chart.X.Tick.Marker = timedTicks(clip.Frames)
	return figure{clip.Title, note, svg(chart, width, timelineHeight)}
}

// timedTicks puts each frame number's time under it.
func timedTicks(frames []render.Frame) plot.TickerFunc {
	return func(low, high float64) []plot.Tick {
		ticks := shortTicks(low, high)
		for i, tick := range ticks {
			if !tick.IsMinor() {
				ticks[i].Label += "\n" + clockText(timeAt(frames, tick.Value))
			}
		}
		return ticks
	}
}

// timeAt interpolates the time of a frame number, which a video with gaps may lack.
func timeAt(frames []render.Frame, number float64) time.Duration {
	next := min(indexFrom(frames, int64(math.Ceil(number))), len(frames)-1)
	if next == 0 || frames[next].Number == frames[next-1].Number {
		return frames[next].Time
	}
	before, after := &frames[next-1], &frames[next]
	share := (number - float64(before.Number)) / float64(after.Number-before.Number)
	return before.Time + time.Duration(share*float64(after.Time-before.Time))
}

// scoredRuns splits the scores where there are none.
// Of a long video it keeps each stretch's highest, so no peak is lost.
func scoredRuns(frames []render.Frame) []plotter.XYs {
	var runs []plotter.XYs
	joined := false
	for stretch := range slices.Chunk(frames, 1+len(frames)/chartPoints) {
		peak := stretch[(&render.Clip{Frames: stretch}).Peak()]
		if peak.Scored && !joined {
			runs = append(runs, nil)
		}
		joined = peak.Scored
		if joined {
			runs[len(runs)-1] = append(runs[len(runs)-1], plotter.XY{X: float64(peak.Number), Y: float64(peak.Score)})
		}
	}
	return runs
}

// curves charts the ROC and precision-recall curves, each beside what guessing gives.
func curves(points []evaluate.Point) []figure {
	roc, precision := plotter.XYs{{}}, plotter.XYs{}
	for i, p := range points {
		last := roc[len(roc)-1]
		moved := math.Hypot(p.FalsePositiveRate-last.X, p.Recall-last.Y)
		if i == 0 || i == len(points)-1 || moved > 1.0/chartPoints {
			roc = append(roc, plotter.XY{X: p.FalsePositiveRate, Y: p.Recall})
			precision = append(precision, plotter.XY{X: p.Recall, Y: p.Precision})
		}
	}
	unitChart := func(title, x, y string, curve plotter.XYs, guessing *plotter.Line) figure {
		chart := newChart()
		chart.Add(guessing, &plotter.Line{XYs: curve, LineStyle: solid})
		chart.X.Label.Text, chart.Y.Label.Text = x, y
		chart.X.Min, chart.X.Max = 0, 1
		chart.Y.Min, chart.Y.Max = 0, 1
		return figure{title, "dashed: guessing", svg(chart, 330, 250)}
	}
	const caught = "Share of anomalous frames flagged (recall)"
	anomalous := points[len(points)-1].Precision
	return []figure{
		unitChart("ROC curve", "Share of normal frames flagged", caught, roc, line(dashed, 0, 0, 1, 1)),
		unitChart("Precision and recall", caught, "Precision", precision, line(dashed, 0, anomalous, 1, anomalous)),
	}
}

func line(style draw.LineStyle, x0, y0, x1, y1 float64) *plotter.Line {
	return &plotter.Line{XYs: plotter.XYs{{X: x0, Y: y0}, {X: x1, Y: y1}}, LineStyle: style}
}

func newChart() *plot.Plot {
	chart := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 8}
	for _, axis := range []*plot.Axis{&chart.X, &chart.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
		axis.Padding = 2
		axis.Tick.Length = 3
		axis.Tick.Marker = plot.TickerFunc(shortTicks)
	}
	return chart
}

// shortTicks are the default ticks without their trailing zeros.
func shortTicks(low, high float64) []plot.Tick {
	ticks := plot.DefaultTicks{}.Ticks(low, high)
	for i, tick := range ticks {
		if !tick.IsMinor() {
			ticks[i].Label = strconv.FormatFloat(tick.Value, 'f', -1, 32)
		}
	}
	return ticks
}

func svg(chart *plot.Plot, width, height vg.Length) template.URL {
	canvas := vgsvg.New(width, height)
	chart.Draw(draw.Crop(draw.New(canvas), 2, -6, 2, -3))
	var file bytes.Buffer
	_, _ = canvas.WriteTo(&file) // Writing to a buffer cannot fail.
	return inline("image/svg+xml", file.Bytes())
}
