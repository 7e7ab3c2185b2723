//go:build integration

package systemtest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/api/client"
)

// installPython installs the Python client as a user would, where only this test's programs find it.
func installPython(t *testing.T) {
	// pip builds in the source folder, so it gets a copy.
	source, target := t.TempDir(), t.TempDir()
	must(t, os.CopyFS(source, os.DirFS(root+"/api/python")))
	run(t, "python", "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps", "--target", target, source)
	t.Setenv("PYTHONPATH", target)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
}

func TestPythonClient(t *testing.T) {
	installPython(t)
	t.Log(run(t, "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", root+"/api/python/tests"))
}

func TestDocumentedGrpcurlCalls(t *testing.T) {
	server := startDaemon(t)
	var output strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(grpcurl .*?)```").FindAllStringSubmatch(read(t, root+"/docs/connecting.md"), -1) {
		output.WriteString(run(t, "bash", "-euc", strings.ReplaceAll(block[1], client.DefaultServer, server.grpc)))
	}
	for _, want := range []string{"skelwatch.v1.ScoringService\n", `"SERVING"`, `"window"`, `"frame": "1"`, `"track"`} {
		if !strings.Contains(output.String(), want) || strings.Contains(output.String(), "refusal") {
			t.Fatalf("want %s and no refusal in:\n%s", want, &output)
		}
	}
}
