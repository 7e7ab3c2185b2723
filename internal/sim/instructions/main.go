// Command instructions counts the arm64 instructions that the networks take on each set of kernels.
// It builds the program in ./work for arm64, and reads qemu's trace of it. It needs qemu-aarch64, and takes about
// two minutes. The counts say how much work is saved, but not how long a real processor takes.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const workPackage = "github.com/skelwatch/skelwatch/internal/sim/instructions/work"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	folder, err := os.MkdirTemp("", "instructions")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "work")
	build := exec.Command("go", "build", "-o", program, workPackage)
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building for arm64: %w\n%s", err, output)
	}

	// The log is qemu's standard error. Without chaining, it has a line for every block of instructions that runs.
	qemu := exec.Command("qemu-aarch64", "-d", "in_asm,exec,nochain", program)
	qemu.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=off", "GODEBUG=asyncpreemptoff=1")
	var jobs strings.Builder
	qemu.Stdout = &jobs
	trace, err := qemu.StderrPipe()
	if err != nil {
		return err
	}
	if err := qemu.Start(); err != nil {
		return err
	}
	counts, err := countBetweenMarks(bufio.NewScanner(trace))
	if err != nil {
		err = errors.Join(err, qemu.Process.Kill())
	}
	if err := errors.Join(err, qemu.Wait()); err != nil {
		return fmt.Errorf("running under qemu: %w", err)
	}
	return report(strings.Split(strings.TrimSpace(jobs.String()), "\n"), counts)
}

// report prints each count, divided by the number that starts its job's line.
func report(jobs []string, counts []int) error {
	if len(jobs) != len(counts) {
		return fmt.Errorf("qemu's trace has %d stretches of work, but the program did %d", len(counts), len(jobs))
	}
	for i, job := range jobs {
		var items int
		var item, kernel string
		if _, err := fmt.Sscanf(job, "%d %q %q", &items, &item, &kernel); err != nil {
			return fmt.Errorf("reading %q: %w", job, err)
		}
		fmt.Printf("%-5s %7d instructions %s\n", kernel, counts[i]/items, item)
	}
	return nil
}
