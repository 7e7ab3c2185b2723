package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
)

// fallenRecord is who is on the ground on a camera. It stands among the calibrations, but belongs to no model.
type fallenRecord struct {
	Fallen []event.Fallen `json:"fallen"`
	// Deleted is the camera's deletion time as the writer knew it. The sweep reads it as Learned.Reset.
	Deleted time.Time `json:"reset"`
	Saved   time.Time `json:"saved"`
}

func fallenKey(camera string) string { return token(camera) + "." + token("fallen") }

// PutFallen replaces who is on the ground on a camera that has these settings.
func (s *Store) PutFallen(ctx context.Context, camera string, settings Settings, fallen []event.Fallen) error {
	data, err := json.Marshal(fallenRecord{fallen, settings.Deleted, time.Now()})
	if err != nil {
		return err
	}
	return s.learned.putBytes(ctx, fallenKey(camera), data)
}

// Fallen returns who was on the ground when a camera last streamed, unless that is long ago or it has been deleted.
func (s *Store) Fallen(ctx context.Context, camera string, settings Settings) ([]event.Fallen, error) {
	r, err := s.learned.last(ctx, fallenKey(camera))
	if err != nil {
		return nil, optional(err)
	}
	data, err := r.bytes()
	if err != nil {
		return nil, err
	}
	var stored fallenRecord
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if stored.Deleted.Before(settings.Deleted) || time.Since(stored.Saved) > event.FallenMemory {
		return nil, nil
	}
	return stored.Fallen, nil
}

// IsInterruptedDown reports whether an event ended while its person was still on the ground.
func IsInterruptedDown(e *pb.Event) bool {
	return e.GetKind() == string(event.Down) && e.GetInterrupted()
}
