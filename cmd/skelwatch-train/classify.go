package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/fit"
	"github.com/skelwatch/skelwatch/internal/learn/classify/report"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

type classifyCommands struct {
	Fit     classifyFitCommand     `cmd:"" help:"Train a classifier, and report its cross-validation."`
	Eval    classifyEvalCommand    `cmd:"" help:"Measure a classifier on test videos."`
	Relabel classifyRelabelCommand `cmd:"" help:"Tell the bystanders from the actors, and write labels to correct."`
	Compare classifyCompareCommand `cmd:"" help:"Test whether two runs differ."`
}

// classData is where the labelled videos are.
type classData struct {
	Data  []string         `arg:"" sep:"none" help:"Folders or zips, with a folder of videos for each class."`
	Poses posefile.Options `embed:""`
}

// trainingData is labelled videos and the model that goes under their classifier.
type trainingData struct {
	Classes    classData `embed:""`
	Model      string    `placeholder:"FILE" xor:"model" help:"The checkpoint to put it in (default: the embedded one)."`
	TrainModel bool      `xor:"model" help:"Train a new MPED-RNN on the Normal videos, or on all if there are none, as the paper does."`
	Anomalies  bool      `help:"The data is an anomaly data set: take its training videos as Normal and its test videos as one class."`
}

