package posefile

import (
	"errors"
	"fmt"
	"sync"
)

// videoError is a fault of one video's files, which says nothing about the other videos of the input.
type videoError struct{ error }

func (e videoError) Unwrap() error { return e.error }

// skipList holds the reasons for which parts of an input were skipped.
type skipList struct {
	mutex  sync.Mutex
	causes []error
}

// Skip keeps one odd video from stopping the others. If err came from reading this video, and the input has more,
// Skip warns of it, keeps it for Input.Skipped and returns nil. It returns any other error as it is.
func (v *Video) Skip(err error) error {
	fault, ok := errors.AsType[videoError](err)
	if !ok || len(v.input.Videos) == 1 {
		return err
	}
	v.input.skip(fault)
	return nil
}

func (in *Input) skip(cause error) {
	in.skipped.mutex.Lock()
	defer in.skipped.mutex.Unlock()
	in.skipped.causes = append(in.skipped.causes, cause)
	in.options.warn(fmt.Errorf("%w; skipped", cause))
}

// Skipped is the error with which a command ends once it has done the other videos. It is nil if none was skipped.
func (in *Input) Skipped() error {
	in.skipped.mutex.Lock()
	defer in.skipped.mutex.Unlock()
	switch causes := in.skipped.causes; len(causes) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("one file or video was skipped: %w", causes[0])
	default:
		return fmt.Errorf("%d files or videos were skipped, and are named above; the first: %w", len(causes), causes[0])
	}
}

// Check reads the video through, and returns the error that scoring it would meet.
// It does not read a pipe, which can be read only once.
func (v *Video) Check() error {
	if err := v.RequireResolution(); err != nil || v.isPipe() {
		return err
	}
	for _, err := range v.Frames() {
		if err != nil {
			return err
		}
	}
	return nil
}
