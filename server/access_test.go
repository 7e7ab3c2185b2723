package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func TestEachRightOpensItsOwnCalls(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	token := func(right string) string { return "secret-token-for-" + right }
	lines := []string{
		"\uFEFF# site A", token("stream") + " stream", "", token("watch") + "\tWatch # the desk",
		token("respond") + " respond", token("admin") + ", admin",
	}
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o600))
	s := servertest.Start(t, server.Settings{Access: access.Options{Tokens: path}})
	call := func(method, right string) error {
		ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token(right))
		return s.Conn.Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{})
	}
	for method, needed := range map[string]string{
		pb.ScoringService_ScoreClip_FullMethodName:         "stream",
		pb.ScoringService_Stream_FullMethodName:            "stream",
		pb.ClassifyService_Classify_FullMethodName:         "stream",
		pb.EventService_ListEvents_FullMethodName:          "watch",
		pb.CameraService_GetCamera_FullMethodName:          "watch",
		pb.EventService_MarkEvent_FullMethodName:           "respond admin",
		pb.EventService_CloseEvent_FullMethodName:          "respond admin",
		pb.DeliveryService_ListDeliveries_FullMethodName:   "watch",
		pb.DeliveryService_ResendDeliveries_FullMethodName: "admin",
		pb.CameraService_DeleteCamera_FullMethodName:       "admin",
		pb.CameraService_ExportRecordings_FullMethodName:   "admin",
	} {
		wantCode(t, call(method, "nobody"), codes.Unauthenticated, "not known")
		for _, right := range []string{"stream", "watch", "respond", "admin"} {
			err := call(method, right)
			code, _ := fetch(t, "http://"+s.HTTPAddr()+method, "{}", "Authorization", "Bearer "+token(right))
			denied := !strings.Contains(needed, right)
			if (status.Code(err) == codes.PermissionDenied) != denied || (code == http.StatusForbidden) != denied {
				t.Errorf("%s with the %s right: gRPC gave %v and HTTP %d", method, right, err, code)
			}
		}
	}
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+token("watch")))
	for _, c := range []struct {
		path, authorization string
		want                int
	}{
		{"/", "", 401}, {"/metrics", "", 401}, {"/metrics", "Bearer " + token("stream"), 403},
		{"/grpc.health.v1.Health/../metrics", "", 401},
		{"/metrics", basic, 200}, {"/healthz", "", 200}, {"/readyz", "", 200},
	} {
		if code, _ := fetch(t, "http://"+s.HTTPAddr()+c.path, "", "Authorization", c.authorization); code != c.want {
			t.Errorf("%+v got %d", c, code)
		}
	}
	_, err := grpc_health_v1.NewHealthClient(s.Conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	must(t, err)

	must(t, os.WriteFile(path, []byte("short stream"), 0o600))
	s.Reload()
	must(t, call(pb.ScoringService_GetModel_FullMethodName, "stream"))
	must(t, os.WriteFile(path, []byte(token("new")+" stream"), 0o600))
	s.Reload()
	must(t, call(pb.ScoringService_GetModel_FullMethodName, "new"))
	wantCode(t, call(pb.ScoringService_GetModel_FullMethodName, "stream"), codes.Unauthenticated, "not known")
}

func TestOtherWebSitesAreKeptOut(t *testing.T) {
	s := servertest.Start(t, server.Settings{Access: access.Options{AllowedHosts: []string{"watch.example"}}})
	for _, c := range []struct {
		path, body string
		headers    []string
		want       int
	}{
		{"/metrics", "", []string{"Host", "localhost:7421"}, 200},
		{"/metrics", "", []string{"Host", "[::1]:7421"}, 200},
		{"/metrics", "", []string{"Host", "Watch.example"}, 200},
		{"/metrics", "", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 200},
		{scoringPath + "GetModel", "{}", []string{"Origin", "http://" + s.HTTPAddr()}, 200},
		{"/metrics", "", []string{"Host", "rebound.example:7421"}, 403},
		{"/metrics", "", []string{"Origin", "https://other.example"}, 403},
		{"/metrics", "", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, 403},
		{scoringPath + "GetModel", "{}", []string{"Origin", "http://localhost:1"}, 403},
		{scoringPath + "GetModel", "{}", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 403},
	} {
		if code, text := fetch(t, "http://"+s.HTTPAddr()+c.path, c.body, c.headers...); code != c.want {
			t.Errorf("%+v got %d %.100s", c, code, text)
		}
	}
}

