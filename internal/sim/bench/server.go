package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
)

// server is a running skelwatchd, and a connection to it.
type server struct {
	*client.Client
	address client.Options
	http    string
	started time.Time
	process *os.Process
}

// serve runs work against a new skelwatchd on one core, with default settings, free ports and an empty state folder.
// With a name, the server is profiled.
func (b *bench) serve(
	ctx context.Context, name string, work func(*server) error, arguments ...string,
) (u usage, err error) {
	state, err := os.MkdirTemp(b.folder, "state")
	if err != nil {
		return u, err
	}
	command := b.pinned(ctx, 1, filepath.Join(b.folder, "skelwatchd"),
		append(arguments, "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--log-format=json", "--state-dir="+state)...)
	var profile string
	if name != "" {
		profile = b.profileTo(command, name)
	}
	log, err := command.StderrPipe()
	if err != nil {
		return u, err
	}
	s := &server{started: time.Now()}
	if err := command.Start(); err != nil {
		return u, err
	}
	s.process = command.Process
	if err = s.connect(log); err == nil {
		err = work(s)
		u.memory = peakMemory(s.process)
		s.Close()
	}
	if err = errors.Join(err, s.process.Signal(os.Interrupt), command.Wait()); err == nil && profile != "" {
		err = u.addProfile(profile)
	}
	return u, err
}

// connect waits for the line of the log that has the addresses.
func (s *server) connect(log io.Reader) (err error) {
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); last = lines.Text() {
		var line struct{ Msg, GRPC, HTTP string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "serving" {
			go func() { _, _ = io.Copy(io.Discard, log) }() // A full pipe would stop the server.
			s.address.Server, s.http = line.GRPC, line.HTTP
			s.Client, err = client.Dial(s.address)
			return err
		}
	}
	return fmt.Errorf("skelwatchd did not start: %s", last)
}
