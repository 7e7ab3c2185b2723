package corpus

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// NeverHeldOut is the fold of a class's only video, without which the class could not be learned.
const NeverHeldOut = -1

// AssignFolds sets each trajectory's Fold, as in stratified group k-fold: a video's trajectories stay together,
// and each class's videos are spread evenly. It returns a hash of the split,
// and the classes that are never held out.
func AssignFolds(trajectories []*Trajectory, folds int, seed uint64) (split string, unvalidated []string, err error) {
	videosOf := map[string]map[string]bool{} // by label
	for _, t := range trajectories {
		if videosOf[t.Label] == nil {
			videosOf[t.Label] = map[string]bool{}
		}
		videosOf[t.Label][t.Video] = true
	}
	// Rare classes go first, so that the bystanders in their videos do not decide where those videos go.
	labels := slices.Sorted(maps.Keys(videosOf))
	slices.SortStableFunc(labels, func(a, b string) int { return len(videosOf[a]) - len(videosOf[b]) })

	random := rand.New(rand.NewPCG(seed, 0))
	hash := sha256.New()
	foldOf, dealt := map[string]int{}, 0
	for _, label := range labels {
		videos := slices.Sorted(maps.Keys(videosOf[label]))
		random.Shuffle(len(videos), func(i, j int) { videos[i], videos[j] = videos[j], videos[i] })
		if len(videos) == 1 {
			foldOf[videos[0]] = NeverHeldOut
			unvalidated = append(unvalidated, label)
		}
		for _, video := range videos {
			if _, done := foldOf[video]; !done {
				foldOf[video] = dealt % folds
				dealt++
				_, _ = fmt.Fprintln(hash, video)
			}
		}
	}
	if dealt < folds {
		return "", nil, fmt.Errorf("%d folds need %d videos to hold out, and there are %d, "+
			"as a class's only video cannot be: add videos or lower --folds", folds, folds, dealt)
	}
	for _, t := range trajectories {
		t.Fold = foldOf[t.Video]
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil)), unvalidated, nil
}
