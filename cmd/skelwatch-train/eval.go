package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/present/report"
)

type evalCommand struct {
	Data       string           `arg:"" help:"A folder or zip with testing/trajectories and testing/frame_level_masks."`
	Model      string           `placeholder:"FILE" help:"The checkpoint (default: the embedded one)."`
	Baseline   string           `placeholder:"FILE" help:"Compare with this checkpoint, or with \"embedded\", on the same videos."`
	Ignore     string           `placeholder:"CSV" help:"Frames to leave out, as rows of camera,video,first,last."`
	Evaluation evaluate.Options `embed:""`
	Input      posefile.Options `embed:""`
	Report     string           `placeholder:"FILE" help:"Also write an HTML report."`
	JSON       bool             `help:"Print the figures as JSON."`
}

// Validate keeps a slip of the hand from writing the report over the data or a checkpoint.
func (c *evalCommand) Validate() error {
	if c.Report != "" && !strings.HasPrefix(strings.ToLower(filepath.Ext(c.Report)), ".htm") {
		return fmt.Errorf("--report %q: want a name that ends in .html", c.Report)
	}
	return nil
}

func (c *evalCommand) Run(ctx context.Context) error {
	data, err := dataset.Open(c.Data, c.Input)
	if err != nil {
		return err
	}
	defer data.Close()
	if c.Ignore != "" {
		if err := data.Ignore(c.Ignore); err != nil {
			return err
		}
	}
	data.Testing, err = dataset.Readable(data.Testing)
	if err != nil {
		return err
	}
	c.Evaluation.KeepClips = c.Report != ""
	id, videos, err := c.score(ctx, data, c.Model)
	if err != nil {
		return err
	}
	result, err := evaluate.NewResult(id, c.Evaluation, videos)
	if err != nil {
		return err
	}
	if c.Baseline != "" {
		c.Evaluation.KeepClips = false
		id, baseline, err := c.score(ctx, data, c.Baseline)
		if err != nil {
			return fmt.Errorf("baseline: %w", err)
		}
		result.SetBaseline(id, videos, baseline)
	}
	if err := printAs(c.JSON, result, result.WriteText); err != nil {
		return err
	}
	if c.Report != "" {
		err = report.WriteEvaluation(c.Report, filepath.Base(c.Data), result, videos)
	}
	return cmp.Or(err, data.Skipped())
}

func (c *evalCommand) score(
	ctx context.Context, data *dataset.Dataset, checkpoint string,
) (id string, videos []evaluate.Scored, err error) {
	m, err := loadNamed(checkpoint)
	if err != nil {
		return "", nil, err
	}
	videos, err = evaluate.Score(ctx, data, m, c.Evaluation)
	return m.ID(), videos, err
}
