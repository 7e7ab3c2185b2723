package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"github.com/prometheus/procfs"

	"github.com/skelwatch/skelwatch/internal/cli"
)

// pinned returns a command that runs on one core or on two, with its defaults whatever the user's environment says.
func (b *bench) pinned(ctx context.Context, cores int, program string, arguments ...string) *exec.Cmd {
	if len(b.cores) == 2 {
		program, arguments = "taskset", append([]string{"-c", coreList(b.cores[:cores]), program}, arguments...)
	}
	command := exec.CommandContext(ctx, program, arguments...)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		setting := strings.HasPrefix(variable, "SKELWATCH_") && !strings.HasPrefix(variable, "SKELWATCH_SHARED=")
		return setting || strings.HasPrefix(variable, "GOMAXPROCS=")
	})
	if len(b.cores) < 2 {
		command.Env = append(command.Env, fmt.Sprint("GOMAXPROCS=", cores))
	}
	return command
}

// stepAside moves this process, which plays the clients, off the core that is measured.
func (b *bench) stepAside(ctx context.Context) error {
	if len(b.cores) < 2 {
		return nil
	}
	_, err := output(exec.CommandContext(ctx, "taskset", "-a", "-p", "-c", coreList(b.cores[1:]),
		strconv.Itoa(os.Getpid())))
	return err
}

func coreList(cores []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(cores), "[]"), " ", ",")
}

// output runs a command and returns what it printed. An error has its complaints.
func output(command *exec.Cmd) (string, error) {
	text, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%v: %w\n%s%s", command, err, text, failed.Stderr)
	}
	return string(text), err
}

// usage is what a process took: its peak resident bytes, its profile's samples, and those of them in the networks
// and in all that is done for acts.
type usage struct{ memory, sampled, inModel, inActs float64 }

// profileTo has a command write its CPU profile, and returns the file's name.
func (b *bench) profileTo(command *exec.Cmd, name string) string {
	folder := b.folder
	if b.Profiles != "" {
		folder = b.Profiles
	}
	file := filepath.Join(folder, regexp.MustCompile(`\W+`).ReplaceAllString(name, "-")+".pprof")
	command.Env = append(command.Env, cli.ProfileVariable+"="+file)
	return file
}

// modelCode matches the functions that run a network, for scoring or training.
var modelCode = regexp.MustCompile(`skelwatch/(internal/compute/(nn|kernel)\.|model(/acts)?\.\(\*(Engine|Encoder)\))`)

// actsCode matches the functions that a server without the act network would not run.
var actsCode = regexp.MustCompile(`model/acts\.|score/stitch\.|network\.\(\*act(Engine|Network)\)|` +
	`\(\*measurer\)\.(extendChain|lookAtScene)|reply\.fillActs|skelwatchv1\.\(\*Acts\)`)

func (u *usage) addProfile(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	count := func(within *regexp.Regexp) (samples float64) {
		matching := p.Copy()
		matching.FilterSamplesByName(within, nil, nil, nil)
		for _, sample := range matching.Sample {
			samples += float64(sample.Value[0])
		}
		return samples
	}
	u.sampled += count(nil)
	u.inModel += count(modelCode)
	u.inActs += count(actsCode)
	return nil
}

// peakMemory is the most that a running process has had resident, or 0 where the system does not tell.
// The figure that comes with its exit status will not do: that includes its parent's.
func peakMemory(process *os.Process) float64 {
	p, err := procfs.NewProc(process.Pid)
	if err != nil {
		return 0
	}
	status, _ := p.NewStatus() // It may have just ended.
	return float64(status.VmHWM)
}

// watch runs a command to its end, noting its memory.
func (u *usage) watch(command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(time.Millisecond):
			u.memory = max(u.memory, peakMemory(command.Process))
		}
	}
}
