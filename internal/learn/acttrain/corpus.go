package acttrain

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// Inputs name labelled videos. Commands embed them as flags.
type Inputs struct {
	Data   []string         `arg:"" optional:"" help:"Folders or zips. The folder around a video is its label: Normal, Fall, Fight, Run or Ride. Any other name means neither a fall nor a fight."`
	Normal []string         `placeholder:"DATA" sep:"none" help:"Videos that are all normal, whatever their folders are called."`
	Rules  []Rule           `name:"label" placeholder:"LABEL=REGEXP" sep:"none" help:"Give this label to the videos whose path matches."`
	Poses  posefile.Options `embed:""`

	// Skipped, if set, collects the errors of videos that cannot be read, and the others are done all the same.
	Skipped *error `kong:"-"`
}

// Rule overrides the label of the videos whose path, with the input's name before it, matches a pattern.
type Rule struct {
	Label   Label
	Pattern *regexp.Regexp
}

// UnmarshalText reads LABEL=REGEXP.
func (r *Rule) UnmarshalText(text []byte) (err error) {
	label, pattern, found := strings.Cut(string(text), "=")
	r.Label = Label(strings.ToLower(label))
	if !found || !slices.Contains(Labels, r.Label) {
		return fmt.Errorf("%q: want LABEL=REGEXP, with a label among %v", text, Labels)
	}
	r.Pattern, err = regexp.Compile(pattern)
	return err
}

// Labelled is a video that has not been read yet.
type Labelled struct {
	Origin
	File *posefile.Video
}

// Each calls visit for the videos that choose takes from each input, several at a time.
// It returns the results that are not nil, in order.
func Each[T any](
	ctx context.Context, in Inputs, choose func(*dataset.Dataset) []*dataset.Video, visit func(Labelled) (*T, error),
) (results []*T, err error) {
	for i, name := range slices.Concat(in.Data, in.Normal) {
		set, err := in.open(name)
		if err != nil {
			return nil, err
		}
		defer set.Close()
		videos := choose(set)
		found := make([]*T, len(videos))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for j, video := range videos {
			group.Go(func() (err error) {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				found[j], err = visit(in.label(sourceName(name), video.Video, i >= len(in.Data)))
				return video.Skip(err)
			})
		}
		if err := cmp.Or(group.Wait(), in.noteSkipped(set.Skipped())); err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return slices.DeleteFunc(results, func(result *T) bool { return result == nil }), nil
}

// open gives --resolution only to an input that states none, since the inputs come from many cameras.
func (in Inputs) open(name string) (*dataset.Dataset, error) {
	stated := in.Poses
	stated.Resolution = pose.Resolution{}
	set, err := dataset.Open(name, stated)
	if err != nil {
		return nil, err
	}
	lacking := func(v *dataset.Video) bool { return v.Video != nil && v.Resolution == stated.Resolution }
	if !slices.ContainsFunc(slices.Concat(set.Training, set.Testing), lacking) {
		return set, nil
	}
	if err := set.Close(); err != nil {
		return nil, err
	}
	return dataset.Open(name, in.Poses)
}

func (in Inputs) noteSkipped(skipped error) error {
	if in.Skipped == nil {
		return skipped
	}
	*in.Skipped = errors.Join(*in.Skipped, skipped)
	return nil
}

func sourceName(input string) string { return strings.TrimSuffix(filepath.Base(input), ".zip") }

func (in Inputs) label(source string, video *posefile.Video, allNormal bool) Labelled {
	l := Labelled{Origin{Source: source, Name: video.Name, Label: LabelOf(video.Class()), AllNormal: allNormal}, video}
	if allNormal {
		l.Label = Normal
	}
	in.relabel(&l.Origin, video.Path)
	return l
}

func (in Inputs) relabel(o *Origin, path string) {
	for _, rule := range in.Rules {
		if rule.Pattern.MatchString(o.Source + "/" + path) {
			o.Label = rule.Label
		}
	}
}

// Load reads the inputs' training videos. Those in a folder named testing, or with frame labels, are never read.
func (in Inputs) Load(ctx context.Context) ([]*Video, error) {
	return Each(ctx, in, func(set *dataset.Dataset) []*dataset.Video { return set.Training }, Labelled.Read)
}

// LoadMocap films a folder or a zip of motion captures from random angles. They are labelled Other, or by the rules.
func (in Inputs) LoadMocap(name string) ([]*Video, error) {
	files := os.DirFS(name)
	if strings.EqualFold(filepath.Ext(name), ".zip") {
		archive, err := zip.OpenReader(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		defer archive.Close()
		files = archive
	}
	captures, err := readCaptures(sourceName(name), files)
	for i := range captures {
		in.relabel(&captures[i].Origin, captures[i].Name)
	}
	return filmAll(captures), err
}
