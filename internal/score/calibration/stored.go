package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// format is the version of both stored forms. It covers the meaning of an Observation too.
const format = 1

// Enough is the least time in view, summed over people, from which recordings calibrate a camera.
const Enough = time.Minute

// Set is the starting calibrations that a checkpoint carries.
type Set struct {
	Format int `json:"format"`
	// General serves any camera while it warms up.
	General *Profile `json:"general"`
	// Cameras need no warm-up.
	Cameras map[string]*Profile `json:"cameras,omitempty"`
}

// FitSet sums up each camera's normal observations, and all of them together.
// A camera with less than Enough, or with no name, gets no profile of its own.
func FitSet(cameras map[string][]Observation) (*Set, error) {
	var all []Observation
	for _, name := range slices.Sorted(maps.Keys(cameras)) {
		all = append(all, cameras[name]...)
	}
	if len(all) == 0 {
		return nil, errors.New("nobody is in view for long enough to calibrate on")
	}
	set := &Set{Format: format, Cameras: map[string]*Profile{}}
	if time.Duration(len(all))*Interval < Enough {
		set.General = Fit(all, guess())
		return set, nil
	}
	set.General = Fit(all, nil)
	for name, observations := range cameras {
		if name != "" && time.Duration(len(observations))*Interval >= Enough {
			set.Cameras[name] = Fit(observations, set.General)
		}
	}
	return set, nil
}

// ParseSet reads a Set from JSON. No data gives a general guess and no cameras.
func ParseSet(data []byte) (*Set, error) {
	if len(data) == 0 {
		return &Set{Format: format, General: guess()}, nil
	}
	var set Set
	if err := decode(data, &set); err != nil {
		return nil, err
	}
	if err := set.General.validate(); err != nil {
		return nil, fmt.Errorf("general calibration: %w", err)
	}
	for name, profile := range set.Cameras {
		if err := profile.validate(); err != nil {
			return nil, fmt.Errorf("calibration of camera %q: %w", name, err)
		}
	}
	return &set, nil
}

// Start returns a new calibration of the named camera for the model with this id.
func (s *Set) Start(model, camera string) *Camera {
	c := &Camera{general: s.General, state: state{Format: format, Model: model, Warm: true}}
	profile, known := s.Cameras[camera]
	if !known {
		c.Reset()
		return c
	}
	c.state.Profile = profile.weighing(min(max(profile.Seconds, minMemory), maxMemory))
	c.rejudge()
	return c
}

// Adopt makes the set's general profile the one that serves c whenever it warms up.
func (s *Set) Adopt(c *Camera) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.general = s.General
	c.rejudge()
}

// MarshalBinary returns the calibration as versioned JSON of about 10 KB.
func (c *Camera) MarshalBinary() ([]byte, error) { return json.Marshal(c.snapshot()) }

// Unmarshal reads what MarshalBinary wrote.
func Unmarshal(data []byte) (*Camera, error) {
	c := &Camera{general: guess()}
	if err := decode(data, &c.state); err != nil {
		return nil, err
	}
	if err := c.state.Profile.validate(); err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	c.rejudge()
	return c, nil
}

// decode looks at the version first, because another format's fields may not fit.
func decode(data []byte, into any) error {
	var header struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return fmt.Errorf("calibration: %w", err)
	}
	if header.Format != format {
		return fmt.Errorf("calibration: format %d, but this version reads format %d", header.Format, format)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("calibration: %w", err)
	}
	return nil
}
