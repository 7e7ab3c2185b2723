package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/api/client"
)

// streamPlayer is one camera on a stream of its own.
type streamPlayer struct {
	*camera
	stream *client.Stream
}

func (r *run) openStreams(ctx context.Context, connections []*client.Client) ([]player, error) {
	players := make([]player, r.config.Cameras)
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(64)
	for i := 0; i < len(players) && failed.Err() == nil; i++ {
		p := &streamPlayer{camera: r.newCamera(i)}
		players[i] = p
		group.Go(func() (err error) {
			p.stream, err = connections[i%len(connections)].OpenStream(ctx, r.firstRequest(p.camera))
			return p.explain(err)
		})
	}
	return players, cmp.Or(group.Wait(), ctx.Err())
}

func (p *streamPlayer) reconnects() int { return p.stream.Reconnects() }

func (p *streamPlayer) play(ctx context.Context, r *run) error {
	ctx, stopSending := context.WithCancel(ctx)
	defer stopSending()
	// A frame holds a slot from before it is sent until its reply is counted. due has its time meanwhile.
	slots := make(chan struct{}, r.config.InFlight)
	due := make(chan time.Time, r.config.InFlight)
	go p.send(ctx, r, slots, due)
	for n := int64(0); ; n++ {
		reply, err := p.stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && len(due) == 0:
			return nil
		case err != nil:
			return p.explain(fmt.Errorf("no reply to frame %d: %w", n, err))
		case len(due) == 0:
			return p.explain(fmt.Errorf("a reply to frame %d came in the place of frame %d's", reply.Frame, n))
		}
		if err := r.count(p.camera, n, reply, <-due); err != nil {
			return err
		}
		<-slots
	}
}

func (p *streamPlayer) send(ctx context.Context, r *run, slots chan<- struct{}, due chan<- time.Time) {
	defer p.stream.CloseSend()
	for n := int64(0); ; n++ {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		at, ok := r.await(ctx, p.camera, n)
		if !ok {
			return
		}
		due <- at
		_ = p.stream.Send(r.frame(p.camera, n)) // The receiver reports a broken stream.
	}
}
