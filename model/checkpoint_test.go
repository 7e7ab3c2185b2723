package model

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestCheckpointsRoundTrip(t *testing.T) {
	for name, shape := range testShapes {
		m := randomModel(t, shape)
		m.FPS, m.Scaler.Center[5], m.Sections["note"] = 12.5, 0.25, json.RawMessage(`{"text": "<é>"}`)
		path := filepath.Join(t.TempDir(), "model.safetensors")
		must(t, m.Save(path))
		loaded, err := Load(path)
		must(t, err)
		if !reflect.DeepEqual(loaded, m) {
			t.Errorf("%s: the loaded model differs from the saved one", name)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	m := randomModel(t, testShapes["mped"])
	m.Sections["note"] = json.RawMessage(`"kept"`)
	good, err := m.Marshal()
	must(t, err)
	replace := func(from, to string) []byte { return bytes.Replace(good, []byte(from), []byte(to), 1) }
	flipped := bytes.Clone(good)
	flipped[len(good)-1000] ^= 1

	nan := littleEndian([]float32{float32(math.NaN())})
	for want, data := range map[string][]byte{
		"header: cut short":                     good[:len(good)-1],
		"not a safetensors file":                []byte("frame,x,y\n1,2,3\n"),
		"checksum":                              flipped,
		"so the file is damaged":                replace("kept", "lost"),
		`format_version is "9"`:                 replace(`"format_version":"1"`, `"format_version":"9"`),
		"window is 0":                           replace(`window\":4`, `window\":0`),
		"is F32 [9], want F32 [6]":              replace(`hidden_global\":3`, `hidden_global\":2`),
		"tensor predictor.image.bias: missing":  replace("predictor.image.bias", "predictor.image.bass"),
		"scaler.local.scale: value 33 is NaN":   slices.Concat(good[:len(good)-4], nan),
		"scaler.local.scale: value 33 is 0, wh": append(bytes.Clone(good[:len(good)-4]), 0, 0, 0, 0),
	} {
		if _, err := Unmarshal(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestABrokenModelDoesNotReplaceAGoodFile(t *testing.T) {
	m, path := randomModel(t, testShapes["global"]), filepath.Join(t.TempDir(), "model.safetensors")
	must(t, m.Save(path))
	before, err := os.ReadFile(path)
	must(t, err)
	m.Weights[0] = float32(math.Inf(1))
	saveErr := m.Save(path)
	after, err := os.ReadFile(path)
	must(t, err)
	if saveErr == nil || !bytes.Equal(before, after) {
		t.Errorf("saving infinite weights gave error %v; file kept: %v", saveErr, bytes.Equal(before, after))
	}
}

func FuzzUnmarshal(f *testing.F) {
	data, err := randomModel(f, testShapes["global"]).Marshal()
	must(f, err)
	f.Add(data)
	f.Add(bytes.NewBufferString("\x02\x00\x00\x00\x00\x00\x00\x00{}").Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Unmarshal(data); err == nil {
			_, err := m.Marshal()
			must(t, err)
		}
	})
}

// The file and these figures stand for what users have stored. They must never be made anew.
func TestFormatVersion1StillOpens(t *testing.T) {
	m, err := Load("testdata/version1.safetensors")
	must(t, err)
	if m.ID() != "a97435c9fa5d" || m.FPS != 12.5 || string(m.Sections["note"]) != `"kept"` {
		t.Errorf("got id %s, fps %v and sections %s", m.ID(), m.FPS, m.Sections)
	}
	windows, engine := randomWindows(m, 1, m.RowSize()), m.NewEngine(0)
	embedAll(engine, windows[0])
	reconstruction, prediction := engine.Run(windows).Errors(0)
	wantClose(t, "errors", slices.Concat(reconstruction, prediction), []float32{1.2842393, 1.3393424, 1.2034447})
}
