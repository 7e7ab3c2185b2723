package client

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Watch yields what WatchEvents sends, until ctx ends or the loop is left. After a lost connection
// it resumes at the last cursor, so that it misses nothing. The first message has a cursor and no event,
// and until that has come, any error ends the watch.
func (c *Client) Watch(
	ctx context.Context, request *skelwatchv1.WatchEventsRequest,
) iter.Seq2[*skelwatchv1.WatchEventsResponse, error] {
	return func(yield func(*skelwatchv1.WatchEventsResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		w := watcher{client: c, request: proto.CloneOf(request)}
		message, err := w.open(ctx)
		for err == nil {
			if !yield(message, nil) {
				return
			}
			message, err = w.nextEvent(ctx)
		}
		yield(nil, err)
	}
}

// watcher keeps its request's cursor at the last message received.
type watcher struct {
	client   *Client
	request  *skelwatchv1.WatchEventsRequest
	call     skelwatchv1.EventService_WatchEventsClient
	deadline *replyDeadline
}

// open starts a call and returns its first message, the only one that is due at a known time.
func (w *watcher) open(ctx context.Context) (*skelwatchv1.WatchEventsResponse, error) {
	w.deadline = newReplyDeadline(ctx, w.client.replyTimeout)
	defer w.deadline.stop()
	var err error
	w.call, err = skelwatchv1.NewEventServiceClient(w.client).WatchEvents(w.deadline.ctx, w.request)
	if err != nil {
		return nil, w.deadline.endCall(err)
	}
	return w.receive()
}

func (w *watcher) receive() (*skelwatchv1.WatchEventsResponse, error) {
	message, err := w.call.Recv()
	if errors.Is(err, io.EOF) {
		err = status.Error(codes.Unavailable, "the server ended the watch")
	}
	if err != nil {
		return nil, w.deadline.endCall(err)
	}
	w.request.Cursor = message.Cursor
	return message, nil
}

func (w *watcher) nextEvent(ctx context.Context) (*skelwatchv1.WatchEventsResponse, error) {
	reopen := func() (*skelwatchv1.WatchEventsResponse, error) { return w.open(ctx) }
	for {
		message, err := w.receive()
		if interrupted(err) {
			message, err = reconnect(ctx, w.client, err, reopen)
		}
		if err != nil || message.Event != nil {
			return message, err
		}
	}
}
