package convert

import (
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// VerdictProto returns a verdict as the API carries it. Nil stays nil.
func VerdictProto(verdict *classify.Verdict) *pb.Classification {
	if verdict == nil {
		return nil
	}
	message := &pb.Classification{Label: verdict.Label}
	for _, class := range verdict.Top {
		message.Top = append(message.Top, &pb.ClassProbability{Name: class.Name, Probability: float32(class.Probability)})
	}
	return message
}

// Verdict undoes VerdictProto.
func Verdict(message *pb.Classification) classify.Verdict {
	verdict := classify.Verdict{Label: message.GetLabel(), Top: []classify.Guess{}}
	for _, class := range message.GetTop() {
		verdict.Top = append(verdict.Top, classify.Guess{Name: class.GetName(), Probability: float64(class.GetProbability())})
	}
	return verdict
}
