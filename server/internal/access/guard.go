// Package access decides who may call the server: TLS, tokens and their rights, and the
// checks that keep web sites in an operator's browser away. gRPC and HTTP share all of it.
package access

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Options are the server's security flags. The zero value serves loopback only, to anybody on it.
type Options struct {
	Cert                 string   `name:"tls-cert" placeholder:"FILE" help:"Serve TLS with this PEM certificate chain."`
	Key                  string   `name:"tls-key" placeholder:"FILE" help:"The certificate's key."`
	ClientCA             string   `name:"tls-client-ca" placeholder:"FILE" help:"Require client certificates from these authorities."`
	Tokens               string   `placeholder:"FILE" help:"Require a bearer token. Each line has one, then its rights: stream, watch, admin."`
	AllowUnauthenticated bool     `help:"Listen beyond loopback with neither tokens nor client certificates."`
	AllowedHosts         []string `placeholder:"NAME" help:"Without authentication: more host names that HTTP answers to."`
}

// Guard applies Options. It is safe for concurrent use.
type Guard struct {
	options Options
	tokens  atomic.Pointer[tokens]
	tls     atomic.Pointer[tls.Config]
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
	}
	return g, nil
}

// ReloadTokens reads the token file for the calls to come. After an error the old tokens stay.
func (g *Guard) ReloadTokens() error {
	known, err := readTokens(g.options.Tokens)
	if err != nil {
		return fmt.Errorf("tokens: %w", err)
	}
	g.tokens.Store(&known)
	return nil
}

// Listen opens a TCP address, unless that would let strangers in.
func (g *Guard) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && !g.authenticates() && !g.options.AllowUnauthenticated {
		return nil, fmt.Errorf("%s is open to other machines: set --tokens or --tls-client-ca, or else --allow-unauthenticated", address)
	}
	return net.Listen("tcp", resolved.String())
}

func (g *Guard) authenticates() bool { return g.options.Tokens != "" || g.options.ClientCA != "" }

// Check returns UNAUTHENTICATED or PERMISSION_DENIED unless the caller may use a gRPC method or HTTP path.
// The connection is nil without TLS.
func (g *Guard) Check(path, authorization string, connection *tls.ConnectionState) error {
	need := needed(path)
	if need == 0 {
		return nil
	}
	if g.options.ClientCA != "" && (connection == nil || len(connection.VerifiedChains) == 0) {
		return status.Error(codes.Unauthenticated, "this server requires a client certificate")
	}
	known := g.tokens.Load()
	if known == nil {
		return nil
	}
	switch held := known.rights(authorization); {
	case authorization == "":
		return status.Error(codes.Unauthenticated, "this server requires a bearer token")
	case held == 0:
		return status.Error(codes.Unauthenticated, "the token is not known")
	case held&need == 0:
		return status.Errorf(codes.PermissionDenied, "the token lacks the %v right", need)
	}
	return nil
}
