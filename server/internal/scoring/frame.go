package scoring

import (
	"fmt"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// resendTime is how long after reconnecting a sender may repeat frames without that counting as a problem.
const resendTime = 5 * time.Second

// prepare does all that comes before the model: it decodes, checks and tracks a frame.
// It returns the reply to a frame that is refused, or else nil.
func (ch *channel) prepare(message *pb.Frame, now time.Time) *pb.StreamResponse {
	camera := ch.camera
	if err := ch.admit(message, now); err != nil {
		if message.Number == nil {
			camera.nextNumber = ch.frame.Number + 1
		}
		return ch.refuse(err, now)
	}
	camera.nextNumber = ch.frame.Number + 1
	camera.lastFrame = now
	ch.resumed = false
	return nil
}

func (ch *channel) admit(message *pb.Frame, now time.Time) error {
	camera := ch.camera
	next := camera.nextNumber
	if ch.resumed {
		// Frames without numbers must not hide from the tracker how long the camera was away.
		next += int64(now.Sub(camera.lastFrame).Seconds() * camera.stream.Config().FPS)
	}
	if err := ch.source.decode(&ch.frame, message, next); err != nil {
		return err
	}
	if people := len(ch.frame.Detections); !camera.makeRoom(people) {
		return &pose.FieldError{
			Field:  "detections",
			Reason: pose.ReasonTooManyTracks,
			Cause:  fmt.Sprintf("the server has no memory left for %d people on this camera (--memory-mb)", people),
		}
	}
	if ch.live {
		camera.stream.ChangeScorer(ch.scorer())
		camera.monitored.Prefetch()
	}
	return camera.stream.Prepare(&ch.frame)
}

func (ch *channel) refuse(err error, now time.Time) *pb.StreamResponse {
	refusal, reason := reply.Refusal(err)
	ch.metrics.Reject(reason)
	ch.log.Debug("frame refused", "camera", ch.description.Id, "frame", ch.frame.Number, "cause", err)
	if ch.live {
		ch.camera.monitored.Refused(now)
	}
	resent := ch.resumed && reason == pose.ReasonOutOfOrder && now.Sub(ch.opened) < resendTime
	if !resent && ch.problems.refused(refusal) {
		ch.reportProblems()
	}
	return &pb.StreamResponse{
		Frame:    ch.frame.Number,
		Model:    ch.camera.stream.Scorer().ID(),
		Refusal:  refusal,
		Problems: ch.problems.messages,
	}
}

// finish does all that comes after the model: events, the page and metrics. The reply is valid until the next prepare.
func (ch *channel) finish(explain bool, now time.Time) *pb.StreamResponse {
	result, response := ch.camera.stream.Result(), &ch.response
	if explain {
		result.ExplainAll()
	}
	if ch.problems.accepted(result.Problems) {
		ch.reportProblems()
	}
	response.Frame = ch.frame.Number
	response.Model = result.Model
	response.WarmingUp = result.WarmingUp
	ch.answered = pipeline.Result{
		Score: result.Score, Scored: result.Scored, People: append(ch.answered.People[:0], result.People...),
		Taught: result.Taught,
	}
	response.Score = reply.Score(&ch.answered)
	response.Detections = ch.detections.Fill(&ch.answered)
	response.Problems = ch.problems.messages
	if ch.live {
		monitored := ch.camera.monitored
		response.Events = monitored.Observe(result, ch.frame.Time, now)
		ch.feed.Observe(result.Admitted, result, monitored.Ignored())
	}
	ch.measure(result, now)
	return response
}

// reportProblems tells the status, the metrics and the log of a change in a live camera's input problems.
func (ch *channel) reportProblems() {
	if !ch.live {
		return
	}
	ch.camera.monitored.SetProblems(ch.problems.messages)
	ch.series.SetProblems(ch.problems.messages)
	if len(ch.problems.messages) == 0 {
		ch.log.Info("the camera's input is sound again", "camera", ch.description.Id)
	}
	for _, problem := range ch.problems.messages {
		ch.log.Warn("input problem", "camera", ch.description.Id,
			"code", problem.Code, "severity", problem.Severity, "cause", problem.Cause, "remedy", problem.Remedy)
	}
}
