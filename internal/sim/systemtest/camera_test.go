//go:build integration

package systemtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// realVideo is one of the shared videos, and the name of the camera that shows it.
type realVideo struct {
	name string
	// landing is when the body reaches the floor, or 0 if nobody falls.
	landing time.Duration
	// restart has the RTSP server killed and started again, while the camera is connected, before the video plays.
	restart bool
}

var realVideos = []realVideo{
	{name: "walks-and-reads"},
	{name: "fall-backwards", landing: 7900 * time.Millisecond},
	{name: "fall-from-chair", landing: 2600 * time.Millisecond, restart: true},
	{name: "picks-up-phone"},
}

const (
	cameraPassword = "only-for-this-test"
	maxFallDelay   = 2 * time.Second
	// maxFallLead is how long before the landing an alarm can be about the fall, which takes about a second.
	maxFallLead = time.Second
)

// Real videos go over RTSP, through skelwatch-camera's default estimator and a default server, to three destinations.
// They play one after another, so that a slow machine has only one estimator to run at a time.
func TestFallsGoFromRTSPToEveryDestination(t *testing.T) {
	folder := shareddata.Path(t, "samples/video")
	destinations := startAlarmDestinations(t)
	server := startDaemon(t, destinations.flags...)
	rig := startCameraRig(t, server)

	began := map[string]time.Time{}
	for _, video := range realVideos {
		began[video.name] = rig.play(folder+"/"+video.name+".mp4", video)
	}
	if code := rig.camera.stop(syscall.SIGTERM); code != 0 {
		t.Errorf("skelwatch-camera exits with %d", code)
	}
	if log := read(t, rig.camera.log); strings.Contains(log, cameraPassword) {
		t.Errorf("the password is in the log:\n%s", log)
	}

	for _, video := range realVideos {
		falls := finishedFalls(t, server, video.name)
		if want := min(int(video.landing), 1); len(falls) != want {
			t.Errorf("%s has %d falls, want %d: %v", video.name, len(falls), want, falls)
			continue
		}
		for _, fall := range falls {
			start := destinations.awaitStart(t, fall)
			// A start's latest frame is the one that raised it. Its capture time does not depend on the machine's speed.
			landed := began[video.name].Add(video.landing)
			delay := start.event.EndTime.AsTime().Sub(landed)
			if delay < -maxFallLead || delay > maxFallDelay {
				t.Errorf("%s: the fall was raised %v after the landing", video.name, delay)
			}
			t.Logf("%s: raised by the frame %.2f s after the landing; at the webhook %.2f s after it",
				video.name, delay.Seconds(), start.arrival.Sub(landed).Seconds())
		}
	}
}

// finishedFalls returns a camera's falls once its stream has ended, and with it all its events.
func finishedFalls(t *testing.T, server *daemon, camera string) []*skelwatchv1.Event {
	connection := dial(t, server.grpc)
	eventually(t, "the end of "+camera, func() error {
		cameras := skelwatchv1.NewCameraServiceClient(connection)
		reply, err := cameras.GetCamera(t.Context(), &skelwatchv1.GetCameraRequest{Camera: camera})
		status := reply.GetCamera().GetStatus()
		return expect(status != nil && !status.Streaming && len(status.OpenEvents) == 0, "%v, %v", status, err)
	})
	request := &skelwatchv1.ListEventsRequest{Camera: camera, Kinds: []string{"fall"}}
	reply, err := skelwatchv1.NewEventServiceClient(connection).ListEvents(t.Context(), request)
	must(t, err)
	return reply.Events
}

// cameraRig is an RTSP server, and one skelwatch-camera with a camera for each video.
type cameraRig struct {
	t            *testing.T
	address      string
	rtsp, camera *process
}

func startCameraRig(t *testing.T, server *daemon) *cameraRig {
	rig := &cameraRig{t: t, address: freeAddress(t)}
	rig.rtsp = launch(t, nil, "mediamtx", write(t, "mediamtx.yml", fmt.Sprintf(`
rtspAddress: %s
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {user: any, permissions: [{action: publish}]}
  - {user: viewer, pass: %s, permissions: [{action: read}]}
paths: {all_others: }`, rig.address, cameraPassword)))
	cameras := "cameras:\n"
	for _, video := range realVideos {
		cameras += fmt.Sprintf("  %s: rtsp://viewer:%s@%s/%[1]s\n", video.name, cameraPassword, rig.address)
	}
	command := installCameraFromWheel(t)
	rig.camera = launch(t, nil, command, "--config", write(t, "cameras.yaml", cameras), "--server", server.grpc)
	return rig
}

