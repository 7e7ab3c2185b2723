package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

type classifyCommand struct {
	Input string `arg:"" help:"A pose file, a folder or a zip."`
	Model string `placeholder:"FILE" help:"A checkpoint from skelwatch-train classify fit. Without it, the server is asked."`
	JSON  bool   `name:"json" help:"Print one JSON object for each person."`

	Poses  posefile.Options `embed:""`
	Remote remote           `embed:""`
}

func (c *classifyCommand) Run(ctx context.Context) error {
	if (c.Model == "") == (c.Remote.Server == "") {
		return errors.New("pass either --model, with a checkpoint from skelwatch-train classify fit, " +
			"or --server: the embedded model has no classifier")
	}
	if c.Model == "" {
		return c.Remote.call(func(server *client.Client) error {
			return c.print(func(video *posefile.Video) ([]classify.Person, error) {
				return classifyRemotely(ctx, server, video)
			})
		})
	}
	_, classifier, err := classify.Load(c.Model)
	if err != nil {
		return err
	}
	return c.print(func(video *posefile.Video) ([]classify.Person, error) {
		return classifier.People(ctx, video.Resolution, video.FPS, video.Frames())
	})
}

type videoClassifier func(*posefile.Video) ([]classify.Person, error)

func (c *classifyCommand) print(peopleIn videoClassifier) (err error) {
	input, err := posefile.Open(c.Input, c.Poses)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	for _, video := range input.Videos {
		if err := video.Skip(c.printVideo(video, peopleIn)); err != nil {
			return err
		}
	}
	return input.Skipped()
}

func (c *classifyCommand) printVideo(video *posefile.Video, peopleIn videoClassifier) error {
	if err := video.RequireResolution(); err != nil {
		return err
	}
	people, err := peopleIn(video)
	if err != nil {
		return err
	}
	for _, person := range people {
		if c.JSON {
			err = json.NewEncoder(os.Stdout).Encode(struct {
				Video string `json:"video"`
				classify.Person
			}{video.ID(), person})
		} else {
			track := cmp.Or(video.TrackName(person.Track), strconv.FormatInt(person.Track, 10))
			_, err = fmt.Printf("%s, track %s: %v\n", video.ID(), track, person.Verdict)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func classifyRemotely(ctx context.Context, server *client.Client, video *posefile.Video) ([]classify.Person, error) {
	request := &skelwatchv1.ClassifyRequest{Camera: wire.Camera(video.Camera, video.Resolution, video.FPS)}
	for frame, err := range video.Frames() {
		if err != nil {
			return nil, err
		}
		request.Frames = append(request.Frames, wire.Frame(&frame))
	}
	response, err := skelwatchv1.NewClassifyServiceClient(server).Classify(ctx, request)
	var people []classify.Person
	for _, person := range response.GetPeople() {
		people = append(people, classify.Person{Track: person.Track, Verdict: convert.Verdict(person.Classification)})
	}
	return people, err
}
