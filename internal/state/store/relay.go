package store

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
)

// relaySubject carries questions between replicas. No stream holds it, so nothing on it is stored.
const relaySubject = "skelwatch.live"

// Shared reports whether other replicas may be using the same store.
func (s *Store) Shared() bool { return s.embedded == nil }

// AskReplicas sends a question to every replica, this one included, and returns the first answer.
func (s *Store) AskReplicas(ctx context.Context, question []byte) ([]byte, error) {
	answer, err := s.conn.RequestWithContext(ctx, relaySubject, question)
	if err != nil {
		return nil, fmt.Errorf("ask the replicas: %w", err)
	}
	return answer.Data, nil
}

// AnswerReplicas calls handle with each question of AskReplicas, one at a time, until the store is closed.
// The handler may answer later, from another goroutine, or not at all.
func (s *Store) AnswerReplicas(handle func(question []byte, answer func([]byte) error)) error {
	_, err := s.conn.Subscribe(relaySubject, func(m *nats.Msg) { handle(m.Data, m.Respond) })
	if err != nil {
		return fmt.Errorf("listen to the replicas: %w", err)
	}
	return nil
}
