package server

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"

	"connectrpc.com/connect"
	"connectrpc.com/vanguard"
	"connectrpc.com/vanguard/vanguardgrpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// newJSON serves the gRPC services by the Connect protocol, whose unary calls are plain JSON over POST.
func (s *Server) newJSON() (http.Handler, error) {
	transcoder, err := vanguardgrpc.NewTranscoder(s.behindHTTP,
		vanguard.WithDefaultServiceOptions(
			vanguard.WithMaxMessageBufferBytes(uint32(s.settings.MaxMessageMB<<20)),
			vanguard.WithNoTargetCompression()),
		vanguard.WithCodec(func(types vanguard.TypeResolver) vanguard.Codec {
			// Unlike vanguard's own, this one refuses unknown fields: a misspelt one would give wrong scores.
			return jsonCodec{vanguard.JSONCodec{
				MarshalOptions:   protojson.MarshalOptions{Resolver: types, EmitUnpopulated: true},
				UnmarshalOptions: protojson.UnmarshalOptions{Resolver: types},
			}, s.settings.MaxMessageMB * partsPerMiB}
		}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// vanguard inflates a request without any limit on its size.
		if isCompressed(r) {
			refuse(w, http.StatusUnsupportedMediaType, "unimplemented", "send the request uncompressed")
			return
		}
		defaultToJSON(r)
		transcoder.ServeHTTP(w, r)
	}), err
}

func isCompressed(r *http.Request) bool {
	for _, header := range []string{"Content-Encoding", "Connect-Content-Encoding", "Grpc-Encoding"} {
		if encoding := r.Header.Get(header); encoding != "" && encoding != "identity" {
			return true
		}
	}
	return false
}

// defaultToJSON spares curl's users the headers and the empty object that the protocol wants.
func defaultToJSON(r *http.Request) {
	for _, protocol := range []string{"proto", "connect", "grpc"} {
		if strings.Contains(r.Header.Get("Content-Type"), protocol) {
			return
		}
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Connect-Protocol-Version", "1")
	if r.ContentLength == 0 {
		r.Body = io.NopCloser(strings.NewReader("{}"))
		r.ContentLength = -1
	}
}

// jsonCodec blames the caller for JSON that does not parse, where vanguard would answer 500.
type jsonCodec struct {
	vanguard.JSONCodec
	maxParts int
}

func (c jsonCodec) Unmarshal(data []byte, message proto.Message) error {
	if bytes.Count(data, []byte("{")) > c.maxParts {
		err := fmt.Errorf("more than %d frames and detections in a request (--max-message-mb)", c.maxParts)
		return connect.NewError(connect.CodeResourceExhausted, err)
	}
	if unmarshalJoints(data, message, c.JSONCodec.Unmarshal) {
		return nil
	}
	if err := c.JSONCodec.Unmarshal(data, message); err != nil {
		return connect.NewError(connect.CodeInvalidArgument, err)
	}
	return nil
}
