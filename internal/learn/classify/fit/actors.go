package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// actorRounds is how often the actors are chosen anew.
const actorRounds = 2

// trainOnVideos is multiple-instance learning (Andrews et al., 2002). It starts with everybody under their video's
// class, and then alternates between training and asking the folds who the actors are in the videos they hold out.
func (t *trainer) trainOnVideos(ctx context.Context, section *classify.Section) error {
	var doubtful []corpus.Case
	for _, video := range corpus.Cases(t.trajectories, true) {
		for _, person := range video.People {
			person.Label = video.Label
		}
		if video.Label != classify.Normal && len(video.People) > 1 && !video.People[0].Reviewed {
			doubtful = append(doubtful, video)
		}
	}
	for round := 0; ; round++ {
		if err := t.trainFolds(ctx, section); err != nil || round == actorRounds || len(doubtful) == 0 {
			return err
		}
		classifier := classify.New(t.model, *section)
		for _, video := range doubtful {
			labelActors(classifier, video)
		}
	}
}

// labelActors keeps the video's class for its likeliest actor, and for those who are nearly as likely.
// Those who look Normal become so, and the rest are not learned from.
func labelActors(c *classify.Classifier, video corpus.Case) {
	const nearlyAsLikely = 0.9
	class, normal := slices.Index(c.Names, video.Label), slices.Index(c.Names, classify.Normal)
	fold := video.Fold()
	if fold == corpus.NeverHeldOut {
		fold = classify.AllFolds
	}
	logOdds := make([]float64, len(video.People))
	for i, person := range video.People {
		logits := classify.Mean(c.Logits(person.Runs, fold))
		logOdds[i] = logits[class] - logits[normal]
	}
	likeliest := floats.MaxIdx(logOdds)
	for i, person := range video.People {
		switch {
		case i == likeliest || logOdds[i] > 0 && logOdds[i] >= nearlyAsLikely*logOdds[likeliest]:
			person.Label = video.Label
		case logOdds[i] < 0:
			person.Label = classify.Normal
		default:
			person.Label = corpus.Dropped
		}
	}
}
