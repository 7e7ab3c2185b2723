//go:build integration

package delivery

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"
)

// output collects what a running program writes.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// program is a process that runs until it is killed, or its test ends.
type program struct {
	*exec.Cmd
	stdout, stderr output
	kill           func()
}

func launch(t *testing.T, name string, arguments ...string) *program {
	t.Helper()
	p := &program{Cmd: exec.Command(name, arguments...)}
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	must(t, p.Start())
	p.kill = sync.OnceFunc(func() {
		_ = p.Process.Kill()
		_ = p.Wait()
	})
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s wrote:\n%s%s", name, &p.stdout, &p.stderr)
		}
	})
	return p
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func awaitPort(t *testing.T, port string) {
	t.Helper()
	eventually(t, "port "+port+" is open", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// startMosquitto keeps nothing on disk. settings are more lines of its configuration.
func startMosquitto(t *testing.T, port, settings string) *program {
	t.Helper()
	// Started by root, it would otherwise change to a user who cannot read the test's files.
	me, err := user.Current()
	must(t, err)
	config := fmt.Sprintf("listener %s 127.0.0.1\nallow_anonymous true\nuser %s\n%s\n", port, me.Username, settings)
	broker := launch(t, "mosquitto", "-c", writeFile(t, "mosquitto.conf", config))
	awaitPort(t, port)
	return broker
}
