// Package client connects Go programs to skelwatchd. Its streams and watches reconnect by themselves.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"math"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// DefaultServer is where skelwatchd listens unless it is told otherwise.
const DefaultServer = "127.0.0.1:7420"

// Options says how to reach a server. The zero value reaches DefaultServer, without TLS or a token.
// The tags make them the connection flags of every command.
type Options struct {
	Server       string        `group:"Connection" placeholder:"HOST:PORT" help:"The server's gRPC address."`
	Token        string        `group:"Connection" env:"SKELWATCH_TOKEN" help:"A bearer token."`
	TLS          bool          `group:"Connection" name:"tls" help:"Use TLS and trust the system's authorities. The other --tls flags imply it."`
	CA           string        `group:"Connection" name:"tls-ca" placeholder:"FILE" help:"Trust the authorities in this PEM file instead."`
	Cert         string        `group:"Connection" name:"tls-cert" and:"certificate" placeholder:"FILE" help:"This client's certificate, for mutual TLS."`
	Key          string        `group:"Connection" name:"tls-key" and:"certificate" placeholder:"FILE" help:"That certificate's key."`
	ReconnectFor time.Duration `group:"Connection" placeholder:"5m" help:"How long to keep trying after losing the server."`
	ReplyTimeout time.Duration `group:"Connection" placeholder:"10s" help:"How long a stream waits for a reply before it counts the server as lost."`
	// Logger gets the cameras' refusals and input problems. Nil means slog.Default.
	Logger *slog.Logger `kong:"-"`
}

// Client is one connection, safe for concurrent use. It has the scoring service's calls;
// for another service, pass it to that service's constructor in skelwatchv1.
type Client struct {
	*grpc.ClientConn
	skelwatchv1.ScoringServiceClient
	reconnectFor time.Duration
	replyTimeout time.Duration
	logger       *slog.Logger
}

// Dial checks the options. The first call makes the connection.
func Dial(options Options) (*Client, error) {
	transport, err := options.transport()
	if err != nil {
		return nil, err
	}
	dialOptions := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		// gRPC's own pauses grow to two minutes, for which a camera would be blind.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: initialBackoff, Multiplier: 2, Jitter: 0.2, MaxDelay: maxBackoff},
			MinConnectTimeout: 10 * time.Second,
		}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithDisableServiceConfig(),
		// An explained clip's reply is several times the size of its request.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if options.Token != "" {
		dialOptions = append(dialOptions, grpc.WithPerRPCCredentials(bearer(options.Token)))
	}
	conn, err := grpc.NewClient(cmp.Or(options.Server, DefaultServer), dialOptions...)
	if err != nil {
		return nil, fmt.Errorf("server %q: %w", options.Server, err)
	}
	return &Client{
		ClientConn:           conn,
		ScoringServiceClient: skelwatchv1.NewScoringServiceClient(conn),
		reconnectFor:         cmp.Or(options.ReconnectFor, 5*time.Minute),
		replyTimeout:         cmp.Or(options.ReplyTimeout, 10*time.Second),
		logger:               cmp.Or(options.Logger, slog.Default()),
	}, nil
}

func (o Options) transport() (credentials.TransportCredentials, error) {
	if !o.TLS && o.CA == "" && o.Cert == "" && o.Key == "" {
		return insecure.NewCredentials(), nil
	}
	config := &tls.Config{}
	if o.CA != "" {
		pem, err := os.ReadFile(o.CA)
		if err != nil {
			return nil, fmt.Errorf("TLS authorities: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("TLS authorities: %s holds no PEM certificate", o.CA)
		}
	}
	if o.Cert != "" || o.Key != "" {
		// Read for each connection, because a camera outlives its certificate.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			certificate, err := tls.LoadX509KeyPair(o.Cert, o.Key)
			return &certificate, err
		}
		if _, err := config.GetClientCertificate(nil); err != nil {
			return nil, fmt.Errorf("TLS client certificate %q with key %q: %w", o.Cert, o.Key, err)
		}
	}
	return credentials.NewTLS(config), nil
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false, because loopback and service meshes need no TLS of ours.
func (bearer) RequireTransportSecurity() bool { return false }
