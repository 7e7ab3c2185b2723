//go:build integration

package systemtest

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	// root is the checkout, seen from where tests run.
	root = "../../.."
	// patience bounds every wait. It is generous, because only a failing test uses it up.
	patience = 90 * time.Second
)

// bin holds our programs and nats-server.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "skelwatch-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin,
		root+"/cmd/skelwatchd", root+"/cmd/skelwatch", "github.com/nats-io/nats-server/v2")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building: %v\n%s", err, output))
	}
	os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

// process is a program that runs until its test ends, and can be stopped and started again before.
type process struct {
	t      *testing.T
	argv   []string
	env    []string
	log    string
	cmd    *exec.Cmd
	exited chan struct{}
}

func launch(t *testing.T, env []string, argv ...string) *process {
	t.Helper()
	p := &process{t: t, argv: argv, env: env, log: filepath.Join(t.TempDir(), "log")}
	p.start()
	t.Cleanup(func() {
		p.stop(syscall.SIGKILL)
		if output, _ := os.ReadFile(p.log); t.Failed() {
			t.Logf("%v ended its output with:\n%s", argv, output[max(0, len(output)-1000):])
		}
	})
	return p
}

func (p *process) start() {
	p.t.Helper()
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(p.t, err)
	defer log.Close()
	cmd, exited := exec.Command(p.argv[0], p.argv[1:]...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), p.env...), log, log
	must(p.t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // stop reads the outcome
		close(exited)
	}()
}

// stop sends a signal and returns the exit code.
func (p *process) stop(signal syscall.Signal) int {
	p.t.Helper()
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s outlives signal %q", p.argv[0], signal)
	}
	return p.cmd.ProcessState.ExitCode()
}

// run returns the standard output of a program that must succeed.
func run(t *testing.T, argv ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", argv, err, output, &stderr)
	}
	return string(output)
}

var portsTried atomic.Int64

// freeAddress picks from below the kernel's range for outgoing connections, so that
// none of those takes the port before its server starts, or while it is down.
func freeAddress(t *testing.T) string {
	t.Helper()
	const first, count = 20000, 12000
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", first+(os.Getpid()*100+int(portsTried.Add(1)))%count)
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// eventually waits for something in another process, which gives no signal of it.
func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

// expect is nil when ok, for the checks of eventually.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// write puts text in a new temporary file and returns its path.
func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
