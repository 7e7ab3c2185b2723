package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// format is the version of both stored forms, a Set's and a Camera's. A new factor does not change it.
const format = 2

// ParseSet reads a Set from JSON. No data gives the default profile and no cameras.
func ParseSet(data []byte) (*Set, error) {
	if len(data) == 0 {
		return &Set{Format: format, General: defaultProfile()}, nil
	}
	set, err := decode(data, (*setFormat1).migrate)
	if err != nil {
		return nil, err
	}
	if err := set.General.check(); err != nil {
		return nil, fmt.Errorf("general calibration: %w", err)
	}
	for name, profile := range set.Cameras {
		if err := profile.check(); err != nil {
			return nil, fmt.Errorf("calibration of camera %q: %w", name, err)
		}
	}
	return &set, nil
}

// MarshalBinary returns the calibration as versioned JSON of about 10 KB.
func (c *Camera) MarshalBinary() ([]byte, error) { return json.Marshal(c.snapshot()) }

// Unmarshal reads what MarshalBinary wrote.
func Unmarshal(data []byte) (*Camera, error) {
	s, err := decode(data, (*stateFormat1).migrate)
	if err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	c := &Camera{general: defaultProfile()}
	c.setState(s)
	return c, nil
}

// decode looks at the version first, because another format's fields may not fit.
func decode[Old, Current any](data []byte, migrate func(*Old) Current) (value Current, err error) {
	var header struct {
		Format int `json:"format"`
	}
	err = json.Unmarshal(data, &header)
	switch {
	case err != nil:
	case header.Format == format:
		err = json.Unmarshal(data, &value)
	case header.Format == 1:
		var old Old
		err = json.Unmarshal(data, &old)
		value = migrate(&old)
	default:
		err = fmt.Errorf("format %d, but this version reads formats 1 to %d", header.Format, format)
	}
	if err != nil {
		return value, fmt.Errorf("calibration: %w", err)
	}
	return value, nil
}

// Stored weights lie between these.
const minWeight, maxWeight = 1e-3, 1e12

var errUnsound = errors.New("its statistics are missing or out of range")

func (s *state) check() error {
	if p := s.Partial; p != nil && (!p.Evidence.sound() || p.Seconds < 0) {
		return errUnsound
	}
	return s.Profile.check()
}

// check refuses stored numbers that no learning could have made, since they would give NaN scores.
// It drops the factors that this version does not know.
func (p *Profile) check() error {
	if p == nil {
		return errors.New("it is missing")
	}
	maps.DeleteFunc(p.Factors, func(name string, _ *statistics) bool {
		return !slices.ContainsFunc(factors[:], func(f factor) bool { return f.name == name })
	})
	if len(p.Factors) == 0 || !p.Evidence.sound() || p.Seconds < 0 || p.Seconds > maxWeight {
		return errUnsound
	}
	for i := range factors {
		f := &factors[i]
		s, stored := p.Factors[f.name]
		if stored && (s == nil || !s.Values.sound() || !s.Mixture.sound(f.dimensions())) {
			return fmt.Errorf("factor %s: %w", f.name, errUnsound)
		}
	}
	return nil
}

func (h *histogram) sound() bool {
	return h.total() > minWeight && h.total() < maxWeight && slices.Min(h[:]) >= 0
}

func (m mixture) sound(dimensions int) bool {
	if dimensions == 0 {
		return len(m) == 0
	}
	misshapen := func(c moments) bool {
		return c.Weight < 0 || len(c.Sums) != dimensions || len(c.Products) != triangle(dimensions, 0)
	}
	if len(m) != components || slices.ContainsFunc(m, misshapen) || m.weight() < minWeight || m.weight() > maxWeight {
		return false
	}
	d := newDensity(dimensions)
	d.update(m)
	c := d.costs(slices.Repeat([]float32{1}, dimensions))
	return slices.Max(c.each[:]) < maxWeight // false for NaN too
}
