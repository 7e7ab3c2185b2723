package train

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"

	"github.com/google/renameio/v2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// SaveHistory writes the epochs' losses to stem.history.csv, and draws them in stem.loss.png.
func SaveHistory(stem string, history []Epoch) error {
	table := [][]string{{"epoch", "training_loss", "validation_loss", "rate"}}
	var training, validation plotter.XYs
	for _, e := range history[1:] {
		number := func(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }
		table = append(table, []string{strconv.Itoa(e.Number), number(e.Training), number(e.Validation), number(e.Rate)})
		training = append(training, plotter.XY{X: float64(e.Number), Y: e.Training})
		validation = append(validation, plotter.XY{X: float64(e.Number), Y: e.Validation})
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(table); err != nil {
		return err
	}
	if err := renameio.WriteFile(stem+".history.csv", text.Bytes(), 0o644); err != nil {
		return fmt.Errorf("saving the history: %w", err)
	}

	curve := plot.New()
	curve.X.Label.Text = "epoch"
	curve.Y.Label.Text = "loss"
	curve.Legend.Top = true
	if err := plotutil.AddLinePoints(curve, "training", training, "validation", validation); err != nil {
		return fmt.Errorf("drawing the loss curve: %w", err)
	}
	return curve.Save(7*vg.Inch, 4*vg.Inch, stem+".loss.png")
}
