package pipeline

import "github.com/skelwatch/skelwatch/model"

// spareRows lets a track's rows be moved up once in so many frames, not in each.
const spareRows = 3

// keeping is how live tracks hold their rows, which are most of a camera's memory.
//
// The default score compares the newest row with a prediction from the rows that are a horizon old and more.
// So a row is embedded only at that age, and then over its features, which are no longer needed.
type keeping struct {
	details model.Detail
	// span rows of rowSize floats are kept. Each is embedded when it is delay rows old.
	span, rowSize, delay int
	// spare holds some tracks of people who have left, so that no camera keeps enough for its busiest moment.
	spare chan *track
}

func newKeeping(m *model.Model, details model.Detail) keeping {
	k := keeping{details: details, span: m.Window + m.Horizon, rowSize: m.RowSize(), spare: make(chan *track, 256)}
	if details == model.NewestOnly && m.Horizon > 0 {
		k.details, k.rowSize, k.delay = details|model.Overlaid, m.OverlaidRowSize(), m.Horizon
	}
	return k
}

func (k *keeping) take() *track {
	select {
	case t := <-k.spare:
		return t
	default:
		return &track{rowSize: k.rowSize, rows: make([]float32, 0, (k.span+spareRows)*k.rowSize)}
	}
}

func (k *keeping) giveBack(t *track) {
	t.count = 0
	select {
	case k.spare <- t:
	default:
	}
}

// appendWhole appends a track's span as rows of the model's own size, and lists those that are not embedded yet.
// It must not outgrow the memory of whole.
func (k *keeping) appendWhole(whole []float32, unembedded [][]float32, t *track, rowSize int) ([]float32, [][]float32) {
	for ago := k.span - 1; ago >= 0; ago-- {
		row := whole[len(whole):][:rowSize]
		if whole = whole[:len(whole)+rowSize]; ago >= k.delay && k.delay > 0 {
			copy(row[model.FeatureSize:], t.newest(ago, 1))
			continue
		}
		if copy(row, t.newest(ago, 1)); ago < k.delay {
			unembedded = append(unembedded, row)
		}
	}
	return whole, unembedded
}
