package access

import (
	"path"
	"strings"
)

// Rights is a set of things that a caller may do.
type Rights uint8

// The rights that a token can hold.
const (
	Stream  Rights = 1 << iota // send skeletons and get scores
	Watch                      // read cameras, events, the web page and metrics
	Respond                    // acknowledge, close and mark events
	Admin                      // respond, and change, export and delete what is stored

	anyRight = Stream | Watch | Respond | Admin
)

// rightNames is in the order of the rights' bits.
var rightNames = []string{"stream", "watch", "respond", "admin"}

func (r Rights) String() string {
	var names []string
	for bit, name := range rightNames {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// requirement is what a call asks of its caller. The zero value asks nothing, not even a token.
type requirement struct {
	// anyOf holds the rights of which the caller needs one.
	anyOf Rights
	// allCameras refuses a token that is limited to some cameras.
	allCameras bool
}

// methods has the requirement of every RPC in the package skelwatch.v1.
var methods = map[string]requirement{
	"ScoringService/GetModel":          {anyOf: anyRight},
	"ScoringService/ExportModel":       {anyOf: Admin, allCameras: true},
	"ScoringService/Stream":            {anyOf: Stream},
	"ScoringService/StreamCameras":     {anyOf: Stream},
	"ScoringService/ScoreClip":         {anyOf: Stream},
	"ScoringService/ScoreTrajectories": {anyOf: Stream},
	"ClassifyService/Classify":         {anyOf: Stream},

	"EventService/WatchEvents":       {anyOf: Watch},
	"EventService/ListEvents":        {anyOf: Watch},
	"EventService/ListLabels":        {anyOf: Watch},
	"EventService/GetEvent":          {anyOf: Watch},
	"EventService/AcknowledgeEvents": {anyOf: Respond},
	"EventService/CloseEvent":        {anyOf: Respond},
	"EventService/MarkEvent":         {anyOf: Respond},
	"EventService/ExportEvents":      {anyOf: Admin},

	"CameraService/ListCameras":      {anyOf: Watch},
	"CameraService/GetCamera":        {anyOf: Watch},
	"CameraService/UpdateCamera":     {anyOf: Admin},
	"CameraService/EditCamera":       {anyOf: Admin},
	"CameraService/ResetCamera":      {anyOf: Admin},
	"CameraService/DeleteCamera":     {anyOf: Admin},
	"CameraService/ExportRecordings": {anyOf: Admin},

	"BackupService/Backup":  {anyOf: Admin, allCameras: true},
	"BackupService/Restore": {anyOf: Admin, allCameras: true},

	"DeliveryService/ListDeliveries":    {anyOf: Watch, allCameras: true},
	"DeliveryService/ResendDeliveries":  {anyOf: Admin, allCameras: true},
	"DeliveryService/DiscardDeliveries": {anyOf: Admin, allCameras: true},
	"DeliveryService/TestDestinations":  {anyOf: Admin, allCameras: true},
}

// requirementOf returns what a gRPC method or an HTTP path asks of its caller.
func requirementOf(target string) requirement {
	cleaned := strings.TrimPrefix(path.Clean(target), "/")
	switch {
	case target == "/healthz", target == "/readyz", strings.HasPrefix(cleaned, "grpc.health.v1.Health/"):
		// Orchestrators make health checks without credentials.
		return requirement{}
	case strings.HasPrefix(cleaned, "grpc.reflection."):
		return requirement{anyOf: anyRight}
	case !strings.HasPrefix(cleaned, "skelwatch."):
		return requirement{anyOf: Watch}
	}
	if listed, ok := methods[strings.TrimPrefix(cleaned, "skelwatch.v1.")]; ok {
		return listed
	}
	// A method that was left out of the table is closed, not open.
	return requirement{anyOf: Admin, allCameras: true}
}
