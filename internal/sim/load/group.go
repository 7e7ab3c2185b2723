package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/skelwatch/skelwatch/api/client"
)

// groupPlayer is several cameras whose frames share each message.
type groupPlayer struct {
	cameras []*camera
	group   *client.Group
}

func (r *run) openGroups(ctx context.Context, connections []*client.Client) ([]player, error) {
	var players []player
	for first := 0; first < r.config.Cameras; first += r.config.Batch {
		p := &groupPlayer{group: connections[len(players)%len(connections)].NewGroup(ctx)}
		for i := first; i < min(first+r.config.Batch, r.config.Cameras); i++ {
			c := r.newCamera(i)
			p.cameras = append(p.cameras, c)
			p.group.Add(r.firstRequest(c))
		}
		players = append(players, p)
	}
	return players, nil
}

func (p *groupPlayer) reconnects() int { return p.group.Reconnects() }

func (p *groupPlayer) play(ctx context.Context, r *run) error {
	defer p.group.Close()
	frames := make([]client.ChannelFrame, len(p.cameras))
	for n := int64(0); ; n++ {
		due, ok := r.await(ctx, p.cameras[0], n)
		if !ok {
			return nil
		}
		for channel, c := range p.cameras {
			frames[channel] = client.ChannelFrame{Channel: channel, Frame: r.frame(c, n)}
		}
		replies, err := p.group.Score(frames)
		if err != nil {
			return p.cameras[0].explain(fmt.Errorf("no reply to frame %d: %w", n, err))
		}
		for channel, c := range p.cameras {
			if ended := replies[channel].GetError(); ended != nil {
				return c.explain(errors.New(ended.GetMessage()))
			}
			if err := r.count(c, n, replies[channel].GetResponse(), due); err != nil {
				return err
			}
		}
	}
}
