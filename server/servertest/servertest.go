// Package servertest starts real servers for tests.
package servertest

import (
	"cmp"
	"log/slog"
	"math"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/skelwatch/skelwatch/server"
)

// Server is a running server and a connection to it, without TLS or a token.
type Server struct {
	*server.Server
	Conn *grpc.ClientConn
}

// Start serves until the test ends. Unless settings say otherwise, it takes free loopback ports
// and a temporary state folder.
func Start(t testing.TB, settings server.Settings) *Server {
	t.Helper()
	settings.Listen, settings.HTTP = cmp.Or(settings.Listen, "127.0.0.1:0"), cmp.Or(settings.HTTP, "127.0.0.1:0")
	settings.Monitor.Store.Dir = cmp.Or(settings.Monitor.Store.Dir, t.TempDir())
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := server.Start(settings, log)
	if err != nil {
		t.Fatalf("start the server: %v", err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Errorf("stop the server: %v", err)
		}
	})
	conn, err := grpc.NewClient(s.GRPCAddr(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		t.Fatalf("connect to the server: %v", err)
	}
	t.Cleanup(func() { conn.Close() })
	return &Server{s, conn}
}
