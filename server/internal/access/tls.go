package access

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// ReloadCertificates reads the TLS files for the connections to come. After an error the old ones stay.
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
	}
	g.tls.Store(config)
	return nil
}

// TLS returns a listener's configuration, which follows reloads, or nil when TLS is off.
func (g *Guard) TLS() *tls.Config {
	if g.tls.Load() == nil {
		return nil
	}
	current := func(*tls.ClientHelloInfo) (*tls.Config, error) { return g.tls.Load(), nil }
	return &tls.Config{GetConfigForClient: current}
}
