package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/internal/event/alarm"
)

// ErrDamaged is the error for a record that cannot be decoded, and may be replaced.
var ErrDamaged = errors.New("damaged record")

// Learned is what one camera has learned under one model.
type Learned struct {
	// Calibration is in the calibration package's own versioned form.
	Calibration []byte        `json:"calibration"`
	History     alarm.History `json:"history"`
	// Plain says that History is of plain scores.
	Plain bool `json:"plain"`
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
	var learned Learned
	if err := json.Unmarshal(data, &learned); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return &learned, nil
}
