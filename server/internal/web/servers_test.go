//go:build integration

package web_test

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
)

func TestAFailedRequestAtLoadIsRepeated(t *testing.T) {
	network := start(t).behindNetwork()
	for _, path := range []string{"views/camera.js", "connection-worker.js", "live/session", "ListCameras"} {
		network.fail(path, 1)
	}
	b := browse(t, network.url)
	b.see("No cameras yet")
	eventually(t, "the stream of changes", func() bool { return network.count("live/changes") > 0 })
	b.see("No alarm is waiting")
}

func TestWhatDoesNotExistIsAskedForOnce(t *testing.T) {
	s := start(t)
	network := s.behindNetwork()
	event := browse(t, network.url+"#/event/nothing")
	event.see("There is no such event")
	camera := event.another(network.url + "#/camera/nowhere")
	camera.see("There is no camera “nowhere”")

	// Other loads come and go meanwhile.
	s.intrusions("gate", 1)
	camera.seeIn(".alarm-bar", "Intrusion")
	time.Sleep(2 * time.Second)
	if events, cameras := network.count("GetEvent"), network.count("GetCamera"); events != 1 || cameras != 1 {
		t.Errorf("the event was asked for %d times, and the camera %d", events, cameras)
	}
}

func TestPageOutlivesTheServer(t *testing.T) {
	var settings server.Settings
	settings.Monitor.Store.Dir = t.TempDir()
	s := startWith(t, settings, client.Options{})
	s.connect("yard").play(calm, realTime)
	b := browse(t, s.url)
	b.press("yard")
	b.see("4 in view")

	settings.Listen, settings.HTTP = s.GRPCAddr(), s.HTTPAddr()
	must(t, s.Stop())
	b.see("The server does not answer", "Not live")
	startWith(t, settings, client.Options{})
	b.see("No alarm is waiting", "4 in view")
}

func TestTLSAndEachTokensRights(t *testing.T) {
	folder := t.TempDir()
	write := func(name string, content []byte) string {
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	key, err := x509.MarshalPKCS8PrivateKey(certificate().PrivateKey)
	must(t, err)
	const token = "0123456789abcdef-"
	var settings server.Settings
	leaf := certificate().Leaf.Raw
	settings.Access.Cert = write("cert", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: leaf}))
	settings.Access.Key = write("key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	settings.Access.Tokens = write("tokens", []byte(token+"all stream,watch,admin\n"+token+"camera stream\n"+
		token+"viewer watch\n"+token+"guard watch,respond camera=gate\n"))
	s := startWith(t, settings, client.Options{Token: token + "all", CA: settings.Access.Cert})
	event := s.intrusions("gate", 1)[0]
	s.connect("yard").play(calm, realTime)
	as := func(who string) string { return "https://x:" + token + who + "@" + s.HTTPAddr() + "/" }

	browse(t, as("camera")).see("You cannot open this page", "watch", "Sign in with another token")

	viewer := browse(t, as("viewer")+"#/connect")
	viewer.see("SKELWATCH_TOKEN", "--tls")
	viewer.press("Cameras")
	viewer.press("yard")
	viewer.see("4 in view", "856 × 480")
	for view, text := range map[string]string{
		"camera/gate": "Latest events", "settings/gate": "the vault", "events": "1 event", "event/" + event.Id: "may look",
	} {
		viewer.run(script("location.hash = $_", "#/"+view))
		viewer.seeIn("main", text)
		buttons := evaluate[string](viewer, `[...document.querySelectorAll("button")].map((b) => b.textContent).join()`)
		for _, change := range []string{"Acknowledge", "False alarm", "Mute", "Export", "Save", "Edit", "Add a"} {
			if strings.Contains(buttons, change) {
				t.Errorf("in %s, a token that may only watch is offered %q", view, change)
			}
		}
	}

	guard := browse(t, as("guard"))
	guard.see("1 camera,")
	for path, want := range map[string]int{"live/frame?camera=gate": 200, "live/frame?camera=yard": 404} {
		if got := evaluate[int](guard, script("fetch(origin + $_).then((r) => r.status)", "/"+path)); got != want {
			t.Errorf("for a token of one camera, %s has status %d, want %d", path, got, want)
		}
	}
	guard.pressIn(".alarm-bar", "Acknowledge")
	viewer.see("No alarm is waiting")
}

func TestAnyReplicaShowsAnyCamera(t *testing.T) {
	nats, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	must(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	var settings server.Settings
	settings.Monitor.Store.URL = nats.ClientURL()
	here, there := startWith(t, settings, client.Options{}), startWith(t, settings, client.Options{})

	// The camera has left a closed feed on the replica that the browser asks.
	here.set("yard", &pb.CameraSettings{DisplayName: "Yard"})
	here.connect("yard").rush(nobody, 1).stream.Close()
	there.connect("yard").play(calm, realTime)
	b := browse(t, here.url+"#/camera/yard")
	b.see("4 in view", "Person #")
	b.painted("scene", green)
	b.painted("timeline", green)

	here.set("yard", guarded())
	b.seeIn(".alarm-bar", "Intrusion · Yard")
	b.painted("scene", red)
	browse(t, there.url).pressIn(".alarm-bar", "Acknowledge")
	b.seeIn(".alarm-bar", "No alarm is waiting")
}
