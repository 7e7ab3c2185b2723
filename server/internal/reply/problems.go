package reply

import (
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/intake"
)

// Problems encodes what is wrong with a camera's input.
func Problems(problems []intake.Problem) (messages []*skelwatchv1.InputProblem) {
	for _, problem := range problems {
		messages = append(messages, &skelwatchv1.InputProblem{
			Code:     string(problem.Code),
			Severity: problem.Severity.String(),
			Cause:    problem.Cause,
			Remedy:   problem.Remedy,
		})
	}
	return messages
}
