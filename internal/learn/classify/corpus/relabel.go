package corpus

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
)

// The ways to split scores into normal and abnormal.
const (
	Mixture    = "mixture"
	Silhouette = "silhouette"
)

// Relabelling tells what each way of splitting the training trajectories' scores does to their labels.
type Relabelling struct {
	// Chosen names the split that the labels follow, and Threshold is its threshold.
	Chosen    string        `json:"chosen"`
	Threshold float64       `json:"threshold"`
	Splits    []Split       `json:"splits"`
	Mixture   stats.Mixture `json:"mixture"`
}

// Split is one threshold, above which a trajectory is abnormal.
type Split struct {
	Name       string  `json:"name"`
	Threshold  float64 `json:"threshold"`
	Silhouette float64 `json:"silhouette"`
	// KeptAbnormal and Moved count the trajectories of other videos, KeptNormal and Dropped those of Normal ones.
	KeptAbnormal int `json:"kept_abnormal"`
	Moved        int `json:"moved"`
	KeptNormal   int `json:"kept_normal"`
	Dropped      int `json:"dropped"`
	// Agreement is nil without frame masks.
	Agreement *Agreement `json:"agreement,omitempty"`
}

// Agreement compares the trajectories kept as abnormal with those that spend most of their frames in an anomaly.
// A mask marks frames and not people, so the bystanders of an anomaly count as anomalous.
type Agreement struct {
	Trajectories int `json:"trajectories"`
	Anomalous    int `json:"anomalous"`
	stats.Rates
	// FramesCovered is the share of the anomalous frames that hold a trajectory kept as abnormal.
	FramesCovered float64 `json:"frames_covered"`
}

// score gives each trajectory the mean reconstruction error of its windows.
func score(ctx context.Context, m *model.Model, trajectories []*Trajectory) error {
	if m.PredictOnly || m.Architecture == model.Autoencoder {
		return errors.New("relabelling needs a recurrent model that reconstructs its windows, and this one does not")
	}
	reader := classify.NewReader(m, &classify.Section{Recipe: classify.Encoded})
	for _, t := range trajectories {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.Score = reader.ReconstructionError(t.Runs)
	}
	return nil
}

// Relabel splits the training trajectories' scores both ways, and labels all trajectories by the chosen split.
func (c *Corpus) Relabel(ctx context.Context, m *model.Model, chosen string) (*Relabelling, error) {
	trajectories := c.Training
	if !HasNormal(trajectories) {
		return nil, errors.New("relabelling needs training videos in a folder named Normal, and videos of another class")
	}
	if err := score(ctx, m, trajectories); err != nil {
		return nil, err
	}
	values := make([]float64, len(trajectories))
	for i, t := range trajectories {
		values[i] = t.Score
	}
	scores, err := stats.NewScores(values)
	if err != nil {
		return nil, fmt.Errorf("relabelling: %w", err)
	}
	r := &Relabelling{Chosen: chosen, Mixture: scores.FitMixture()}
	r.Splits = []Split{
		{Name: Mixture, Threshold: scores.MixtureThreshold(r.Mixture)},
		{Name: Silhouette, Threshold: scores.BestThreshold()},
	}
	for i := range r.Splits {
		split := &r.Splits[i]
		split.Silhouette = scores.Silhouette(split.Threshold)
		split.Agreement = agreement(trajectories, split.Threshold)
		split.count(trajectories)
		if split.Name == chosen {
			r.Threshold = split.Threshold
		}
	}
	label(trajectories, r.Threshold)
	return r, Label(ctx, m, c.Testing, r.Threshold)
}

// HasNormal reports whether there are both Normal videos and others.
func HasNormal(trajectories []*Trajectory) bool {
	return slices.ContainsFunc(trajectories, func(t *Trajectory) bool { return t.Folder == classify.Normal }) &&
		slices.ContainsFunc(trajectories, func(t *Trajectory) bool { return t.Folder != classify.Normal })
}

// Label scores trajectories and labels them by a threshold that was chosen on others.
func Label(ctx context.Context, m *model.Model, trajectories []*Trajectory, threshold float64) error {
	err := score(ctx, m, trajectories)
	label(trajectories, threshold)
	return err
}

func label(trajectories []*Trajectory, threshold float64) {
	for i, label := range labelsAt(trajectories, threshold) {
		trajectories[i].Label = label
	}
}

// labelsAt makes every normal trajectory Normal, and drops the abnormal ones of Normal videos. But a video of another
// class keeps its highest trajectory, as somebody in it must be the actor, and a guard's labels stay as they are.
func labelsAt(trajectories []*Trajectory, threshold float64) []string {
	actors := map[string]*Trajectory{}
	for _, t := range trajectories {
		if actor := actors[t.Video]; t.Folder != classify.Normal && (actor == nil || t.Score > actor.Score) {
			actors[t.Video] = t
		}
	}
	labels := make([]string, len(trajectories))
	for i, t := range trajectories {
		switch {
		case t.Reviewed || actors[t.Video] == t:
			labels[i] = t.Folder
		case t.Score <= threshold:
			labels[i] = classify.Normal
		case t.Folder == classify.Normal:
			labels[i] = Dropped
		default:
			labels[i] = t.Folder
		}
	}
	return labels
}

func (s *Split) count(trajectories []*Trajectory) {
	for i, label := range labelsAt(trajectories, s.Threshold) {
		switch {
		case label == Dropped:
			s.Dropped++
		case trajectories[i].Folder == classify.Normal:
			s.KeptNormal++
		case label == classify.Normal:
			s.Moved++
		default:
			s.KeptAbnormal++
		}
	}
}

func agreement(trajectories []*Trajectory, threshold float64) *Agreement {
	var a Agreement
	var kept, right, anomalousFrames, covered int
	uncovered := map[string][]bool{} // by video
	labels := labelsAt(trajectories, threshold)
	for i, t := range trajectories {
		if t.mask == nil || t.Folder == classify.Normal {
			continue
		}
		if uncovered[t.Video] == nil {
			uncovered[t.Video] = slices.Clone(t.mask)
			anomalousFrames += countSet(t.mask)
		}
		first := min(t.First, int64(len(t.mask)))
		end := min(t.Last+1, int64(len(t.mask)))
		anomalous := 2*countSet(t.mask[first:end]) > int(t.Last+1-t.First)
		a.Trajectories++
		if anomalous {
			a.Anomalous++
		}
		if labels[i] == t.Folder {
			kept++
			if anomalous {
				right++
			}
			covered += countSet(uncovered[t.Video][first:end])
			clear(uncovered[t.Video][first:end])
		}
	}
	if a.Trajectories == 0 {
		return nil
	}
	a.Rates = stats.NewRates(right, kept, a.Anomalous)
	a.FramesCovered = stats.Ratio(covered, anomalousFrames)
	return &a
}

func countSet(mask []bool) (count int) {
	for _, set := range mask {
		if set {
			count++
		}
	}
	return count
}
