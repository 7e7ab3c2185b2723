package store

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// packedFormat is that of packedclip.go. A clip in format 1 is its message.
const packedFormat = "2"

// putClip stores a clip packed, or as its message if packing would change it.
func (s *Store) putClip(
	ctx context.Context, key eventKey, header nats.Header, clip *pb.Clip, options ...jetstream.PublishOpt,
) error {
	buffer := marshalBuffers.Get().(*[]byte)
	defer marshalBuffers.Put(buffer)
	var exact bool
	if *buffer, exact = appendPackedClip((*buffer)[:0], clip); !exact {
		return s.clips.putWithHeader(ctx, key.String(), header, clip, options...)
	}
	header.Set(formatHeader, packedFormat)
	return s.clips.write(ctx, key.String(), header, *buffer, options...)
}

// Clip returns an event's clip, or nil if it has none.
func (s *Store) Clip(ctx context.Context, event *pb.Event) (*pb.Clip, error) {
	r, err := s.clips.last(ctx, eventKey{token(event.GetCamera()), event.GetId()}.String())
	if err != nil {
		return nil, optional(err)
	}
	if r.header.Get(formatHeader) == packedFormat {
		return unpackClip(r.data)
	}
	clip := new(pb.Clip)
	if err := r.decode(clip); err != nil {
		return nil, err
	}
	return clip, nil
}
