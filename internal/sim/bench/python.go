package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func script(name string) string { return filepath.Join("internal", "sim", "bench", "python", name) }

// python is the one that was asked for, or else the one that the peers' script has installed, or else the system's.
func (b *bench) python() string {
	installed := cmp.Or(os.Getenv("PEER_ENV"), filepath.Join(os.TempDir(), "skelwatch-peer"))
	found, _ := exec.LookPath(filepath.Join(installed, "bin", "python")) // It is empty if there is none.
	return cmp.Or(b.Python, found, "python3")
}

// hasModules reports whether Python finds the modules. If not, it says what is left out for want of them.
func (b *bench) hasModules(ctx context.Context, what string, modules ...string) bool {
	const check = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	found := exec.CommandContext(ctx, b.python(), append([]string{"-c", check}, modules...)...).Run() == nil
	if !found {
		fmt.Printf("  (left out: %s, for which %s needs %s)\n", what, b.python(), strings.Join(modules, ", "))
	}
	return found
}

// pythonCamera measures what the Python client itself spends on a frame. It runs on the clients' core.
func (b *bench) pythonCamera(ctx context.Context) error {
	if !b.hasModules(ctx, "the Python camera", "grpc", "numpy", "google.protobuf") {
		return nil
	}
	_, err := b.serve(ctx, "", func(s *server) error {
		for i, people := range []int{crowd, 10 * crowd} {
			command := exec.CommandContext(ctx, b.python(), "-B", script("camera.py"), s.address.Server,
				fmt.Sprint("--people=", people), fmt.Sprint("--seconds=", 2*b.Time.Seconds()))
			command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join("api", "python"))
			text, err := output(command)
			if err != nil {
				return err
			}
			milliseconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				return err
			}
			b.report(row{name: []string{pythonFrame, pythonCrowd}[i], rate: milliseconds, unit: "ms"})
		}
		return nil
	})
	return err
}
