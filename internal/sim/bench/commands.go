package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// command is a command line to time. It runs in the folder of the programs and inputs.
type command struct {
	name string
	line []string
	work int
	unit string
}

// commands measures the command line, start-up included.
func (b *bench) commands(ctx context.Context) error {
	_, err := b.classifier(ctx)
	if err = errors.Join(err, b.stepAside(ctx)); err != nil {
		return err
	}
	for _, size := range []size{small, large} {
		commands, failure := b.commandsOf(size)
		err = errors.Join(err, failure)
		for _, c := range commands {
			c.name = b.addInterface("`"+c.name+"`", size)
			if failure := b.measure(ctx, c); ctx.Err() == nil {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

func (b *bench) commandsOf(size size) ([]command, error) {
	// Training needs more than a few seconds of video, and drawing is slow for more.
	normal, classes, drawn := 1000, 3, 25
	labelled, flags, testRows := "HR-Avenue.zip", "--resolution 640x360", 73_464
	if size == large {
		normal, classes, drawn = 3000, 40, 250
		labelled, flags, testRows = "HR-ShanghaiTech.zip", "--resolution 856x480", 151_674
	}
	classPeople, err := classVideos(filepath.Join(b.folder, size.name+"-classes"), classes)
	err = errors.Join(err,
		writeVideo(filepath.Join(b.folder, "video.jsonl"), sceneOf(size.walkers), size.frames),
		writeVideo(filepath.Join(b.folder, "normal.jsonl"), scene.Config{Seed: 1001, Walkers: crowd}, normal))
	if err != nil {
		return nil, err
	}
	people := func(name string, people int, line string) command {
		return command{name, strings.Fields(line), people, "people/s"}
	}
	commands := []command{
		people("score", size.people(), "skelwatch score video.jsonl --json"),
		people("score --batch", size.people(), "skelwatch score video.jsonl --json --batch"),
		people("score --explain", size.people(), "skelwatch score video.jsonl --json --explain"),
		people("score --events", size.people(), "skelwatch score video.jsonl --events"),
		people("score --report", size.people(), "skelwatch score video.jsonl --report report.html"),
		people("track", size.people(), "skelwatch track video.jsonl --json"),
		people("inspect", size.people(), "skelwatch inspect video.jsonl"),
		people("convert", size.people(), "skelwatch convert video.jsonl"),
		people("classify", size.people(), "skelwatch classify video.jsonl --json --model classifier.safetensors"),
		{
			"render", strings.Fields(fmt.Sprint("skelwatch render video.jsonl --out clip.gif --to ", drawn-1)), drawn,
			"frames/s",
		},
		people("calibrate", normal*crowd, "skelwatch-train calibrate normal.jsonl --out out.safetensors"),
		people("fit --epochs 3", normal*crowd,
			"skelwatch-train fit normal.jsonl --resolution 856x480 --epochs 3 --out out.safetensors"),
		people("acts eval", classPeople, "skelwatch-train acts eval --json "+size.name+"-classes"),
		people("classify fit", classPeople,
			"skelwatch-train classify fit "+size.name+"-classes --model embedded.safetensors --out out.safetensors"),
	}
	data, err := shareddata.Find("data/" + labelled)
	if err != nil {
		fmt.Printf("  (eval is left out: %v)\n", err)
		return commands, nil
	}
	eval := people("eval", testRows, "skelwatch-train eval --json "+flags)
	data, err = filepath.Abs(data)
	eval.line = append(eval.line, data)
	return append(commands, eval), err
}

// measure times a command as it is, and then again under watch for its memory and its profile.
func (b *bench) measure(ctx context.Context, c command) error {
	prepare := func() *exec.Cmd {
		process := b.pinned(ctx, 1, filepath.Join(b.folder, c.line[0]), c.line[1:]...)
		process.Dir = b.folder
		return process
	}
	seconds, err := repeat(b.Time/2, func() error {
		var complaints strings.Builder
		process := prepare()
		process.Stderr = &complaints
		if err := process.Run(); err != nil {
			return fmt.Errorf("%s: %w\n%s", c.name, err, &complaints)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var u usage
	if _, err := repeat(b.Time/2, func() error {
		process := prepare()
		profile := b.profileTo(process, c.name)
		return errors.Join(u.watch(process), u.addProfile(profile))
	}); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	b.report(row{c.name, float64(c.work) / seconds, c.unit, u})
	return nil
}
