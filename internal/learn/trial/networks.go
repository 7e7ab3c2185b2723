package trial

import (
	"context"
	"slices"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
)

// calibratingShare of a fold's videos calibrate the act network's probabilities instead of training it.
const calibratingShare = 0.15

// Recipe says how a fold's networks are trained. Both start from nothing, as the embedded ones may know the fold.
type Recipe struct {
	Movement train.Settings
	Acts     acttrain.Settings
	// Labelled are further videos for the act network, such as real falls and fights.
	Labelled []*acttrain.Video
}

// Fit implements the Fit of OnVideos.
func (r Recipe) Fit(ctx context.Context, videos, leftOut []*dataset.Video) (*model.Model, error) {
	m, err := train.FromScratch(ctx, videos, r.Movement, nil)
	if err != nil {
		return nil, err
	}
	network, err := r.fitActs(ctx, videos, leftOut)
	if err != nil {
		return nil, err
	}
	if err := network.AddTo(m); err != nil {
		return nil, err
	}
	// The first calibration was made with the embedded act network.
	return m, train.Calibrate(ctx, m, videos, r.Movement.Retrack)
}

func (r Recipe) fitActs(ctx context.Context, videos, leftOut []*dataset.Video) (*acts.Network, error) {
	all := without(r.Labelled, leftOut)
	for _, video := range videos {
		origin := acttrain.Origin{Source: "normal", Name: video.Name, Label: acttrain.Normal, AllNormal: true}
		read, err := acttrain.Labelled{Origin: origin, File: video.Video}.Read()
		if err != nil {
			return nil, err
		}
		all = append(all, read)
	}
	trainer := acttrain.Trainer{Settings: r.Acts}
	trainer.Training, trainer.HeldOut = acttrain.HoldOut{Labelled: calibratingShare, Normal: calibratingShare}.Split(all)
	network := acts.New(r.Acts.Seed)
	if err := trainer.Fit(ctx, network); err != nil {
		return nil, err
	}
	// Without fights to learn from, the pair layers keep their random weights.
	if !slices.ContainsFunc(trainer.Training, func(v *acttrain.Video) bool { return v.Label == acttrain.Fight }) {
		const never = -20 // as a logit
		network.Calibration[acts.Fight].Offset = never
	}
	return network, nil
}

// without drops the videos that have the name of one left out, which may be another estimator's view of it.
func without(labelled []*acttrain.Video, leftOut []*dataset.Video) []*acttrain.Video {
	names := map[string]bool{}
	for _, video := range leftOut {
		names[video.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(labelled), func(v *acttrain.Video) bool { return names[v.Name] })
}
