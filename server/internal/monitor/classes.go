package monitor

import (
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/footage"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
)

// classes holds the classifier of the model that the latest event came from. Only the events' outbox uses it.
type classes struct {
	model      *model.Model
	classifier *classify.Classifier
}

// classify returns nil if the model has no classifier or the event has no clip.
func (c *classes) classify(m *model.Model, event *pb.Event, clip *pb.Clip) (_ *pb.Classification, err error) {
	if m != c.model {
		c.model = m
		c.classifier, err = classify.FromModel(m)
	}
	if c.classifier == nil || clip == nil {
		return nil, err
	}
	people, fps := footage.Trajectories(footage.Incident(event, clip))
	verdict, err := c.classifier.Classify(footage.Resolution(clip), fps, people...)
	if err != nil {
		return nil, err
	}
	return verdict.Proto(), nil
}
