//go:build integration

package systemtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// absolute returns a path within the checkout that holds in any working folder.
func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(root, path))
	must(t, err)
	return path
}

// installCameraFromWheel builds a wheel, installs it with its camera extra into an empty environment,
// and returns the command. uv has the dependencies in its cache, so this takes seconds.
func installCameraFromWheel(t *testing.T) string {
	wheels, environment := t.TempDir(), t.TempDir()
	run(t, "python", "-m", "pip", "wheel", "--quiet", "--no-index", "--no-build-isolation", "--no-deps",
		"--wheel-dir", wheels, copyPythonPackage(t))
	built, err := filepath.Glob(wheels + "/*.whl")
	must(t, err)
	python, err := exec.LookPath("python-oldest")
	must(t, err)
	run(t, "uv", "venv", "--quiet", "--python", python, environment)
	run(t, "uv", "pip", "install", "--quiet", "--python", environment,
		"--constraints", root+"/.ci/envs/oldest.txt", built[0]+"[camera]")
	return environment + "/bin/skelwatch-camera"
}

// installCameraFromGit installs what is committed. The environment inherits the dependencies.
func installCameraFromGit(t *testing.T) string {
	environment := t.TempDir()
	run(t, "python-oldest", "-m", "venv", "--system-site-packages", "--without-pip", environment)
	commit := strings.TrimSpace(run(t, "git", "rev-parse", "HEAD"))
	run(t, environment+"/bin/python", "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation",
		"skelwatch[camera] @ git+file://"+absolute(t, ".")+"@"+commit+"#subdirectory=api/python")
	return environment + "/bin/skelwatch-camera"
}

func TestCameraWorksOutsideTheCheckout(t *testing.T) {
	server := startDaemon(t)
	video := filepath.Join(t.TempDir(), "empty.mp4")
	run(t, "python-oldest", "-B", "-c",
		"import sys; sys.path.append(sys.argv[1]); import square; square.write(sys.argv[2], range(10))",
		root+"/api/python/tests", video)
	installs := map[string]func(*testing.T) string{"wheel": installCameraFromWheel, "git": installCameraFromGit}
	for name, install := range installs {
		t.Run(name, func(t *testing.T) {
			command := install(t)
			t.Chdir(t.TempDir())
			run(t, command, video, "--server", server.grpc, "--name", "from-"+name)
			eventually(t, "the camera", func() error {
				cameras := run(t, "skelwatch", "cameras", "--server", server.grpc)
				return expect(strings.Contains(cameras, "from-"+name), "it is not in:\n%s", cameras)
			})
		})
	}
}

func TestCameraSystemdUnit(t *testing.T) {
	unit := read(t, root+"/deploy/camera/skelwatch-camera.service")
	unit = strings.ReplaceAll(unit, "ExecStart=/opt/skelwatch-camera/bin/skelwatch-camera", "ExecStart=/bin/true")
	// It only warns of a setting that it does not know.
	output, err := exec.Command("systemd-analyze", "verify", write(t, "skelwatch-camera.service", unit)).CombinedOutput()
	if err != nil || strings.Contains(string(output), "skelwatch-camera") {
		t.Errorf("%v\n%s", err, output)
	}
}

// No Docker engine is needed: Compose merges the files, and every path that they name must exist.
func TestCameraComposeService(t *testing.T) {
	t.Setenv("GRAFANA_PASSWORD", "test")
	var project struct {
		Services map[string]struct {
			Build   struct{ Context, Dockerfile string }
			Volumes []struct{ Source string }
		}
	}
	merged := run(t, "docker-compose", "-f", root+"/deploy/compose/compose.yaml", "-f", root+"/deploy/camera/compose.yaml",
		"config", "--format", "json")
	must(t, json.Unmarshal([]byte(merged), &project))
	camera := project.Services["camera"]
	context := camera.Build.Context
	for _, path := range []string{
		filepath.Join(context, "pyproject.toml"), filepath.Join(context, camera.Build.Dockerfile), camera.Volumes[0].Source,
	} {
		_, err := os.Stat(path)
		must(t, err)
	}
}
