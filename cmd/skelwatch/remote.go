package main

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
)

// remote is the flags of a command that only makes calls to a server.
type remote struct{ client.Options }

// call runs do with a connection, and words a gRPC error for a person.
func (r remote) call(do func(*client.Client) error) error {
	server, err := client.Dial(r.Options)
	if err != nil {
		return err
	}
	defer server.Close()
	err = do(server)
	if refusal, ok := status.FromError(err); ok && err != nil {
		return errors.New(server.Target() + ": " + refusal.Message())
	}
	return err
}

// printMessages prints one JSON object a line.
func printMessages[M proto.Message](messages ...M) error {
	for _, message := range messages {
		line, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
		if err == nil {
			_, err = fmt.Printf("%s\n", line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// period is the flags that narrow a command to a stretch of time.
type period struct {
	Since moment `placeholder:"TIME" help:"From this time on: 2h (ago), 2026-03-01, '2026-03-01 14:30' or RFC 3339."`
	Until moment `placeholder:"TIME" help:"Before this time."`
}

type moment struct{ Timestamp *timestamppb.Timestamp }

func (m *moment) UnmarshalText(text []byte) error {
	if ago, err := time.ParseDuration(string(text)); err == nil {
		m.Timestamp = timestamppb.New(time.Now().Add(-ago.Abs()))
		return nil
	}
	layouts := []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, string(text), time.Local); err == nil {
			m.Timestamp = timestamppb.New(t)
			return nil
		}
	}
	return fmt.Errorf("time %q: want one like 2h, 2026-03-01, '2026-03-01 14:30' or 2026-03-01T14:30:00Z", text)
}
