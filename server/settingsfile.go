package server

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"

	"github.com/skelwatch/skelwatch/server/internal/delivery"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
)

// settingsFile is a YAML file whose keys are flag names, besides "cameras" and "webhooks".
type settingsFile struct {
	Cameras  map[string]scoring.CameraSettings `yaml:"cameras"`
	Webhooks []delivery.Webhook                `yaml:"webhooks"`
	Flags    map[string]yaml.Node              `yaml:",inline"`
}

// ReadFile is a kong.ConfigurationLoader for skelwatchd's --config. Flags and the environment win over the file.
func (s *Settings) ReadFile(r io.Reader) (kong.Resolver, error) {
	decoder := yaml.NewDecoder(r)
	decoder.KnownFields(true)
	var file settingsFile
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("settings file: %w", err)
	}
	s.Scoring.Cameras = file.Cameras
	s.Delivery.Webhooks = file.Webhooks
	return &file, nil
}

// Validate refuses a key that is no flag, since a misspelt one would leave its default in force.
func (f *settingsFile) Validate(app *kong.Application) error {
	for key, value := range f.Flags {
		if !slices.ContainsFunc(app.Flags, func(flag *kong.Flag) bool { return flag.Name == key }) {
			return fmt.Errorf("settings file line %d: %q is not a setting; the keys are the flags' names", value.Line, key)
		}
	}
	return nil
}

// Resolve returns a value as text, which kong then reads just as it does a flag's.
func (f *settingsFile) Resolve(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	node, ok := f.Flags[flag.Name]
	inEnvironment := slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" })
	if !ok || node.Tag == "!!null" || inEnvironment {
		return nil, nil
	}
	if node.Kind == yaml.SequenceNode {
		var list []string
		err := node.Decode(&list)
		return kong.JoinEscaped(list, ','), err
	}
	var text string
	err := node.Decode(&text)
	return text, err
}
