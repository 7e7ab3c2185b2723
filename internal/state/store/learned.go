package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
)

// ErrDamaged is the error for a record that cannot be decoded, and may be replaced.
var ErrDamaged = errors.New("damaged record")

// Learned is what one camera has learned under one model.
type Learned struct {
	// Calibration is in the calibration package's own versioned form.
	Calibration []byte `json:"calibration"`
	// History is of calibrated scores, and PlainHistory of plain ones.
	History      event.History `json:"history"`
	PlainHistory event.History `json:"plain_history,omitzero"`
	// Reset is the camera's reset time as the writer knew it. A later one voids the record.
	Reset time.Time `json:"reset"`
	Saved time.Time `json:"saved"`
}

// IsVoid reports whether the camera has been reset since it learned this.
func (l *Learned) IsVoid(settings Settings) bool {
	return l.Reset.Before(settings.GetResetTime().AsTime())
}

// PutLearned replaces what a camera has learned under a model.
func (s *Store) PutLearned(ctx context.Context, camera, model string, learned *Learned) error {
	data, err := json.Marshal(learned)
	if err != nil {
		return err
	}
	return s.learned.putBytes(ctx, token(camera)+"."+token(model), data)
}

// Learned returns what a camera has learned under a model, or nil if there is nothing.
func (s *Store) Learned(ctx context.Context, camera, model string) (*Learned, error) {
	r, err := s.learned.last(ctx, token(camera)+"."+token(model))
	if err != nil {
		return nil, optional(err)
	}
	data, err := r.bytes()
	if err != nil {
		return nil, err
	}
	var stored struct {
		Learned
		// Plain marks an older record, whose one history is of plain scores.
		Plain bool `json:"plain"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if stored.Plain {
		stored.PlainHistory = stored.History
		stored.History = event.History{}
	}
	return &stored.Learned, nil
}
