package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// shares is a confusion matrix as a grid, the first class at the top and each row adding up to 1.
type shares [][]int

func (s shares) Dims() (columns, rows int) { return len(s), len(s) }
func (s shares) X(column int) float64      { return float64(column) }
func (s shares) Y(row int) float64         { return float64(row) }
func (s shares) Z(column, row int) float64 {
	counts := s[len(s)-1-row]
	return stats.Ratio(counts[column], total(counts))
}

// DrawConfusion saves the confusion matrix per trajectory, in the format of the path's extension.
func (r *Report) DrawConfusion(path string) error {
	blues, err := brewer.GetPalette(brewer.TypeSequential, "Blues", 9)
	if err != nil {
		return err
	}
	heat := plotter.NewHeatMap(shares(r.Confusion), blues)
	heat.Min, heat.Max = 0, 1.4 // black figures stay readable on the lighter two thirds
	var cells plotter.XYLabels
	for truth, row := range r.Confusion {
		for predicted, count := range row {
			if count > 0 {
				cells.XYs = append(cells.XYs, plotter.XY{X: float64(predicted), Y: float64(len(row) - 1 - truth)})
				cells.Labels = append(cells.Labels, strconv.Itoa(count))
			}
		}
	}
	counts, err := plotter.NewLabels(cells)
	if err != nil {
		return err
	}
	for i := range counts.TextStyle {
		counts.TextStyle[i].XAlign = text.XCenter
		counts.TextStyle[i].YAlign = text.YCenter
	}
	p := plot.New()
	p.Add(heat, counts)
	p.Title.Text = fmt.Sprintf("Trajectories (%s), accuracy %.3f", r.Videos, r.Accuracy)
	p.X.Label.Text = "Predicted class"
	p.Y.Label.Text = "True class"
	upwards := slices.Clone(r.Classes)
	slices.Reverse(upwards)
	p.NominalX(r.Classes...)
	p.NominalY(upwards...)
	p.X.Tick.Label.Rotation = math.Pi / 2
	p.X.Tick.Label.XAlign = text.XRight
	p.X.Tick.Label.YAlign = text.YCenter
	side := vg.Points(float64(min(240+24*len(r.Classes), 3000)))
	return save(p, side, side, path)
}

// DrawScores saves a histogram of the trajectories' scores with both thresholds, in the format of the path's extension.
func DrawScores(path string, r *corpus.Relabelling, trajectories []*corpus.Trajectory) error {
	const bins = 60
	var normal, others plotter.Values
	for _, t := range trajectories {
		// Scores span orders of magnitude.
		if magnitude := math.Log10(max(t.Score, 1e-9)); t.Folder == classify.Normal {
			normal = append(normal, magnitude)
		} else {
			others = append(others, magnitude)
		}
	}
	p := plot.New()
	p.X.Label.Text = "Trajectory score (log10)"
	p.Y.Label.Text = "Density"
	p.Legend.Top = true
	for _, group := range []struct {
		name   string
		values plotter.Values
		fill   color.NRGBA
	}{
		{"Normal videos", normal, color.NRGBA{0x1f, 0x63, 0xc6, 0x80}},
		{"other videos", others, color.NRGBA{0xc6, 0x28, 0x28, 0x80}},
	} {
		histogram, err := plotter.NewHist(group.values, bins)
		if err != nil {
			return err
		}
		histogram.Normalize(1)
		histogram.FillColor = group.fill
		histogram.Color = color.Transparent
		p.Add(histogram)
		p.Legend.Add(fmt.Sprintf("%s (%d)", group.name, len(group.values)), histogram)
	}
	for i, split := range r.Splits {
		at := math.Log10(max(split.Threshold, 1e-9))
		line := &plotter.Line{XYs: plotter.XYs{{X: at}, {X: at, Y: p.Y.Max}}, LineStyle: plotter.DefaultLineStyle}
		line.Dashes = plotutil.Dashes(i)
		p.Add(line)
		p.Legend.Add(fmt.Sprintf("%s split, %.4g", split.Name, split.Threshold), line)
	}
	return save(p, 600, 340, path)
}

func save(p *plot.Plot, width, height vg.Length, path string) error {
	if err := p.Save(width, height, path); err != nil {
		return fmt.Errorf("drawing %s: %w", path, err)
	}
	return nil
}