func (d trainingData) read(ctx context.Context, withTesting bool) (_ *model.Model, _ *corpus.Corpus, err error) {
	// The skeletons and records are most of the heap and stay, so by default memory would double for nothing.
	cli.CollectAt(20)
	set, err := dataset.OpenAll(d.Classes.Data, d.Classes.Poses)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	for _, folder := range set.EmptyFolders {
		logLine("warning: %s is empty, and is left out", folder)
	}
	videos := corpus.ByAnomaly(set)
	if !d.Anomalies {
		if videos, err = corpus.ByFolder(set); err != nil {
			return nil, nil, err
		}
	}
	if err := videos.CheckTraining(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", strings.Join(d.Classes.Data, ", "), err)
	}
	if !withTesting {
		videos.Testing = nil
	}
	var m *model.Model
	if d.TrainModel {
		m, err = trainUnderlying(ctx, videos.ForModel())
	} else {
		m, err = loadNamed(cmp.Or(d.Model, "embedded"))
	}
	if err != nil {
		return nil, nil, err
	}
	c, err := videos.Read(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	logLine("%d training trajectories; %d are too short to classify", len(c.Training), c.TooShort)
	return m, c, nil
}

// trainUnderlying trains a model as fit does by default.
func trainUnderlying(ctx context.Context, videos []*dataset.Video) (*model.Model, error) {
	s, err := train.Preset("default")
	if err != nil {
		return nil, err
	}
	logLine("training the model underneath on %d videos", len(videos))
	display := train.NewDisplay(os.Stderr)
	defer display.Close()
	m, err := train.FromScratch(ctx, videos, s, display)
	if err != nil {
		return nil, fmt.Errorf("the model underneath: %w", err)
	}
	// The folders are classes, not cameras.
	return m, pipeline.ForgetCameras(m)
}

// classReport is how a report is given.
type classReport struct {
	Labels    string `type:"existingfile" placeholder:"CSV" help:"Corrected labels, as classify relabel writes them."`
	Confusion string `placeholder:"FILE" help:"Draw the confusion matrix in this .png, .svg or .pdf file."`
	JSON      bool   `name:"json" help:"Print the report as JSON."`
}

func (f classReport) correct(c *corpus.Corpus) error {
	if f.Labels == "" {
		return nil
	}
	return c.ReadLabels(f.Labels)
}

func (f classReport) print(r *report.Report) error {
	if err := printAs(f.JSON, r, r.Print); err != nil || f.Confusion == "" {
		return err
	}
	return r.DrawConfusion(f.Confusion)
}

type classifyFitCommand struct {
	Training trainingData `embed:""`
	Out      string       `required:"" placeholder:"FILE" help:"Checkpoint to write: the model and its classifier."`
	Relabel  string       `enum:"auto,mixture,silhouette,none" default:"auto" help:"How to tell bystanders from actors where there is a Normal class: ${enum}."`
	Force    bool         `help:"Write a classifier even if it misses a class entirely."`
	Settings fit.Settings `embed:""`
	Report   classReport  `embed:""`
}

func (c *classifyFitCommand) Run(ctx context.Context) error {
	if err := (outputFlags{Out: c.Out}).Validate(); err != nil {
		return err
	}
	if err := checkNotTestVideos(c.Training.Classes.Data); err != nil {
		return err
	}
	m, people, err := c.Training.read(ctx, false)
	if err != nil {
		return err
	}
	threshold, err := c.relabel(ctx, m, people)
	if err != nil {
		return err
	}
	if err := c.Report.correct(people); err != nil {
		return err
	}
	section, err := fit.Run(ctx, m, people, c.Settings, logLine)
	if err != nil {
		return err
	}
	section.Threshold = threshold
	r, err := report.CrossValidate(ctx, classify.New(m, section), people.Training)
	if err != nil {
		return err
	}
	if err := r.Failure(); err != nil && !c.Force {
		return errors.Join(c.Report.print(r),
			fmt.Errorf("%w, so %s was not written: add videos of that class, or pass --force", err, c.Out))
	}
	if m, err = section.Attach(m); err != nil {
		return err
	}
	if err := m.Save(c.Out); err != nil {
		return err
	}
	return c.Report.print(r)
}

// relabel tells the bystanders by their scores and returns the threshold, or leaves that to the training and returns 0.
func (c *classifyFitCommand) relabel(ctx context.Context, m *model.Model, people *corpus.Corpus) (float64, error) {
	if c.Relabel == "none" || !corpus.HasNormal(people.Training) {
		return 0, nil
	}
	split := c.Relabel
	if split == "auto" {
		// Corrections are made to the mixture's labels, and the paper's recipes go with the paper's method.
		if c.Settings.Linear() && !c.Settings.NoNormal && !c.Training.Anomalies && c.Report.Labels == "" {
			c.Settings.WholeVideos = true
			return 0, nil
		}
		split = corpus.Mixture
	}
	relabelling, err := people.Relabel(ctx, m, split)
	if err != nil {
		return 0, err
	}
	return relabelling.Threshold, report.PrintRelabelling(os.Stderr, relabelling)
}

type classifyEvalCommand struct {
	Classes classData   `embed:""`
	Model   string      `placeholder:"FILE" help:"A checkpoint from classify fit."`
	Report  classReport `embed:""`
}

func (c *classifyEvalCommand) Run(ctx context.Context) (err error) {
	m, classifier, err := classify.Load(c.Model)
	if err != nil {
		return err
	}
	set, err := dataset.OpenAll(c.Classes.Data, c.Classes.Poses)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	videos, err := corpus.ByFolder(set, classifier.Names...)
	if err != nil {
		return err
	}
	if classifier.Videos == nil && len(videos.Testing) == 0 {
		return errors.New("this classifier does not record which videos it learned from: " +
			"put those that it did not under a folder named testing")
	}
	people, err := videos.ForTesting(classifier.Resolution).Read(ctx, m)
	if err != nil {
		return err
	}
	// A corrected label may name a class that has no test folder.
	people.Classes = append(people.Classes, classifier.Names...)
	if classifier.Threshold > 0 {
		if err := corpus.Label(ctx, m, people.Testing, classifier.Threshold); err != nil {
			return err
		}
	}
	if err := c.Report.correct(people); err != nil {
		return err
	}
	r, err := report.Test(ctx, classifier, people, classifier.WholeVideos && c.Report.Labels == "")
	if err != nil {
		return err
	}
	return cmp.Or(c.Report.print(r), r.Failure())
}

type classifyRelabelCommand struct {
	Training  trainingData `embed:""`
	Out       string       `required:"" placeholder:"CSV" help:"Labels to write, for classify fit --labels."`
	Split     string       `enum:"mixture,silhouette" default:"mixture" help:"The split that the labels follow: ${enum}."`
	Histogram string       `placeholder:"FILE" help:"Draw the scores in this .png, .svg or .pdf file."`
	Force     bool         `help:"Overwrite --out, and any corrections in it."`
	JSON      bool         `name:"json" help:"Print the report as JSON."`
}

func (c *classifyRelabelCommand) Run(ctx context.Context) error {
	if err := (outputFlags{Out: c.Out}).Validate(); err != nil {
		return err
	}
	if _, err := os.Stat(c.Out); err == nil && !c.Force {
		return fmt.Errorf("%s exists and may hold corrections: choose another --out, or pass --force", c.Out)
	}
	m, people, err := c.Training.read(ctx, true)
	if err != nil {
		return err
	}
	r, err := people.Relabel(ctx, m, c.Split)
	if err != nil {
		return err
	}
	if err := people.WriteLabels(c.Out); err != nil {
		return err
	}
	asText := func(w io.Writer) error { return report.PrintRelabelling(w, r) }
	if err := printAs(c.JSON, r, asText); err != nil || c.Histogram == "" {
		return err
	}
	return report.DrawScores(c.Histogram, r, people.Training)
}

type classifyCompareCommand struct {
	First  string `arg:"" help:"The --json output of classify fit or classify eval."`
	Second string `arg:"" help:"The same of another run."`
	JSON   bool   `name:"json" help:"Print the comparison as JSON."`
}

func (c *classifyCompareCommand) Run() error {
	first, errFirst := report.Read(c.First)
	second, errSecond := report.Read(c.Second)
	if err := errors.Join(errFirst, errSecond); err != nil {
		return err
	}
	comparison, err := report.Compare(first, second)
	if err != nil {
		return err
	}
	return printAs(c.JSON, comparison, comparison.Print)
}
