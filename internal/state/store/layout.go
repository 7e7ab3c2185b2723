package store

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// defineTables is the layout of the stored data. Names and subjects must stay as they are in every release.
//
//	skelwatch.settings.CAMERA           CameraInfo with id and settings
//	skelwatch.status.CAMERA             CameraInfo with id and status
//	skelwatch.learned.CAMERA.MODEL      Learned, as JSON
//	skelwatch.events.CAMERA.EVENT       Event without clip or mark, once for each revision
//	skelwatch.clips.CAMERA.EVENT        Clip
//	skelwatch.marks.CAMERA.EVENT        Mark
//	skelwatch.recordings.CAMERA.VIDEO   Clip, one after another
func (s *Store) defineTables(o Options) {
	define := func(name string, maxAge time.Duration, maxBytes, perSubject int64) *table {
		return &table{store: s, prefix: "skelwatch." + name + ".", config: jetstream.StreamConfig{
			Name: "SKELWATCH_" + strings.ToUpper(name), Subjects: []string{"skelwatch." + name + ".>"}, Replicas: o.Replicas,
			MaxAge: maxAge, MaxBytes: maxBytes, MaxMsgsPerSubject: perSubject,
		}}
	}
	const unlimited, latest = -1, 1
	s.settings = define("settings", o.CameraRetention, unlimited, latest)
	s.status = define("status", o.CameraRetention, unlimited, latest)
	s.learned = define("learned", o.CameraRetention, unlimited, latest)
	s.events = define("events", o.EventRetention, o.EventMiB*mib/8, unlimited)
	s.clips = define("clips", o.EventRetention, o.EventMiB*mib/8*7, latest)
	s.marks = define("marks", o.EventRetention, unlimited, latest)
	s.recordings = define("recordings", o.RecordingRetention, o.RecordingMiB*mib, unlimited)
	s.deliveries = define("deliveries", o.EventRetention, unlimited, latest)

	// Any copy answers for these, so a camera gets its calibration even while the cluster elects a leader.
	s.settings.config.AllowDirect, s.learned.config.AllowDirect = true, true
	// These are frequent and can spare their last moments, so they skip the embedded server's sync to disk.
	if o.URL == "" {
		s.status.config.PersistMode, s.recordings.config.PersistMode = jetstream.AsyncPersistMode, jetstream.AsyncPersistMode
	}
}

func (s *Store) tables() []*table {
	return []*table{s.settings, s.learned, s.status, s.events, s.clips, s.marks, s.recordings, s.deliveries}
}

// token stands for any text in a subject, where dots, spaces and wildcards have meanings.
func token(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// tokenOrAny is a camera's token, or the wildcard for the empty name.
func tokenOrAny(camera string) string {
	if camera == "" {
		return "*"
	}
	return token(camera)
}
