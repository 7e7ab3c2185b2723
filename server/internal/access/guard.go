// Package access decides who may call the server: TLS, tokens and their rights, and the
// checks that keep web sites in an operator's browser away. gRPC and HTTP share all of it.
package access

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Options are the server's security flags. The zero value serves loopback only, to anybody on it.
type Options struct {
	Cert                 string   `name:"tls-cert" placeholder:"FILE" help:"Serve TLS with this PEM certificate chain."`
	Key                  string   `name:"tls-key" placeholder:"FILE" help:"The certificate's key."`
	ClientCA             string   `name:"tls-client-ca" placeholder:"FILE" help:"Require client certificates from these authorities."`
	Tokens               string   `placeholder:"FILE" help:"Require a bearer token. Each line has one, then its rights (stream, watch, respond, admin), then any camera=ID that it is limited to."`
	AllowUnauthenticated bool     `help:"Listen beyond loopback with neither tokens nor client certificates."`
	AllowedHosts         []string `placeholder:"NAME" help:"Without authentication: more host names that HTTP answers to."`
}

// Guard applies Options. It is safe for concurrent use.
type Guard struct {
	options Options
	tokens  atomic.Pointer[tokens]
	tls     atomic.Pointer[tls.Config]
	// authorities is nil unless client certificates are required.
	authorities atomic.Pointer[authorities]
}

// New reads the files that options name.
func New(options Options) (*Guard, error) {
	g := &Guard{options: options}
	if options.Cert != "" || options.Key != "" || options.ClientCA != "" {
		if options.Cert == "" || options.Key == "" {
			return nil, errors.New("TLS needs both --tls-cert and --tls-key")
		}
		if err := g.ReloadCertificates(); err != nil {
			return nil, err
		}
	}
	if options.Tokens != "" {
		if err := g.ReloadTokens(); err != nil {
			return nil, err
		}
		if len(*g.tokens.Load()) == 0 {
			return nil, fmt.Errorf("tokens: %s holds no token", options.Tokens)
		}
	}
	return g, nil
}

// rewriteTime is how long an empty token file is given to be written again, before every token counts as removed.
const rewriteTime = 500 * time.Millisecond

// ReloadTokens reads the token file, and ends the calls of the tokens that were removed or changed.
// After an error the old tokens stay. Calls to it must not overlap.
func (g *Guard) ReloadTokens() error {
	next, err := readTokens(g.options.Tokens)
	if err == nil && len(next) == 0 {
		time.Sleep(rewriteTime)
		next, err = readTokens(g.options.Tokens)
	}
	if err != nil {
		return fmt.Errorf("tokens: %w", err)
	}
	var previous tokens
	if loaded := g.tokens.Load(); loaded != nil {
		previous = *loaded
	}
	next.inherit(previous)
	g.tokens.Store(&next)
	previous.revokeReplaced(next)
	return nil
}

// Listen opens a TCP address, unless that would let strangers in.
func (g *Guard) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && !g.authenticates() && !g.options.AllowUnauthenticated {
		const advice = "set --tokens or --tls-client-ca, or else --allow-unauthenticated"
		return nil, fmt.Errorf("%s is open to other machines: %s", address, advice)
	}
	return net.Listen("tcp", resolved.String())
}

func (g *Guard) authenticates() bool { return g.options.Tokens != "" || g.options.ClientCA != "" }

// Admit returns UNAUTHENTICATED or PERMISSION_DENIED unless the caller may use a gRPC method or HTTP path.
// The context that it returns carries the Caller, and ends when the token is removed or changed, or the
// certificate's authority is removed. ctx must end with the call. The connection is nil without TLS.
func (g *Guard) Admit(
	ctx context.Context, path, authorization string, connection *tls.ConnectionState,
) (context.Context, error) {
	need := requirementOf(path)
	if need.anyOf == 0 {
		return ctx, nil
	}
	if g.options.ClientCA != "" {
		var err error
		if ctx, err = g.admitCertificate(ctx, connection); err != nil {
			return ctx, err
		}
	}
	known := g.tokens.Load()
	if known == nil {
		return ctx, nil
	}
	caller := known.lookUp(authorization)
	switch {
	case authorization == "":
		return ctx, status.Error(codes.Unauthenticated, "this server requires a bearer token")
	case caller == nil:
		return ctx, status.Error(codes.Unauthenticated, "the token is not known")
	case !caller.Has(need.anyOf):
		return ctx, status.Errorf(codes.PermissionDenied, "the token lacks the %v right", need.anyOf)
	case need.allCameras && caller.Limited():
		return ctx, status.Error(codes.PermissionDenied, "this call needs a token that is not limited to some cameras")
	}
	return caller.attach(ctx), nil
}
