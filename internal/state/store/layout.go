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
//	skelwatch.events.CAMERA.EVENT       Event without clip or review, once for each revision
//	skelwatch.events.CAMERA.outage      the starts and ends of its outages; see outages.go
//	skelwatch.clips.CAMERA.EVENT        the event's clip; see clips.go
//	skelwatch.marks.CAMERA.EVENT        the event's review; see reviews.go
//	skelwatch.recordings.CAMERA.VIDEO   Clip, one after another
//	skelwatch.deliveries.CAMERA.EVENT…  what waits for a destination; see queue.go
func (s *Store) defineTables(o Options) {
	define := func(name string, maxAge time.Duration, room int64) *table {
		t := &table{store: s, name: name, prefix: "skelwatch." + name + ".", room: room}
		t.config = jetstream.StreamConfig{
			Name: "SKELWATCH_" + strings.ToUpper(name), Subjects: []string{t.prefix + ">"}, Replicas: o.Replicas,
			MaxAge: maxAge, MaxBytes: -1, MaxMsgsPerSubject: -1,
			// A full stream refuses a write, where JetStream's default would drop its oldest records unseen.
			Discard: jetstream.DiscardNew,
		}
		return t
	}
	cameraRoom, eventRoom := o.CameraMiB*mib, o.EventMiB*mib
	s.settings = define("settings", o.CameraRetention, cameraRoom/8)
	s.status = define("status", o.CameraRetention, cameraRoom/8)
	s.learned = define("learned", o.CameraRetention, cameraRoom/8*6)
	s.events = define("events", o.EventRetention, eventRoom/8)
	s.clips = define("clips", o.EventRetention, eventRoom/8*7)
	s.marks = define("marks", o.EventRetention, max(eventRoom/64, mib))
	s.recordings = define("recordings", o.RecordingRetention, o.RecordingMiB*mib)
	s.deliveries = define("deliveries", o.EventRetention, max(eventRoom/32, mib))

	for _, t := range s.evictingTables() {
		t.config.MaxBytes = t.room
	}
	// These keep only a key's latest record. A limit for each subject is the cheap way, but it does not write down
	// what it removes, so after a crash JetStream counts those records again, and revives them if the latest is gone.
	for _, t := range []*table{s.settings, s.status, s.learned, s.deliveries} {
		t.config.MaxMsgsPerSubject = 1
	}
	// A rollup does write it down. Counting replaced clips again would push the oldest live ones over MaxBytes.
	s.clips.config.AllowRollup = true
	s.marks.config.AllowRollup = true
	// Any copy answers for these, so a camera gets its calibration even while the cluster elects a leader.
	s.settings.config.AllowDirect = true
	s.learned.config.AllowDirect = true
	// These are frequent and can spare their last moments, so they skip the embedded server's sync to disk.
	if o.URL == "" {
		s.status.config.PersistMode = jetstream.AsyncPersistMode
		s.recordings.config.PersistMode = jetstream.AsyncPersistMode
	}
}

func (s *Store) tables() []*table {
	return []*table{s.settings, s.learned, s.status, s.clips, s.marks, s.recordings, s.deliveries, s.events}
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
