//go:build integration

package systemtest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// copyPythonPackage returns a copy of the package's source, since pip leaves files where it builds.
func copyPythonPackage(t *testing.T) string {
	source := t.TempDir()
	must(t, os.CopyFS(source, os.DirFS(root+"/api/python")))
	return source
}

// installPython installs the Python package alone, where only this test's programs find it.
func installPython(t *testing.T) {
	target := t.TempDir()
	run(t, "python", "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps",
		"--target", target, copyPythonPackage(t))
	t.Setenv("PYTHONPATH", target)
}

// The package's own tests run on the oldest and the newest of Python, protobuf and its other dependencies.
// Each has one estimator, because MediaPipe holds protobuf back.
func TestPythonPackage(t *testing.T) {
	installPython(t)
	trainer := t.TempDir()
	run(t, "go", "build", "-o", trainer, root+"/cmd/skelwatch-train")
	t.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+trainer)
	shared, missing := shareddata.Find("")
	t.Setenv("SKELWATCH_SHARED", shared)
	tests := root + "/api/python/tests"
	for python, absent := range map[string]string{"python-oldest": "ultralytics", "python-newest": "mediapipe"} {
		t.Run(python, func(t *testing.T) {
			t.Parallel()
			output := run(t, python, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "--basetemp", t.TempDir(),
				"--ignore", tests+"/test_"+absent+".py", tests)
			if missing == nil && strings.Contains(output, "skipped") {
				t.Error("tests were skipped, though the shared data is there")
			}
			t.Log(output)
		})
	}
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
