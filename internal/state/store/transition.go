package store

import "context"

// EndAbandonedEvent does nothing, because the store ends abandoned events by itself. It goes with its last caller.
func (s *Store) EndAbandonedEvent(context.Context, string, func(string) bool) error { return nil }

// RenewSettings is KeepSettings without settings to write back. It goes with its last caller.
func (s *Store) RenewSettings(ctx context.Context, camera string) error {
	return s.KeepSettings(ctx, camera, Settings{})
}
