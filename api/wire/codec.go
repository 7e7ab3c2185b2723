package wire

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Codec is gRPC's protobuf codec, made several times faster for this API's messages by their generated
// methods. Pass it to grpc.ForceCodecV2 or grpc.ForceServerCodecV2. It does not check that strings are UTF-8.
type Codec struct{}

// Buffers has a size for every power of two. gRPC's own pool has none between 32 KiB and 1 MiB, and so clears a
// megabyte for each message of many cameras, which empties the processor's cache. The sizes start above 1 KiB,
// because gRPC gives no smaller buffer back.
var Buffers = func() mem.BufferPool {
	var sizes []int
	for size := 1 << 11; size <= 1<<22; size *= 2 {
		sizes = append(sizes, size)
	}
	return mem.NewTieredBufferPool(sizes...)
}()

type generated interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// Name is that of the stock codec, because the bytes are the same.
func (Codec) Name() string { return proto.Name }

// Marshal encodes a message.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(generated)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Marshal(v)
	}
	data := Buffers.Get(message.SizeVT())
	_, err := message.MarshalToSizedBufferVT(*data)
	return mem.BufferSlice{mem.NewBuffer(data, Buffers)}, err
}

// Unmarshal decodes data into a message, which must be empty.
func (Codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(generated)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, v)
	}
	buffer := data.MaterializeToBuffer(Buffers)
	defer buffer.Free()
	return message.UnmarshalVT(buffer.ReadOnlyData())
}
