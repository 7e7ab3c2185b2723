package web

import (
	"context"
	"encoding/json"
	"time"
)

// A camera's frames and history are in the memory of the replica that has its stream. The others ask all replicas for
// them, and take the first answer. A camera that has moved leaves a feed behind, so a replica holds its answer back
// unless its feed is lively, and the best feed wins.
const (
	relayTimeout = time.Second
	silentDelay  = 100 * time.Millisecond
	closedDelay  = 300 * time.Millisecond
)

// The subjects of a question.
const (
	frameView   = "frame"
	historyView = "history"
)

// question asks for a view of one camera.
type question struct {
	Camera string `json:"camera"`
	View   string `json:"view"`
}

// view answers a question as JSON, from whichever replica has the camera.
func (p *Page) view(ctx context.Context, q question) ([]byte, error) {
	feed := p.feeds.find(q.Camera)
	if p.shared() && (feed == nil || answerDelay(feed) > 0) {
		if answer, err := p.askReplicas(ctx, q); err == nil {
			return answer, nil
		}
		// No replica has the camera, or NATS is down, which the page hears of through live/changes.
	}
	return q.answer(feed)
}

func (p *Page) shared() bool { return p.options.Store != nil && p.options.Store.Shared() }

func (p *Page) askReplicas(ctx context.Context, q question) ([]byte, error) {
	message, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	return p.options.Store.AskReplicas(ctx, message)
}

// answerReplica answers another replica's question, if this one knows the camera.
func (p *Page) answerReplica(message []byte, send func([]byte) error) {
	var q question
	if json.Unmarshal(message, &q) != nil {
		return
	}
	feed := p.feeds.find(q.Camera)
	if feed == nil {
		return
	}
	time.AfterFunc(answerDelay(feed), func() {
		answer, err := q.answer(feed)
		if err == nil {
			err = send(answer)
		}
		if err != nil {
			p.options.Log.Debug("a live view did not reach another replica", "camera", q.Camera, "error", err)
		}
	})
}

func answerDelay(feed *Feed) time.Duration {
	switch {
	case feed.closed.Load():
		return closedDelay
	case feed.silence() > minStallTime:
		return silentDelay
	}
	return 0
}

// answer reads the feed, which may be nil.
func (q question) answer(feed *Feed) ([]byte, error) {
	if q.View == frameView {
		return json.Marshal(feed.frame())
	}
	return json.Marshal(feed.recent())
}
