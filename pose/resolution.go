package pose

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxSide is the longest image side accepted, in pixels.
const MaxSide = 65536

// Resolution is an image's size in pixels. The zero value means unknown.
type Resolution struct{ Width, Height int }

// Validate reports a side that no camera has.
func (r Resolution) Validate() error {
	if min(r.Width, r.Height) < 1 || max(r.Width, r.Height) > MaxSide {
		return fmt.Errorf("resolution %v: each side must be 1 to %d pixels", r, MaxSide)
	}
	return nil
}

func (r Resolution) String() string { return fmt.Sprintf("%dx%d", r.Width, r.Height) }

// MarshalText writes the form 1920x1080.
func (r Resolution) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads the form 1920x1080.
func (r *Resolution) UnmarshalText(text []byte) error {
	width, height, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(string(text)), "×", "x"), "x")
	w, errWidth := strconv.Atoi(strings.TrimSpace(width))
	h, errHeight := strconv.Atoi(strings.TrimSpace(height))
	if errWidth != nil || errHeight != nil {
		return fmt.Errorf("resolution %q: want width and height, such as 1920x1080", text)
	}
	*r = Resolution{w, h}
	return r.Validate()
}
