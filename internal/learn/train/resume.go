package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/skelwatch/skelwatch/model"
)

// stateSection holds an unfinished run in a checkpoint of its latest weights.
const stateSection = "unfinished"

type savedState struct {
	Recipe Recipe `json:"recipe"`
	State  *State `json:"state"`
}

func saveState(path string, recipe Recipe, m *model.Model, state *State) error {
	section, err := json.Marshal(savedState{recipe, state})
	if err != nil {
		return err
	}
	latest := m.Clone()
	latest.Sections[stateSection] = section
	return latest.Save(path)
}

// resume loads an unfinished run into m and state. A run that ended before its first epoch did left no file.
func resume(path string, recipe Recipe, m *model.Model, state *State) error {
	latest, err := model.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	saved := savedState{State: state}
	if err := json.Unmarshal(latest.Sections[stateSection], &saved); err != nil {
		return fmt.Errorf("%s holds no unfinished run: %w", path, err)
	}
	switch was := saved.Recipe; {
	case was.Settings != recipe.Settings:
		return fmt.Errorf("%s was trained with the settings %+v, not %+v: repeat them, or start anew",
			path, was.Settings, recipe.Settings)
	case was != recipe:
		return fmt.Errorf("%s was trained on other data, or from another model: repeat them, or start anew", path)
	}
	copy(m.Weights, latest.Weights)
	return nil
}
