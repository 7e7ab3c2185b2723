package acttrain

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model/acts"
)

// HoldOut is the shares of the videos that are not learned from. They calibrate the probabilities.
type HoldOut struct {
	Labelled float64 `group:"Training" name:"hold-out" default:"0.15" help:"Share of the videos that calibrate the probabilities instead of being learned from." json:"labelled"`
	Normal   float64 `group:"Training" name:"hold-out-normal" default:"0.15" help:"The same for the videos of --normal." json:"normal"`
}

// Validate reports a share that is none.
func (h HoldOut) Validate() error {
	if h.Labelled >= 0 && h.Labelled < 1 && h.Normal >= 0 && h.Normal < 1 {
		return nil
	}
	return fmt.Errorf("--hold-out is %v and --hold-out-normal %v: want shares from 0 to less than 1", h.Labelled, h.Normal)
}

// Holds reports whether a video is held out. It goes by the name alone, so two pose estimators'
// versions of one video are held out together.
func (h HoldOut) Holds(o Origin) bool {
	share := h.Labelled
	if o.AllNormal {
		share = h.Normal
	}
	return float64(hashOf(o.Name)) < share*math.MaxUint32
}

// Split parts the videos into those to learn from and those held out.
func (h HoldOut) Split(videos []*Video) (training, heldOut []*Video) {
	for _, v := range videos {
		if h.Holds(v.Origin) {
			heldOut = append(heldOut, v)
		} else {
			training = append(training, v)
		}
	}
	return training, heldOut
}

// Record says how a network was trained. It is stored with it.
type Record struct {
	Settings Settings `json:"settings"`
	HoldOut  HoldOut  `json:"hold_out"`
	// Videos counts those that it learned from, by source and label.
	Videos map[string]map[Label]int `json:"videos"`
	// Names holds a short hash of each of those videos' source and name, so that no test takes them for new ones.
	Names []uint32 `json:"names"`
}

// NewRecord describes a run.
func NewRecord(r Trainer, holdOut HoldOut) Record {
	record := Record{Settings: r.Settings, HoldOut: holdOut, Videos: map[string]map[Label]int{}}
	for _, v := range r.Training {
		if record.Videos[v.Source] == nil {
			record.Videos[v.Source] = map[Label]int{}
		}
		record.Videos[v.Source][v.Label]++
		record.Names = append(record.Names, v.hash())
	}
	slices.Sort(record.Names)
	record.Names = slices.Compact(record.Names)
	return record
}

// LearnedFrom reports whether a video was trained on. It knows a source by its name, with or without ".zip".
func (r Record) LearnedFrom(o Origin) bool {
	_, found := slices.BinarySearch(r.Names, o.hash())
	return found
}

func (o Origin) hash() uint32 { return hashOf(o.Source + "/" + o.Name) }

func hashOf(text string) uint32 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint32(sum[:])
}

// RecordOf returns a network's record, which is empty if it has none.
func RecordOf(n *acts.Network) (record Record, err error) {
	if len(n.Record) > 0 {
		err = json.Unmarshal(n.Record, &record)
	}
	return record, err
}
