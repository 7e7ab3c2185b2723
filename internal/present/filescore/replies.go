package filescore

import (
	"fmt"
	"slices"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// replyDecoder turns one video's replies back into the pipeline's results.
type replyDecoder struct {
	clock  pose.Clock
	result pipeline.Result
}

// setState takes what a reply says of the camera. It holds for the frames that are decoded after it.
func (d *replyDecoder) setState(model string, warmingUp bool, problems []*pb.InputProblem) {
	d.result.Model = model
	d.result.WarmingUp = warmingUp
	d.result.Problems = nil
	d.result.WithholdAlarms = false
	for _, message := range problems {
		problem := intake.Problem{
			Code: intake.Code(message.GetCode()), Cause: message.GetCause(), Remedy: message.GetRemedy(),
		}
		for severity := intake.Mended; severity <= intake.Unusable; severity++ {
			if severity.String() == message.GetSeverity() {
				problem.Severity = severity
			}
		}
		d.result.Problems = append(d.result.Problems, problem)
		d.result.WithholdAlarms = d.result.WithholdAlarms || problem.Severity == intake.Unusable
	}
}

func (d *replyDecoder) visit(
	frame *pose.Frame, score *float32, people []*pb.DetectionScore, visit pipeline.Visitor,
) error {
	if len(people) != len(frame.Detections) {
		return fmt.Errorf("frame %d: the server answered %d detections of %d", frame.Number, len(people),
			len(frame.Detections))
	}
	result := &d.result
	result.Frame = frame.Number
	result.Time = d.clock.Advance(frame)
	result.Score, result.Scored = 0, false
	if score != nil {
		result.Score, result.Scored = *score, true
	}
	result.People = result.People[:0]
	for _, person := range people {
		if person.GetActs() != nil {
			d.noteTaught(person.GetActs().GetTaught())
		}
		result.People = append(result.People, pipeline.Person{
			Track: person.GetTrack(), Tracked: person.Track != nil,
			Score: person.GetScore(), Scored: person.Score != nil,
			Static: person.GetMotionless(), Acts: decodeActs(person.GetActs()),
			Explanation: decodeExplanation(person.GetExplanation()),
		})
	}
	return visit(frame, result)
}

// noteTaught takes the names of the server's taught acts, which change only when it reloads its model.
func (d *replyDecoder) noteTaught(taught []*pb.TaughtAct) {
	taught = taught[:min(len(taught), acts.MaxTaught)]
	sameName := func(act *pb.TaughtAct, name string) bool { return act.GetName() == name }
	if slices.EqualFunc(taught, d.result.Taught, sameName) {
		return
	}
	d.result.Taught = nil
	for _, act := range taught {
		d.result.Taught = append(d.result.Taught, act.GetName())
	}
}

func decodeActs(message *pb.Acts) acts.Probabilities {
	probabilities := acts.Probabilities{
		acts.Fall: message.GetFall(), acts.Lying: message.GetLying(), acts.Fight: message.GetFight(),
		acts.Run: message.GetRun(), acts.Ride: message.GetRide(),
	}
	for i, act := range message.GetTaught() {
		if i < acts.MaxTaught {
			probabilities[acts.TaughtAct(i)] = act.GetProbability()
		}
	}
	return probabilities
}

// decodeExplanation keeps the factors and the act.
func decodeExplanation(message *pb.Explanation) *pipeline.Explanation {
	if message == nil {
		return nil
	}
	return &pipeline.Explanation{
		Factors: decodeFactors(message.GetFactors()), ScoreFactors: decodeFactors(message.GetScoreFactors()),
		Act: message.GetAct(), ActProbability: message.GetActProbability(),
	}
}

func decodeFactors(messages []*pb.Factor) []pipeline.Factor {
	var factors []pipeline.Factor
	for _, factor := range messages {
		factors = append(factors, pipeline.Factor{Name: factor.GetName(), Share: factor.GetShare()})
	}
	return factors
}
