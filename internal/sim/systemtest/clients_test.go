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

func TestDocumentedCalls(t *testing.T) {
	server := startDaemon(t)
	addresses := strings.NewReplacer(client.DefaultServer, server.grpc, "127.0.0.1:7421", server.http)
	calls := regexp.MustCompile("(?s)```sh\n((?:grpcurl|curl) .*?)```")
	for page, wanted := range map[string][]string{
		"connecting.md": {"skelwatch.v1.ScoringService\n", `"SERVING"`, `"window"`, `"frame": "1"`, `"track"`},
		"api.md":        {"REFUSAL_REASON_JOINT_COUNT", `"frame": "2"`, `"window"`, `"frames"`},
	} {
		var output strings.Builder
		for _, block := range calls.FindAllStringSubmatch(read(t, root+"/docs/"+page), -1) {
			output.WriteString(run(t, "bash", "-euc", addresses.Replace(block[1])))
		}
		for _, want := range wanted {
			if !strings.Contains(output.String(), want) {
				t.Errorf("%s: want %s in:\n%s", page, want, &output)
			}
		}
	}
}
