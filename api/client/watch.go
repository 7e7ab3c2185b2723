package client

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Watch yields what WatchEvents sends, until ctx ends or the loop is left. After a lost connection
// it resumes at the last cursor, so that it misses nothing. The first message has a cursor and no event,
// and until that has come, any error ends the watch.
func (c *Client) Watch(ctx context.Context, request *skelwatchv1.WatchEventsRequest) iter.Seq2[*skelwatchv1.WatchEventsResponse, error] {
	return func(yield func(*skelwatchv1.WatchEventsResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		request := proto.CloneOf(request)
		var down outage
		started := false
		for {
			stream, err := skelwatchv1.NewEventServiceClient(c).WatchEvents(ctx, request)
			for err == nil {
				var message *skelwatchv1.WatchEventsResponse
				if message, err = stream.Recv(); err != nil {
					break
				}
				request.Cursor, down = message.Cursor, outage{}
				if (!started || message.Event != nil) && !yield(message, nil) {
					return
				}
				started = true
			}
			if started && (interrupted(err) || errors.Is(err, io.EOF)) {
				err = down.wait(ctx, c.reconnectFor, err)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}