func TestListeningBeyondLoopbackTakesAFlag(t *testing.T) {
	for _, settings := range []server.Settings{
		{Listen: ":0", HTTP: "127.0.0.1:0"}, {Listen: "127.0.0.1:0", HTTP: "0.0.0.0:0"},
	} {
		settings.Monitor.Store.Dir = t.TempDir()
		_, err := server.Start(settings, slog.New(slog.DiscardHandler))
		if err == nil || !strings.Contains(err.Error(), "--allow-unauthenticated") {
			t.Errorf("%s and %s: got %v", settings.Listen, settings.HTTP, err)
		}
	}
}

// selfSigned writes a certificate for 127.0.0.1 that is its own authority.
func selfSigned(t *testing.T, certPath, keyPath string) (tls.Certificate, *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	must(t, os.WriteFile(certPath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	must(t, os.WriteFile(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	certificate, err := tls.LoadX509KeyPair(certPath, keyPath)
	must(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(certificate.Leaf)
	return certificate, pool
}

func TestMutualTLSReloads(t *testing.T) {
	dir := t.TempDir()
	options := access.Options{
		Cert: filepath.Join(dir, "cert"), Key: filepath.Join(dir, "key"), ClientCA: filepath.Join(dir, "ca"),
	}
	issue := func() *tls.Config {
		_, roots := selfSigned(t, options.Cert, options.Key)
		client, _ := selfSigned(t, options.ClientCA, filepath.Join(dir, "client-key"))
		return &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{client}}
	}
	first := issue()
	s := servertest.Start(t, server.Settings{Access: options})
	dial := func(config *tls.Config) *grpc.ClientConn {
		conn, err := grpc.NewClient(s.GRPCAddr(), grpc.WithTransportCredentials(credentials.NewTLS(config)))
		must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	get := func(config *tls.Config, path string) bool {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
		response, err := client.Get("https://" + s.HTTPAddr() + path)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	want := func(who string, config *tls.Config, admitted bool) {
		t.Helper()
		_, err := pb.NewScoringServiceClient(dial(config)).GetModel(t.Context(), &pb.GetModelRequest{})
		if overHTTP := get(config, "/metrics"); (err == nil) != admitted || overHTTP != admitted {
			t.Errorf("%s: gRPC gave %v and HTTP %v, want admitted = %v", who, err, overHTTP, admitted)
		}
	}
	want("a known client", first, true)
	want("a client without a certificate", &tls.Config{RootCAs: first.RootCAs}, false)
	if !get(&tls.Config{RootCAs: first.RootCAs}, "/readyz") {
		t.Error("a health probe needs a certificate")
	}
	connected := dial(first)
	stream := open(t, connected, &pb.StreamRequest{Camera: camera("a")})

	must(t, os.WriteFile(options.Key, []byte("half written"), 0o600))
	s.Reload()
	want("after a bad reload", first, true)

	// A new certificate for the server, or another authority beside the client's, ends no call.
	known, err := os.ReadFile(options.ClientCA)
	must(t, err)
	second := issue()
	added, err := os.ReadFile(options.ClientCA)
	must(t, err)
	must(t, os.WriteFile(options.ClientCA, append(known, added...), 0o600))
	s.Reload()
	stream.play(0, 1)

	must(t, os.WriteFile(options.ClientCA, added, 0o600))
	s.Reload()
	want("a client of the new authority", second, true)
	want("a client of the old authority", &tls.Config{RootCAs: second.RootCAs, Certificates: first.Certificates}, false)
	wantCode(t, lastError(stream), codes.Unauthenticated, "no longer trusted")
	_, err = pb.NewScoringServiceClient(connected).GetModel(t.Context(), &pb.GetModelRequest{})
	wantCode(t, err, codes.Unauthenticated, "no longer trusted")
}
