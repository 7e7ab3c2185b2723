package server

import (
	"cmp"
	"errors"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/delivery"
	"github.com/skelwatch/skelwatch/server/internal/monitor"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
)

// Settings is everything that configures a server. The tags make it skelwatchd's flags.
// A zero field takes its default.
type Settings struct {
	Model        string `placeholder:"FILE" help:"The checkpoint to serve, reloaded when it changes. The default is the embedded model."`
	Listen       string `default:"127.0.0.1:7420" help:"The gRPC address."`
	HTTP         string `default:"127.0.0.1:7421" help:"The address of the web page, the JSON API, metrics and health checks."`
	OTLPEndpoint string `name:"otlp-endpoint" placeholder:"URL" help:"Send traces to this OTLP/gRPC collector, such as http://localhost:4317."`

	MemoryMB        int           `group:"Limits" placeholder:"MIB" help:"The memory to stay within. The default is 90% of the container's limit, or else of the machine's memory."`
	MaxMessageMB    int           `group:"Limits" default:"32" help:"The size of a request, in MiB."`
	MaxBatches      int           `group:"Limits" default:"16" help:"Score and Classify calls in progress or waiting."`
	BatchTime       time.Duration `group:"Limits" default:"2m" help:"How long one of those calls may take."`
	MaxCameraLabels int           `group:"Limits" default:"200" help:"Cameras that get metrics of their own."`
	DrainDelay      time.Duration `group:"Limits" default:"0s" help:"On stopping, how long to keep serving after health has turned."`
	DrainTime       time.Duration `group:"Limits" default:"20s" help:"After that, how long to wait for calls to finish."`

	Scoring  scoring.Settings `embed:"" group:"Cameras"`
	Access   access.Options   `embed:"" group:"Security"`
	Monitor  monitor.Options  `embed:"" group:"Events and state"`
	Delivery delivery.Options `embed:"" group:"Delivery"`
}

// complete fills in the defaults and checks the result.
func (s *Settings) complete() error {
	if err := kong.ApplyDefaults(s); err != nil {
		return err
	}
	switch {
	case s.MemoryMB != 0 && (s.MemoryMB < 64 || s.MemoryMB > 1<<30):
		return errors.New("memory-mb must be 64 or more, in MiB")
	case s.MaxMessageMB < 1 || s.MaxMessageMB > 1024:
		return errors.New("max-message-mb must be 1 to 1024")
	case min(s.MaxBatches, s.MaxCameraLabels) < 1 || min(s.BatchTime, s.DrainDelay, s.DrainTime) < 0:
		return errors.New("max-batches, max-camera-labels, batch-time, drain-delay and drain-time must not be negative")
	}
	return cmp.Or(s.Scoring.Check(), s.Monitor.Check())
}
