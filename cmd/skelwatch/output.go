package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/google/renameio/v2"
)

// writeOutput runs write on standard output, or on the named file, which is replaced only once it is whole.
func writeOutput(name, input string, write func(*bufio.Writer) error) error {
	if name == "" || name == "-" {
		out := bufio.NewWriterSize(os.Stdout, 64<<10)
		if err := write(out); err != nil {
			_ = out.Flush() // What came before the fault is still good, and the fault is the error to report.
			return err
		}
		return out.Flush()
	}
	if err := checkOutput(name, input); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(name, renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	out := bufio.NewWriterSize(file, 64<<10)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	return errors.Join(err, file.Cleanup())
}

// checkOutput refuses to replace the input, or anything but a file.
func checkOutput(name, input string) error {
	if target, err := os.Stat(name); err == nil {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("%s is the input, and would be lost", name)
		}
		if !target.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file: use - for standard output", name)
		}
	}
	return nil
}
