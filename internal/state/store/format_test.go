package store

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// The fixture holds one record of each kind as the first release wrote it. It must never be regenerated.
func TestVersion1RecordsOpen(t *testing.T) {
	ctx, s := t.Context(), open(t, Options{})
	var records map[string][]byte
	check(json.Unmarshal(must(os.ReadFile("testdata/version1.json")), &records))
	for subject, data := range records {
		header := nats.Header{"Skelwatch-Format": {"1"}}
		must(s.js.PublishMsg(ctx, &nats.Msg{Subject: subject, Data: data, Header: header}))
	}
	camera := must(s.Camera(ctx, "front door"))
	if !camera.GetSettings().GetFrozen() || camera.GetStatus().GetWidth() != 640 ||
		camera.GetEvents() != 1 || camera.GetFalseAlarms() != 1 {
		t.Errorf("camera is %v", camera)
	}
	learned := must(s.Learned(ctx, "front door", "model-1"))
	if string(learned.Calibration) != "opaque" ||
		learned.History.Watched != time.Hour || learned.History.Peaks[0].Score != 4.5 {
		t.Errorf("learned is %+v", learned)
	}
	event := must(s.Event(ctx, "019cae6b6e00000000000001"))
	if event.GetPeakScore() != 7.25 || must(s.Clip(ctx, event)).GetFrames()[0].GetNumber() != 12 {
		t.Errorf("event is %v", event)
	}
	if event.GetKind() != "unusual" || event.GetAcknowledgement() == nil {
		t.Errorf("event is %v, want an acknowledged unusual one", event)
	}
	// Its camera's clock said March 2026, but the store has taken it just now.
	if recent := listIDs(t, s, Query{Since: time.Now().Add(-time.Hour)}); len(recent) != 1 {
		t.Errorf("the last hour has the events %v", recent)
	}
	var frames int
	for clip, err := range must(s.Recordings(ctx, Query{Camera: "front door"}))[0].Clips {
		frames += len(must(clip, err).GetFrames())
	}
	if frames != 1 {
		t.Errorf("the recording has %d frames, want 1", frames)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	ctx, s := t.Context(), open(t, Options{})
	check(s.learned.write(ctx, token("a")+"."+token("m"), nats.Header{formatHeader: {"2"}}, []byte("{}")))
	if _, err := s.Learned(ctx, "a", "m"); !errors.Is(err, ErrFormat) {
		t.Errorf("got %v, want %v", err, ErrFormat)
	}
}
