package train

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/skelwatch/skelwatch/model"
)

// ablation is the paper's table: frame AUC on HR-ShanghaiTech, in the order of ablationColumns.
var (
	ablationColumns = []Decoders{Reconstruction, Prediction, Both}
	ablation        = []struct {
		architecture model.Architecture
		published    []float64
	}{
		{model.Autoencoder, []float64{0.674}},
		{model.GlobalOnly, []float64{0.680, 0.688, 0.689}},
		{model.LocalOnly, []float64{0.700, 0.714, 0.715}},
		{model.NoMessages, []float64{0.699, 0.722, 0.713}},
		{model.MPED, []float64{0.744, 0.745, 0.754}},
	}
)

// Cell is one network of the ablation.
type Cell struct {
	Architecture model.Architecture `json:"architecture"`
	Decoders     Decoders           `json:"decoders"`
	AUC          float64            `json:"auc"`
	Published    float64            `json:"published_auc"`
}

// Ablate trains every network of the paper's ablation, and has measure find the AUC of each.
// The data was loaded for the model like.
func (r Run) Ablate(
	ctx context.Context, like *model.Model, measure func(Cell, *model.Model) (float64, error),
) ([]Cell, error) {
	var cells []Cell
	for _, row := range ablation {
		for column, published := range row.published {
			cell := Cell{Architecture: row.architecture, Decoders: ablationColumns[column], Published: published}
			trial, err := r.try(ctx, like, Variant(r.Settings.Shape, cell.Architecture, cell.Decoders))
			if err == nil {
				cell.AUC, err = measure(cell, trial.Model)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", cell.Architecture, cell.Decoders, err)
			}
			cells = append(cells, cell)
		}
	}
	return cells, nil
}

// WriteAblation prints the cells as a table.
func WriteAblation(w io.Writer, cells []Cell) error {
	text := "Frame AUC by the paper protocol, with the paper's figure for HR-ShanghaiTech in brackets\n\nmodel"
	for _, column := range ablationColumns {
		text += "\t" + string(column)
	}
	for _, cell := range cells {
		if cell.Decoders == ablationColumns[0] {
			text += "\n" + string(cell.Architecture)
		}
		text += fmt.Sprintf("\t%.3f (%.3f)", cell.AUC, cell.Published)
	}
	table := tabwriter.NewWriter(w, len("0.000 (0.000)")+3, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, text); err != nil {
		return err
	}
	return table.Flush()
}
