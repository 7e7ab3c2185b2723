package access

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var errUntrusted = status.Error(codes.Unauthenticated, "the client certificate's authority is no longer trusted")

// authorities is one version of the file of client authorities.
type authorities struct {
	pool *x509.CertPool
	// replaced is closed once there is a later version.
	replaced chan struct{}
}

// ReloadCertificates reads the TLS files for the connections to come, and ends the calls of clients whose authority
// was removed. After an error the old files stay. Calls to it must not overlap.
func (g *Guard) ReloadCertificates() error {
	certificate, err := tls.LoadX509KeyPair(g.options.Cert, g.options.Key)
	if err != nil {
		return fmt.Errorf("certificate %s with key %s: %w", g.options.Cert, g.options.Key, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	if path := g.options.ClientCA; path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("client authorities: %w", err)
		}
		// Admit requires the certificate, not the handshake, so that health probes get through.
		config.ClientAuth = tls.VerifyClientCertIfGiven
		config.ClientCAs = x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("client authorities: %s holds no PEM certificate", path)
		}
		if previous := g.authorities.Swap(&authorities{config.ClientCAs, make(chan struct{})}); previous != nil {
			close(previous.replaced)
		}
	}
	g.tls.Store(config)
	return nil
}

// admitCertificate checks a connection's client certificate against the present authorities, which may not be those
// of its handshake. The context that it returns ends when they no longer cover it.
func (g *Guard) admitCertificate(ctx context.Context, connection *tls.ConnectionState) (context.Context, error) {
	if connection == nil || len(connection.VerifiedChains) == 0 {
		return ctx, status.Error(codes.Unauthenticated, "this server requires a client certificate")
	}
	current := g.authorities.Load()
	if !current.cover(connection) {
		return ctx, errUntrusted
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer cancel(errUntrusted)
		for {
			select {
			case <-ctx.Done():
				return
			case <-current.replaced:
			}
			current = g.authorities.Load()
			if !current.cover(connection) {
				return
			}
		}
	}()
	return ctx, nil
}

func (a *authorities) cover(connection *tls.ConnectionState) bool {
	options := x509.VerifyOptions{
		Roots: a.pool, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	for _, certificate := range connection.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	// Expiry is the handshake's matter: a client that has renewed its certificate does not connect anew for that.
	for _, certificate := range connection.VerifiedChains[0] {
		if certificate.NotBefore.After(options.CurrentTime) {
			options.CurrentTime = certificate.NotBefore
		}
	}
	if _, err := connection.PeerCertificates[0].Verify(options); err == nil {
		return true
	}
	// An authority that was renewed with the same key is valid only from then on.
	options.CurrentTime = time.Now()
	_, err := connection.PeerCertificates[0].Verify(options)
	return err == nil
}

// TLS returns a listener's configuration, which follows reloads, or nil when TLS is off.
func (g *Guard) TLS() *tls.Config {
	if g.tls.Load() == nil {
		return nil
	}
	current := func(*tls.ClientHelloInfo) (*tls.Config, error) { return g.tls.Load(), nil }
	return &tls.Config{GetConfigForClient: current}
}