// play shows a video from its start to its end, and returns when it began.
func (r *cameraRig) play(path string, video realVideo) time.Time {
	publisher := r.publish(path, video.name)
	awaitInLog(r.t, r.camera, video.name+": streaming to", 1)
	if video.restart {
		r.rtsp.stop(syscall.SIGKILL)
		publisher.stop(syscall.SIGKILL)
		r.rtsp.start()
		publisher = r.publish(path, video.name)
	}
	must(r.t, publisher.cmd.Process.Signal(syscall.SIGUSR1))
	awaitInLog(r.t, publisher, "played", 1)
	publisher.stop(syscall.SIGKILL)
	seconds, err := strconv.ParseFloat(strings.Fields(read(r.t, publisher.log))[0], 64)
	must(r.t, err)
	return time.UnixMicro(int64(seconds * 1e6))
}

// publish returns once the camera is reading the black picture that comes before the video.
func (r *cameraRig) publish(path, name string) *process {
	awaitListener(r.t, r.address)
	reading := name + ": reading rtsp://"
	before := strings.Count(read(r.t, r.camera.log), reading)
	publisher := launch(r.t, nil, "python-oldest", "testdata/camera_publisher.py", path, "rtsp://"+r.address+"/"+name)
	awaitInLog(r.t, r.camera, reading, before+1)
	return publisher
}

func awaitInLog(t *testing.T, p *process, text string, times int) {
	t.Helper()
	eventually(t, text, func() error {
		log := read(t, p.log)
		return expect(strings.Count(log, text) >= times, "want it %d times in:\n%s", times, log)
	})
}

func awaitListener(t *testing.T, address string) {
	t.Helper()
	eventually(t, address, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// alarmDestinations are a webhook, Mosquitto with a subscriber, and Alertmanager.
type alarmDestinations struct {
	flags        []string
	subscriber   *process
	alertmanager string

	mu     sync.Mutex
	starts map[string]postedStart // by the event's id
}

type postedStart struct {
	event   *skelwatchv1.Event
	arrival time.Time
}

func startAlarmDestinations(t *testing.T) *alarmDestinations {
	d := &alarmDestinations{alertmanager: freeAddress(t), starts: map[string]postedStart{}}
	webhook := httptest.NewServer(d)
	t.Cleanup(webhook.Close)

	// Started by root, Mosquitto would otherwise change to a user who cannot read the test's files.
	me, err := user.Current()
	must(t, err)
	broker := freeAddress(t)
	settings := fmt.Sprintf("listener %s 127.0.0.1\nallow_anonymous true\nuser %s\n", port(broker), me.Username)
	launch(t, nil, "mosquitto", "-c", write(t, "mosquitto.conf", settings))
	// The subscription is made first and lasts, so the broker keeps what comes before the subscriber is back.
	subscribe := []string{"mosquitto_sub", "-h", "127.0.0.1", "-p", port(broker), "-t", "skelwatch/events/+",
		"-q", "1", "-c", "-i", "test"}
	eventually(t, "the subscription", func() error {
		return exec.Command(subscribe[0], append(subscribe[1:], "-E")...).Run()
	})
	d.subscriber = launch(t, nil, subscribe...)

	routes := write(t, "alertmanager.yml", "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
	launch(t, nil, "prometheus-alertmanager", "--config.file", routes, "--storage.path", t.TempDir(),
		"--web.listen-address", d.alertmanager, "--cluster.listen-address=")
	awaitListener(t, d.alertmanager)

	d.flags = []string{
		"--webhook", webhook.URL, "--mqtt", "mqtt://" + broker, "--alertmanager", "http://" + d.alertmanager,
	}
	return d
}

func (d *alarmDestinations) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if event := parseStart(body); event != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.starts[event.Id] = postedStart{event, time.Now()}
	}
}

// parseStart returns nil unless the message is the start of an event.
func parseStart(message []byte) *skelwatchv1.Event {
	var event skelwatchv1.Event
	if protojson.Unmarshal(message, &event) != nil || event.Phase != skelwatchv1.EventPhase_EVENT_PHASE_START {
		return nil
	}
	return &event
}

// awaitStart waits until every destination has had the event's start under its kind, and returns the webhook's.
func (d *alarmDestinations) awaitStart(t *testing.T, event *skelwatchv1.Event) (start postedStart) {
	t.Helper()
	eventually(t, "the webhook", func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		start = d.starts[event.Id]
		return expect(start.event.GetKind() == event.Kind, "it has %v", start.event)
	})
	eventually(t, "the subscriber", func() error {
		messages := read(t, d.subscriber.log)
		return expect(slices.ContainsFunc(strings.Split(messages, "\n"), func(line string) bool {
			published := parseStart([]byte(line))
			return published.GetId() == event.Id && published.GetKind() == event.Kind
		}), "it has:\n%s", messages)
	})
	eventually(t, "Alertmanager", func() error {
		var alerts []struct{ Labels map[string]string }
		must(t, json.Unmarshal([]byte(awaitPage(t, "http://"+d.alertmanager+"/api/v2/alerts")), &alerts))
		for _, alert := range alerts {
			if alert.Labels["event"] == event.Id && alert.Labels["kind"] == event.Kind {
				return nil
			}
		}
		return fmt.Errorf("it has %v", alerts)
	})
	return start
}
