package client

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// forgetAfter is how long a problem must have been absent before it is logged again.
const forgetAfter = 2 * time.Minute

// problemLog logs what the server finds wrong with one camera's input: once, however many replies repeat it.
type problemLog struct {
	logger   *slog.Logger
	camera   string
	lastSeen map[problemKey]time.Time
}

type problemKey struct {
	code, severity string
	refusal        skelwatchv1.RefusalReason
	status         codes.Code
}

func (l *problemLog) observe(reply *skelwatchv1.StreamResponse) {
	if refusal := reply.GetRefusal(); refusal != nil && l.isNew(problemKey{refusal: refusal.Reason}) {
		l.logger.Warn("frame refused",
			"camera", l.camera, "frame", reply.Frame, "field", refusal.Field, "cause", refusal.Message)
	}
	for _, problem := range reply.GetProblems() {
		if !l.isNew(problemKey{code: problem.Code, severity: problem.Severity}) {
			continue
		}
		level := slog.LevelWarn
		if problem.Severity == "unusable" {
			level = slog.LevelError
		}
		l.logger.Log(context.Background(), level, "input problem",
			"camera", l.camera, "severity", problem.Severity, "cause", problem.Cause, "remedy", problem.Remedy)
	}
}

func (l *problemLog) observeError(err error) {
	if l.isNew(problemKey{status: status.Code(err)}) {
		l.logger.Error("camera refused", "camera", l.camera, "error", err)
	}
}

func (l *problemLog) isNew(key problemKey) bool {
	if l.lastSeen == nil {
		l.lastSeen = map[problemKey]time.Time{}
	}
	last := l.lastSeen[key]
	l.lastSeen[key] = time.Now()
	return time.Since(last) > forgetAfter
}
