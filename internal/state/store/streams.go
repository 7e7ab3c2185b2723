package store

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// epochMetadata names the random text that a stream gets when it is created.
const epochMetadata = "skelwatch.epoch"

var errNoLeader = errors.New("the NATS cluster has no leader for it")

// epoch tells a stream from an earlier one of the same name, whose sequence numbers mean nothing in this one.
// It is empty for a stream that the first release made.
func (t *table) epoch() string { return epochOf(t.latest.Load()) }

func epochOf(info *jetstream.StreamInfo) string {
	if info == nil {
		return ""
	}
	return info.Config.Metadata[epochMetadata]
}

// lookUp asks for the table's stream, and notes what it says of itself. It does not wait for the set-up.
func (t *table) lookUp(ctx context.Context) (jetstream.Stream, error) {
	stream, err := t.store.js.Stream(ctx, t.config.Name)
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	// Without a leader any copy answers, however far behind it is.
	if info.Config.Replicas > 1 && info.Cluster != nil && info.Cluster.Leader == "" {
		return stream, errNoLeader
	}
	t.latest.Store(info)
	return stream, nil
}

// setUp creates the table's stream, or brings its configuration up to date.
func (t *table) setUp(ctx context.Context) error {
	if t.store.embedded != nil && ctx.Err() == nil {
		// Close must wait for this request: a stream that is made while its server stops is never closed.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := t.lookUp(ctx)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		config := t.config
		config.Metadata = map[string]string{epochMetadata: rand.Text()[:10]}
		stream, err = t.configure(ctx, t.store.js.CreateStream, config)
	case errors.Is(err, errNoLeader):
		// Its copies can still answer direct reads. The next check reports the rest.
		err = nil
	case err == nil:
		// An update syncs to disk, which the first camera would wait for at every start.
		if config, differs := t.updatedConfig(stream.CachedInfo()); differs {
			stream, err = t.configure(ctx, t.store.js.UpdateStream, config)
		}
	}
	if err != nil {
		return err
	}
	t.handle.Store(&stream)
	t.latest.Store(stream.CachedInfo())
	return nil
}

// updatedConfig returns the configuration that an existing stream should have, and whether it has another.
func (t *table) updatedConfig(info *jetstream.StreamInfo) (config jetstream.StreamConfig, differs bool) {
	current := info.Config
	config = t.config
	config.Metadata = map[string]string{}
	maps.Copy(config.Metadata, current.Metadata)
	if t == t.store.marks && !current.AllowRollup {
		noteMarksUpgrade(config.Metadata, info.State.LastSeq)
	}
	if current.MaxBytes > 0 {
		config.MaxBytes = t.room
		// JetStream would meet a lower limit by dropping the oldest records. Eviction chooses better, and goes by room.
		if int64(info.State.Bytes) > t.room {
			config.MaxBytes = current.MaxBytes
		}
	}
	return config, config.MaxAge != current.MaxAge || config.MaxBytes != current.MaxBytes ||
		config.Replicas != current.Replicas || config.Discard != current.Discard ||
		config.AllowRollup != current.AllowRollup
}

// configure gives the stream a size limit only if the account requires one, because a limit reserves its bytes.
func (t *table) configure(
	ctx context.Context,
	apply func(context.Context, jetstream.StreamConfig) (jetstream.Stream, error), config jetstream.StreamConfig,
) (jetstream.Stream, error) {
	stream, err := apply(ctx, config)
	if hasCode(err, jetstream.ErrorCode(server.JSStreamMaxBytesRequired)) {
		config.MaxBytes = t.room
		return apply(ctx, config)
	}
	return stream, err
}
