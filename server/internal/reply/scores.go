package reply

import (
	"cmp"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Score points at a frame's score, or is nil when it has none.
func Score(result *pipeline.Result) *float32 {
	if !result.Scored {
		return nil
	}
	return &result.Score
}

// Detections is reusable memory for the messages about one frame's people.
type Detections struct {
	messages []*skelwatchv1.DetectionScore
	acts     []skelwatchv1.Acts
}

// Fill returns messages that point into the result, and are valid until the next Fill.
func (d *Detections) Fill(result *pipeline.Result) []*skelwatchv1.DetectionScore {
	people := result.People
	if len(people) > len(d.messages) {
		block := make([]skelwatchv1.DetectionScore, len(people))
		d.messages = make([]*skelwatchv1.DetectionScore, len(people))
		d.acts = make([]skelwatchv1.Acts, len(people))
		for i := range block {
			d.messages[i] = &block[i]
		}
	}
	for i := range people {
		person, message := &people[i], d.messages[i]
		message.Track, message.Score, message.Acts = nil, nil, nil
		if person.Tracked {
			message.Track = &person.Track
			message.Acts = &d.acts[i]
			fillActs(message.Acts, &person.Acts, result.Taught)
		}
		if person.Scored {
			message.Score = &person.Score
		}
		message.Motionless = person.Static
		message.Explanation = Explanation(person.Explanation)
	}
	return d.messages[:len(people)]
}

// Acts encodes the probabilities of one person's acts, given the names of the taught ones.
func Acts(p *acts.Probabilities, taught []string) *skelwatchv1.Acts {
	message := &skelwatchv1.Acts{}
	fillActs(message, p, taught)
	return message
}

func fillActs(message *skelwatchv1.Acts, p *acts.Probabilities, taught []string) {
	message.Fall = p[acts.Fall]
	message.Lying = p[acts.Lying]
	message.Fight = p[acts.Fight]
	message.Run = p[acts.Run]
	message.Ride = p[acts.Ride]
	for len(message.Taught) < len(taught) {
		message.Taught = append(message.Taught, &skelwatchv1.TaughtAct{})
	}
	message.Taught = message.Taught[:len(taught)]
	for i, name := range taught {
		message.Taught[i].Name = name
		message.Taught[i].Probability = p[acts.TaughtAct(i)]
	}
}

func factors(list []pipeline.Factor) (messages []*skelwatchv1.Factor) {
	for _, factor := range list {
		messages = append(messages, &skelwatchv1.Factor{Name: factor.Name, Share: factor.Share})
	}
	return messages
}

// Explanation encodes an explanation, which may be nil. The message shares no memory with it.
func Explanation(e *pipeline.Explanation) *skelwatchv1.Explanation {
	if e == nil {
		return nil
	}
	jointErrors := e.JointErrors
	message := &skelwatchv1.Explanation{
		Factors:        factors(e.Factors),
		ScoreFactors:   factors(e.ScoreFactors),
		Act:            e.Act,
		ActProbability: e.ActProbability,
		JointErrors:    jointErrors[:],
	}
	if expected := &e.Reconstructed; expected.Known {
		message.ReconstructedJoints = wire.Joints(expected.Skeleton)
		message.ReconstructedBox = wire.Box(expected.Box)
	}
	if expected := &e.Predicted; expected.Known {
		message.PredictedJoints = wire.Joints(expected.Skeleton)
		message.PredictedBox = wire.Box(expected.Box)
	}
	return message
}

var refusalReasons = map[pose.Reason]skelwatchv1.RefusalReason{
	pose.ReasonJointCount:        skelwatchv1.RefusalReason_REFUSAL_REASON_JOINT_COUNT,
	pose.ReasonNonFinite:         skelwatchv1.RefusalReason_REFUSAL_REASON_BAD_VALUE,
	pose.ReasonOutOfRange:        skelwatchv1.RefusalReason_REFUSAL_REASON_BAD_VALUE,
	pose.ReasonOutOfOrder:        skelwatchv1.RefusalReason_REFUSAL_REASON_OUT_OF_ORDER,
	pose.ReasonDuplicateTrack:    skelwatchv1.RefusalReason_REFUSAL_REASON_DUPLICATE_TRACK,
	pose.ReasonTooManyDetections: skelwatchv1.RefusalReason_REFUSAL_REASON_TOO_MANY_PEOPLE,
	pose.ReasonTooManyTracks:     skelwatchv1.RefusalReason_REFUSAL_REASON_TOO_MANY_PEOPLE,
}

// Refusal says why a stream's frame was refused, to the client and to the metrics.
func Refusal(err error) (*skelwatchv1.Refusal, pose.Reason) {
	reason := cmp.Or(pose.ReasonOf(err), pose.ReasonOutOfRange)
	field, cause := locate("frame", err)
	return &skelwatchv1.Refusal{Reason: refusalReasons[reason], Field: field, Message: cause}, reason
}
