package calibration

import (
	"errors"
	"maps"
	"slices"
	"time"
)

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
		set.General = Fit(all, defaultProfile())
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

// Start returns a new calibration of the named camera for the model with this id.
func (s *Set) Start(model, camera string) *Camera {
	c := &Camera{general: s.General}
	if profile, known := s.Cameras[camera]; known {
		memory := min(max(profile.Seconds, minMemory), maxMemory)
		c.setState(state{Model: model, Profile: profile.weighing(memory), Warm: true})
	} else {
		c.setState(state{Model: model, Profile: s.General.prior()})
	}
	return c
}

// Adopt makes the set's general profile the one that serves c whenever it warms up.
func (s *Set) Adopt(c *Camera) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.general = s.General
	c.chooseServing()
}
