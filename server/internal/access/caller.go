package access

import (
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Caller is what one token may do. The nil Caller, of a server without tokens, may do everything.
type Caller struct {
	rights Rights
	// cameras is sorted, and empty for all cameras.
	cameras []string

	// valid ends when the token is removed or changed. Its cause is the status for the calls in progress.
	valid  context.Context
	revoke context.CancelCauseFunc
}

var (
	errRemoved = status.Error(codes.Unauthenticated, "the token was removed")
	// Clients repeat a call that ends as unavailable, and it is then checked against the new rights.
	errChanged = status.Error(codes.Unavailable, "the token's rights have changed: call again")
)

type callerKey struct{}

// CallerFrom returns the caller of the call that Admit gave ctx for.
func CallerFrom(ctx context.Context) *Caller {
	caller, _ := ctx.Value(callerKey{}).(*Caller)
	return caller
}

// Has reports whether the caller holds at least one of the rights.
func (c *Caller) Has(rights Rights) bool { return c == nil || c.rights&rights != 0 }

// Limited reports whether the caller is limited to some cameras.
func (c *Caller) Limited() bool { return c != nil && len(c.cameras) > 0 }

// MaySee reports whether the caller's rights cover a camera.
func (c *Caller) MaySee(camera string) bool {
	return !c.Limited() || MatchCamera(c.cameras, camera)
}

// MatchCamera reports whether a camera's id is in a list, where an entry that ends in * stands for a prefix.
func MatchCamera(patterns []string, camera string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if prefix, isPrefix := strings.CutSuffix(pattern, "*"); isPrefix {
			return strings.HasPrefix(camera, prefix)
		}
		return camera == pattern
	})
}

func (c *Caller) sameGrant(other *Caller) bool {
	return c.rights == other.rights && slices.Equal(c.cameras, other.cameras)
}

// attach returns a context that carries the caller, and ends when its token does.
func (c *Caller) attach(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callerKey{}, c))
	stop := context.AfterFunc(c.valid, cancel)
	context.AfterFunc(ctx, func() { stop() })
	return ctx
}

// Allows reports whether the caller of ctx has rights on a camera.
func Allows(ctx context.Context, camera string) bool { return CallerFrom(ctx).MaySee(camera) }

// CheckRequest returns PERMISSION_DENIED if a request names a camera that its caller has no rights on.
// A request that names none passes, and its service must filter the answer with Allows.
func CheckRequest(ctx context.Context, request any) error {
	var camera string
	switch request := request.(type) {
	case interface{ GetCamera() string }:
		camera = request.GetCamera()
	case interface{ GetCamera() *pb.Camera }:
		camera = request.GetCamera().GetId()
	}
	if camera == "" || Allows(ctx, camera) {
		return nil
	}
	return status.Errorf(codes.PermissionDenied, "the token has no rights on camera %.256q", camera)
}

// Outcome returns the status with which a call ends: its own, unless it was cut short by the loss of a right.
func Outcome(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errUntrusted) {
		return errUntrusted
	}
	if caller := CallerFrom(ctx); err != nil && caller != nil && caller.valid.Err() != nil {
		return context.Cause(caller.valid)
	}
	return err
}
