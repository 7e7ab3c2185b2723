package calibration

// Format 1 kept these factors by position. All but the last had a mixture.
var factorsFormat1 = [...]string{"motion", "gait", "place", "prediction"}

type profileFormat1 struct {
	Mixtures [len(factorsFormat1)]mixture   `json:"mixtures"`
	Factors  [len(factorsFormat1)]histogram `json:"factors"`
	Evidence histogram                      `json:"evidence"`
	Seconds  float64                        `json:"seconds"`
}

func (old *profileFormat1) migrate() *Profile {
	if old == nil {
		return nil
	}
	p := &Profile{Factors: map[string]*statistics{}, Evidence: old.Evidence, Seconds: old.Seconds}
	for i, name := range factorsFormat1 {
		p.Factors[name] = &statistics{Mixture: old.Mixtures[i], Values: old.Factors[i]}
	}
	return p
}

type setFormat1 struct {
	General *profileFormat1            `json:"general"`
	Cameras map[string]*profileFormat1 `json:"cameras"`
}

func (old *setFormat1) migrate() Set {
	set := Set{Format: format, General: old.General.migrate(), Cameras: map[string]*Profile{}}
	for name, profile := range old.Cameras {
		set.Cameras[name] = profile.migrate()
	}
	return set
}

type stateFormat1 struct {
	Model        string                       `json:"model"`
	Profile      *profileFormat1              `json:"profile"`
	Warm         bool                         `json:"warm"`
	Frozen       bool                         `json:"frozen"`
	ClockSeconds float64                      `json:"clock_seconds"`
	Excess       [len(factorsFormat1)]float64 `json:"excess"`
}

func (old *stateFormat1) migrate() state {
	s := state{
		Model:        old.Model,
		Profile:      old.Profile.migrate(),
		Warm:         old.Warm,
		Frozen:       old.Frozen,
		ClockSeconds: old.ClockSeconds,
		Excess:       map[string]float64{},
	}
	for i, name := range factorsFormat1 {
		s.Excess[name] = old.Excess[i]
	}
	return s
}
