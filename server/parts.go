package server

import (
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/skelwatch/skelwatch/api/wire"
)

// partsPerMiB bounds the frames, detections and other parts of a request, for each MiB of --max-message-mb.
// Size alone is no bound on memory: an empty part takes two bytes to send and a hundred to hold.
// A real detection takes 200 bytes, so a MiB has room for 5,000.
const partsPerMiB = 1 << 14

// bounded is a request that codec leaves undecoded if it has more parts than limit.
// An error from a codec would reach the client as INTERNAL.
type bounded struct {
	request  proto.Message
	limit    int
	exceeded bool
}

type codec struct{ wire.Codec }

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	b, ok := v.(*bounded)
	if !ok {
		return c.Codec.Unmarshal(data, v)
	}
	if data.Len() > 2*b.limit {
		whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
		defer whole.Free()
		if b.exceeded = countParts(whole.ReadOnlyData(), b.request.ProtoReflect().Descriptor()) > b.limit; b.exceeded {
			return nil
		}
		data = mem.BufferSlice{whole}
	}
	return c.Codec.Unmarshal(data, b.request)
}

// countParts counts the fields of an encoded message and of those within it, as far as it is well formed.
// Numbers are left out: they take little more room decoded.
func countParts(data []byte, message protoreflect.MessageDescriptor) (parts int) {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && kind == protowire.BytesType {
			switch field.Kind() {
			case protoreflect.MessageKind:
				_, _, tag := protowire.ConsumeTag(data)
				inner, _ := protowire.ConsumeBytes(data[tag:])
				parts += 1 + countParts(inner, field.Message())
			case protoreflect.StringKind:
				parts++
			}
		}
		data = data[size:]
	}
	return parts
}
