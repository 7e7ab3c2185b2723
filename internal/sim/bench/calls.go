package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

// call is one request to time, and how many people's skeletons it holds.
type call struct {
	name   string
	people int
	send   func(*server) error
	flags  []string // of the server
}

// calls measures the unary RPCs from the client's side, each on a server of its own.
func (b *bench) calls(ctx context.Context) error {
	classifier, err := b.classifier(ctx)
	if err = errors.Join(err, b.stepAside(ctx)); err != nil {
		return err
	}
	for _, size := range []size{small, large} {
		calls, err := callsOf(ctx, size, classifier)
		if err != nil {
			return err
		}
		for _, c := range calls {
			var seconds float64
			name := b.addInterface(c.name, size)
			u, err := b.serve(ctx, name, func(s *server) (err error) {
				if err = c.send(s); err == nil {
					seconds, err = repeat(time.Duration(size.effort)*b.Time, func() error { return c.send(s) })
				}
				return err
			}, c.flags...)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			b.report(row{name, float64(c.people) / seconds, "people/s", u})
		}
	}
	return nil
}

func callsOf(ctx context.Context, size size, classifier string) ([]call, error) {
	camera, frames := wire.Camera("", resolution, fps), wireFrames(size)
	trajectories, rows, err := wireTrajectories(size)
	if err != nil {
		return nil, err
	}
	clip := &skelwatchv1.ScoreClipRequest{Camera: camera, Frames: frames}
	text, err := protojson.Marshal(clip)
	return []call{
		{name: "ScoreTrajectories", people: rows, send: func(s *server) error {
			_, err := s.ScoreTrajectories(ctx, &skelwatchv1.ScoreTrajectoriesRequest{Camera: camera, Trajectories: trajectories})
			return err
		}},
		{name: "ScoreClip", people: size.people(), send: func(s *server) error {
			_, err := s.ScoreClip(ctx, clip)
			return err
		}},
		{name: "ScoreClip with explanations", people: size.people(), send: func(s *server) error {
			_, err := s.ScoreClip(ctx, &skelwatchv1.ScoreClipRequest{Camera: camera, Frames: frames, Explain: true})
			return err
		}},
		{name: "ScoreClip as JSON over HTTP", people: size.people(), send: func(s *server) error {
			return post("http://"+s.http+skelwatchv1.ScoringService_ScoreClip_FullMethodName, text)
		}},
		{name: "Classify", people: size.people(), flags: []string{"--model", classifier}, send: func(s *server) error {
			_, err := skelwatchv1.NewClassifyServiceClient(s).Classify(ctx, &skelwatchv1.ClassifyRequest{
				Camera: camera, Frames: frames,
			})
			return err
		}},
	}, err
}

func post(url string, body []byte) error {
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, text)
	}
	return err
}
