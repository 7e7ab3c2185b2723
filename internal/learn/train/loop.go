package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// ErrDiverged marks a run whose loss blew up.
var ErrDiverged = errors.New("training diverged")

// divergence is how many times its starting loss an epoch must end at to count as diverged.
const divergence = 10

// Schedule is how long and how fast a Loop learns.
type Schedule struct {
	Batch  int `json:"batch"`
	Epochs int `json:"epochs"`
	// Patience is the number of epochs without gain that end the run.
	Patience int     `json:"patience"`
	Rate     float64 `json:"rate"`
	// Anneal lowers the rate along half a cosine wave, to nearly nothing in the last epoch.
	Anneal bool   `json:"anneal"`
	Seed   uint64 `json:"seed"`
}

func (s Schedule) rate(epoch int) float64 {
	if !s.Anneal {
		return s.Rate
	}
	return s.Rate * (1 + math.Cos(math.Pi*float64(epoch-1)/float64(s.Epochs))) / 2
}

// Epoch is the outcome of one pass. Epoch 0 is the starting weights, and has a validation loss only.
type Epoch struct {
	Number     int     `json:"epoch"`
	Training   float64 `json:"training_loss"`
	Validation float64 `json:"validation_loss"`
	Rate       float64 `json:"rate"`
	// Took stays out of checkpoints, which a seed must decide.
	Took time.Duration `json:"-"`
}

// State is all that a run needs, with its current weights, to go on.
type State struct {
	History     []Epoch   `json:"history"`
	BestWeights []float32 `json:"best_weights"`
}

// Best returns the epoch with the lowest validation loss.
func (s *State) Best() Epoch {
	best := s.History[0]
	for _, e := range s.History {
		if e.Validation < best.Validation {
			best = e
		}
	}
	return best
}

// Loop trains any objective, with early stopping.
//
// Adam starts anew in every epoch. So an epoch depends only on the weights, the seed and its number,
// and a run that is resumed ends with the very weights of one that was never stopped.
type Loop struct {
	Schedule
	Objective nn.Objective
	// Training returns an epoch's records, which the loop shuffles in place.
	Training   func(epoch int, random *rand.Rand) [][]float32
	Validation [][]float32
	// Decay is the L2 penalty on the weights.
	Decay float64
	// Progress and AfterEpoch may be nil.
	Progress   Progress
	AfterEpoch func(*State) error
}

// Run goes on from state, which is empty for a new run, and leaves the best epoch's weights in the objective.
func (l Loop) Run(ctx context.Context, state *State) error {
	learner, weights := nn.NewLearner(l.Objective), l.Objective.Values
	if l.Progress == nil {
		l.Progress = silent{}
	}
	if len(state.History) == 0 {
		state.History = []Epoch{{Validation: learner.Loss(l.Validation)}}
		state.BestWeights = slices.Clone(weights)
	}
	for number := len(state.History); number <= l.Epochs && number-state.Best().Number <= l.Patience; number++ {
		epoch, err := l.runEpoch(ctx, learner, number)
		if err != nil {
			return err
		}
		if start := state.History[0].Validation; !(epoch.Validation <= divergence*start) {
			return fmt.Errorf("%w in epoch %d: the validation loss went from %.4g to %.4g; try a learning rate below %g",
				ErrDiverged, number, start, epoch.Validation, l.Rate)
		}
		state.History = append(state.History, epoch)
		if state.Best().Number == number {
			copy(state.BestWeights, weights)
		}
		if l.AfterEpoch != nil {
			if err := l.AfterEpoch(state); err != nil {
				return err
			}
		}
		l.Progress.Epoch(epoch, state.Best(), l.Epochs)
	}
	copy(weights, state.BestWeights)
	return nil
}

func (l Loop) runEpoch(ctx context.Context, learner *nn.Learner, number int) (Epoch, error) {
	started, random := time.Now(), rand.New(rand.NewPCG(l.Seed, uint64(number)))
	records := l.Training(number, random)
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })

	epoch, done := Epoch{Number: number, Rate: l.rate(number)}, 0
	learner.Start(epoch.Rate, l.Decay)
	for batch := range slices.Chunk(records, l.Batch) {
		if err := ctx.Err(); err != nil {
			return epoch, fmt.Errorf("stopped in epoch %d: %w", number, err)
		}
		loss, err := learner.Step(batch)
		if err != nil {
			return epoch, fmt.Errorf("epoch %d: %w", number, err)
		}
		if !(loss < math.Inf(1)) {
			return epoch, fmt.Errorf("%w in epoch %d: a batch's loss is %v; try a learning rate below %g",
				ErrDiverged, number, loss, l.Rate)
		}
		done += len(batch)
		epoch.Training += (loss - epoch.Training) * float64(len(batch)) / float64(done)
		l.Progress.Batch(epoch, float64(done)/float64(len(records)), l.Epochs)
	}
	epoch.Validation = learner.Loss(l.Validation)
	epoch.Took = time.Since(started)
	return epoch, nil
}
