package train

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc64"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// ErrTooLittleData marks data that no useful network can be trained on.
var ErrTooLittleData = errors.New("too little data")

// minWindows is about twelve seconds of one person.
const minWindows = 300

// Data is trajectories as scaled features. Windows are views of them, so memory follows rows.
type Data struct {
	trajectories [][]float32
	scaler       model.Scaler
	Summary      DataSummary
}

// DataSummary describes the trajectories that were long enough to train on.
type DataSummary struct {
	Trajectories int `json:"trajectories"`
	TooShort     int `json:"trajectories_too_short"`
	Rows         int `json:"rows"`
	// Fingerprint is a checksum of the features.
	Fingerprint string `json:"fingerprint"`
}

// Load reads trajectories in m's resolution and frame rate. With fitScaler, m gets a scaler that is fitted to them.
func Load(
	ctx context.Context, m *model.Model, trajectories iter.Seq2[pose.Trajectory, error], fitScaler bool,
) (*Data, error) {
	d, checksum := &Data{}, crc64.New(crc64.MakeTable(crc64.ISO))
	for t, err := range trajectories {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(t.Skeletons) < m.Window {
			d.Summary.TooShort++
			continue
		}
		rows := m.UnscaledFeatures(t.Skeletons)
		if err := binary.Write(checksum, binary.LittleEndian, rows); err != nil {
			return nil, err
		}
		d.trajectories = append(d.trajectories, rows)
		d.Summary.Rows += len(t.Skeletons)
	}
	d.Summary.Trajectories = len(d.trajectories)
	d.Summary.Fingerprint = fmt.Sprintf("%016x", checksum.Sum64())

	if fitScaler {
		m.Scaler = model.FitScaler(d.trajectories)
	}
	d.scaler = m.Scaler
	for _, rows := range d.trajectories {
		for row := range slices.Chunk(rows, model.FeatureSize) {
			d.scaler.Apply(row)
		}
	}
	return d, nil
}

// split deals out whole trajectories, so that no validation window overlaps a training one.
func (d *Data) split(s Settings) (training, validation [][]float32, err error) {
	tooShort := func(rows []float32) bool { return len(rows) < shortest(s.Shape)*model.FeatureSize }
	usable := slices.DeleteFunc(slices.Clone(d.trajectories), tooShort)
	count := len(windowsOf(usable, s.Shape, 1, 0))
	if len(usable) < 2 || count < minWindows {
		return nil, nil, fmt.Errorf("%w: %d trajectories have the %d rows that a window needs (%d are shorter) "+
			"and give %d windows; training needs at least 2 trajectories and %d windows", ErrTooLittleData,
			len(usable), shortest(s.Shape), d.Summary.TooShort+len(d.trajectories)-len(usable), count, minWindows)
	}
	rand.New(rand.NewPCG(s.Seed, 0)).Shuffle(len(usable), func(i, j int) { usable[i], usable[j] = usable[j], usable[i] })
	held := min(max(int(math.Round(s.HeldOut*float64(len(usable)))), 1), len(usable)-1)
	return usable[held:], usable[:held], nil
}

// shortest is the fewest rows that give a loss.
func shortest(s model.Shape) int {
	if s.PredictOnly {
		return s.Window + 1
	}
	return s.Window
}

// windowsOf returns every stride-th window, each with as much of its future as there is.
// The count runs on across trajectories, so short ones get no more than their share.
func windowsOf(trajectories [][]float32, s model.Shape, stride, first int) (windows [][]float32) {
	for _, rows := range trajectories {
		length := len(rows) / model.FeatureSize
		starts := length - shortest(s) + 1
		for ; first < starts; first += stride {
			windows = append(windows, rows[first*model.FeatureSize:min(first+s.Window+s.Horizon, length)*model.FeatureSize])
		}
		first -= starts
	}
	return windows
}
