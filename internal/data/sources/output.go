package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

// totals let a user compare a converted set with the one that the manual's figures were measured on.
type totals struct{ videos, frames, skeletons, joints int }

// output is a data set that is being written.
type output struct {
	set     string
	archive *zip.Writer
	// times has the rows of the table that `acts eval --times` reads.
	times bytes.Buffer
	totals
}

// convert writes SET.zip into a folder, and SET-labels.csv if any act has times. A bad source leaves both as they were.
func convert(ctx context.Context, set, clone, folder string) (totals, error) {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return totals{}, err
	}
	file, err := renameio.NewPendingFile(filepath.Join(folder, set+".zip"), renameio.WithPermissions(0o644))
	if err != nil {
		return totals{}, err
	}
	defer file.Cleanup() //nolint:errcheck // It only removes the temporary file after another error.

	out := output{set: set, archive: zip.NewWriter(file)}
	err = sources[set](clone, func(v *video) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return out.write(v)
	})
	if err != nil {
		return totals{}, err
	}
	if out.videos == 0 {
		return totals{}, fmt.Errorf("%s holds no video of %s: see docs/data-sets.md for what to clone", clone, set)
	}
	if err := out.archive.Close(); err != nil {
		return totals{}, err
	}
	if out.times.Len() > 0 {
		table := []byte("video,first,last,label\n" + out.times.String())
		if err := renameio.WriteFile(filepath.Join(folder, set+"-labels.csv"), table, 0o644); err != nil {
			return totals{}, err
		}
	}
	return out.totals, file.CloseAtomicallyReplace()
}

// write adds a video, unless nobody is seen in it.
func (o *output) write(v *video) error {
	skeletons, joints := v.count()
	if skeletons == 0 {
		return nil
	}
	file, err := o.archive.Create(path.Join(o.set, v.folder, v.name+".jsonl"))
	if err != nil {
		return err
	}
	writer, err := posefile.NewFrameWriter(file, v.header)
	if err != nil {
		return err
	}
	for _, frame := range v.frames {
		if err := writer.Write(frame); err != nil {
			return fmt.Errorf("video %s: frame %d: %w", v.name, frame.Number, err)
		}
	}
	for _, s := range v.acts {
		fmt.Fprintf(&o.times, "%s,%d,%d,%s\n", v.name, s.first, s.last, s.act)
	}
	o.videos++
	o.frames += len(v.frames)
	o.skeletons += skeletons
	o.joints += joints
	return nil
}
