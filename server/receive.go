package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

const (
	// smallMessage is the size up to which a message needs no reservation: flow control lets as much in anyway.
	smallMessage = streamWindow
	// decodingCost is how many bytes a message takes for each one sent: as received, joined, and decoded.
	decodingCost = 4
)

// messageLimit is the largest message that a method takes, and the setting that says so.
type messageLimit struct {
	setting      string
	bytes, parts int
	priority     memory.Priority
}

func (s *Server) messageLimit(method string) messageLimit {
	limit := messageLimit{
		setting:  "max-message-mb",
		bytes:    s.settings.MaxMessageMB << 20,
		parts:    s.settings.MaxMessageMB * partsPerMiB,
		priority: memory.Batch,
	}
	switch method {
	case skelwatchv1.ScoringService_StreamCameras_FullMethodName:
		limit.priority = memory.LiveCamera
	case skelwatchv1.ScoringService_Stream_FullMethodName:
		limit.priority = memory.LiveCamera
		// A frame that has a few times too many people is still read, and refused without ending its stream.
		people := s.settings.Scoring.MostPeople()
		if size := smallMessage + people*bytesPerPerson; size < limit.bytes {
			limit.setting = "max-people"
			limit.bytes = size
			limit.parts = min(limit.parts, size/bytesPerPart)
		}
	}
	return limit
}

// transportStream is the part of gRPC's server stream that RecvMsg reads from. RecvMsg has one size limit for all
// methods, and tells a message's size only once it is in memory, which is too late to refuse it.
type transportStream interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
}

// receiver reads one call's messages, within its method's limit and the memory budget.
type receiver struct {
	server *Server
	call   context.Context
	stream transportStream
	limit  messageLimit
	// memory covers the latest message, until the next one is read or the call ends.
	memory *memory.Reservation
	header [5]byte // whether the message is compressed, and its length
}

func (s *Server) newReceiver(ctx context.Context) *receiver {
	stream := grpc.ServerTransportStreamFromContext(ctx)
	return &receiver{
		server: s,
		call:   ctx,
		stream: stream.(transportStream),
		limit:  s.messageLimit(stream.Method()),
		memory: s.budget.NewReservation(),
	}
}

// receive decodes the next message into request. It returns io.EOF when the client has sent all.
func (r *receiver) receive(request any) error {
	r.memory.Resize(0, r.limit.priority)
	data, err := r.read()
	if err != nil {
		return err
	}
	defer data.Free()
	// A part takes at least two bytes.
	if data.Len() > 2*r.limit.parts {
		descriptor := request.(proto.Message).ProtoReflect().Descriptor()
		if countParts(data.ReadOnlyData(), descriptor) > r.limit.parts {
			return r.tooLarge(fmt.Sprintf("%d frames and detections in a message", r.limit.parts))
		}
	}
	if err := (wire.Codec{}).Unmarshal(mem.BufferSlice{data}, request); err != nil {
		r.server.metrics.Reject(metrics.BadRequest)
		return status.Errorf(codes.InvalidArgument, "the message cannot be decoded: %v", err)
	}
	if err := access.CheckRequest(r.call, request); err != nil {
		r.server.metrics.Reject(metrics.PermissionDenied)
		return err
	}
	return nil
}

func (r *receiver) read() (mem.Buffer, error) {
	if err := r.stream.ReadMessageHeader(r.header[:]); err != nil {
		return nil, transportStatus(err)
	}
	size := int64(binary.BigEndian.Uint32(r.header[1:]))
	if err := r.admit(size); err != nil {
		return nil, err
	}
	pieces, err := r.stream.Read(int(size))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, transportStatus(err)
	}
	defer pieces.Free()
	if compressed := r.header[0] != 0; compressed {
		return r.decompress(pieces)
	}
	return pieces.MaterializeToBuffer(wire.Buffers), nil
}

// admit refuses a message of this size, or reserves memory for it.
func (r *receiver) admit(size int64) error {
	if size > int64(r.limit.bytes) {
		return r.tooLarge(fmt.Sprintf("%d bytes in a message", r.limit.bytes))
	}
	if size > smallMessage && !r.memory.Resize(size*decodingCost, r.limit.priority) {
		return r.server.outOfMemory()
	}
	return nil
}

// decompress admits a message piece by piece, since its size is not known beforehand.
func (r *receiver) decompress(pieces mem.BufferSlice) (mem.Buffer, error) {
	compressor := encoding.GetCompressor(r.stream.RecvCompress())
	if compressor == nil {
		return nil, status.Error(codes.InvalidArgument, "the message is compressed, but grpc-encoding names no method")
	}
	compressed := pieces.Reader()
	defer compressed.Close()
	plain, err := compressor.Decompress(compressed)
	var data bytes.Buffer
	for err == nil {
		_, err = io.CopyN(&data, plain, smallMessage)
		if refusal := r.admit(int64(max(data.Len(), pieces.Len()))); refusal != nil {
			return nil, refusal
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, status.Errorf(codes.InvalidArgument, "the message cannot be decompressed: %v", err)
	}
	return mem.SliceBuffer(data.Bytes()), nil
}

func (r *receiver) tooLarge(limit string) error {
	r.server.metrics.Reject(metrics.MessageTooLarge)
	return reply.Exhausted(r.limit.setting, limit)
}

func transportStatus(err error) error {
	if _, isStatus := status.FromError(err); isStatus || errors.Is(err, io.EOF) {
		return err
	}
	return status.Errorf(codes.Unavailable, "reading the request: %v", err)
}

// receivingStream is a server stream that reads through a receiver.
type receivingStream struct {
	grpc.ServerStream
	receiver *receiver
}

func (s receivingStream) RecvMsg(request any) error { return s.receiver.receive(request) }
