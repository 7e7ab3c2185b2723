package store

import (
	"cmp"
	"errors"
	"time"
)

// Options say where the store is and how much it keeps. A zero field means its default.
type Options struct {
	Dir         string `name:"state-dir" type:"path" placeholder:"DIR" help:"Folder of the embedded store (default: skelwatch under $$XDG_STATE_HOME, or ~/.local/state)."`
	URL         string `name:"nats-url" placeholder:"URLS" help:"Keep state in this outside NATS cluster instead; separate its servers with commas."`
	Credentials string `name:"nats-credentials" type:"existingfile" placeholder:"FILE" help:"NATS credentials file."`
	RootCA      string `name:"nats-ca" type:"existingfile" placeholder:"FILE" help:"Certificates to trust for a tls:// NATS URL, instead of the system's."`
	Replicas    int    `name:"nats-replicas" placeholder:"1" help:"Copies of each record in the outside cluster: 1, 3 or 5."`

	CameraRetention    time.Duration `placeholder:"2160h" help:"Forget a camera's calibration, settings and status this long after its last frame."`
	CameraMiB          int64         `name:"camera-mib" placeholder:"256" help:"Room for calibrations, settings and status, on a NATS account that requires a size for every stream."`
	EventRetention     time.Duration `placeholder:"720h" help:"Keep events and their marks this long."`
	EventMiB           int64         `name:"event-mib" placeholder:"2048" help:"Room for events and their clips. The camera that uses most makes way first."`
	RecordingRetention time.Duration `placeholder:"168h" help:"Keep recordings this long."`
	RecordingMiB       int64         `name:"recording-mib" placeholder:"4096" help:"Room for all cameras' recordings. The camera that uses most makes way first."`

	// timeout bounds one request. Tests raise it, so that a busy machine does not look like a stalled store.
	timeout time.Duration
}

const (
	day = 24 * time.Hour
	mib = 1 << 20
)

// complete checks the options and fills in their defaults.
func (o *Options) complete() error {
	o.timeout = cmp.Or(o.timeout, requestTimeout)
	o.Replicas = cmp.Or(o.Replicas, 1)
	o.CameraRetention = cmp.Or(o.CameraRetention, 90*day)
	o.CameraMiB = cmp.Or(o.CameraMiB, 256)
	o.EventRetention = cmp.Or(o.EventRetention, 30*day)
	o.EventMiB = cmp.Or(o.EventMiB, 2048)
	o.RecordingRetention = cmp.Or(o.RecordingRetention, 7*day)
	o.RecordingMiB = cmp.Or(o.RecordingMiB, 4096)
	switch {
	case o.Replicas < 1 || o.Replicas > 5:
		return errors.New("--nats-replicas must be from 1 to 5")
	case o.Replicas > 1 && o.URL == "":
		return errors.New("--nats-replicas needs an outside cluster: give --nats-url")
	case o.CameraRetention < time.Hour:
		return errors.New("--camera-retention must be at least 1h")
	case min(o.EventRetention, o.RecordingRetention) < time.Second:
		return errors.New("--event-retention and --recording-retention must be at least 1s")
	case min(o.CameraMiB, o.EventMiB, o.RecordingMiB) < 1 || max(o.CameraMiB, o.EventMiB, o.RecordingMiB) > 1<<30:
		return errors.New("--camera-mib, --event-mib and --recording-mib must be from 1 to 1073741824")
	}
	return nil
}
