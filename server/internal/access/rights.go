package access

import (
	"path"
	"strings"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Rights is a set of things that a caller may do. None implies another.
type Rights uint8

// The rights that a token can hold.
const (
	Stream Rights = 1 << iota // send skeletons and get scores
	Watch                     // read cameras, events, the web page and metrics
	Admin                     // change, export and delete what is stored

	anyRight = Stream | Watch | Admin
)

var rightNames = map[string]Rights{"stream": Stream, "watch": Watch, "admin": Admin}

func (r Rights) String() string {
	for name, right := range rightNames {
		if right == r {
			return name
		}
	}
	return "any"
}

// needed returns the rights of which a caller needs one, for a gRPC method or an HTTP path.
// It is empty for the health checks, which orchestrators make without credentials.
func needed(target string) Rights {
	service, method, _ := strings.Cut(strings.TrimPrefix(path.Clean(target), "/"), "/")
	switch {
	case target == "/healthz", target == "/readyz", service == "grpc.health.v1.Health":
		return 0
	case strings.HasPrefix(service, "grpc.reflection."), target == skelwatchv1.ScoringService_GetModel_FullMethodName:
		return anyRight
	case !strings.HasPrefix(service, "skelwatch."):
		return Watch
	case startsWith(method, "Stream", "Score", "Classify"):
		return Stream
	case startsWith(method, "Get", "List", "Watch"):
		return Watch
	}
	return Admin
}

func startsWith(method string, verbs ...string) bool {
	for _, verb := range verbs {
		if strings.HasPrefix(method, verb) {
			return true
		}
	}
	return false
}
