//go:build integration

package delivery

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// stateChange is a line that testdata/home_assistant.py prints.
type stateChange struct {
	Entity, State string
	Attributes    map[string]any
}

// stateLog reads the changes of Home Assistant's binary sensors.
type stateLog struct {
	t             *testing.T
	homeAssistant *program
	// read counts each sensor's changes that await has passed.
	read map[string]int
}

// await returns once a sensor has changed to a state, after the change that it was last awaited for.
func (l stateLog) await(sensor, state string) (found stateChange) {
	l.t.Helper()
	eventually(l.t, sensor+" is "+state, func() bool {
		count := 0
		for line := range strings.Lines(l.homeAssistant.stdout.String()) {
			var change stateChange
			if json.Unmarshal([]byte(line), &change) != nil || change.Entity != "binary_sensor."+sensor {
				continue
			}
			// Home Assistant changes the state first, and then the attributes.
			incomplete := state == "on" && change.Attributes["summary"] == nil && change.Attributes["problems"] == nil
			if count++; count > l.read[sensor] && change.State == state && !incomplete {
				l.read[sensor] = count
				found = change
				return true
			}
		}
		return false
	})
	return found
}

func TestHomeAssistantShowsCamerasAndTheirEvents(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	broker := startMosquitto(t, port, "")
	homeAssistant := launch(t, "homeassistant-python", "testdata/home_assistant.py", t.TempDir(), port)
	sensors := stateLog{t, homeAssistant, map[string]int{}}
	options, where := Options{MQTT: "mqtt://127.0.0.1:" + port, HomeAssistant: true}, store.Options{Dir: t.TempDir()}
	r := openReplica(t, options, where)

	const door = "door/1 +#"
	report := func(camera string, status *pb.CameraStatus) {
		status.ReportTime = timestamppb.Now()
		status.LastFrameTime = status.ReportTime
		must(t, r.store.PutStatus(t.Context(), camera, status))
	}
	_, err := r.store.UpdateSettings(t.Context(), door, nil, func(settings *pb.CameraSettings) error {
		settings.DisplayName = `Front "door"`
		return nil
	})
	must(t, err)
	report("yard", &pb.CameraStatus{})
	r.start()
	sensors.await("yard_fall", "unavailable")
	sensors.await("skelwatch_trial_alarm", "off")
	r.report("hung", sending)
	sensors.await("hung_fall", "off")
	r.report("hung", silent)
	sensors.await("hung_fall", "unavailable")
	report(door, &pb.CameraStatus{Streaming: true, Noisy: true})
	sensors.await("front_door_fall", "off")
	if got := sensors.await("front_door_problem", "on"); fmt.Sprint(got.Attributes["problems"]) != "[noisy]" {
		t.Errorf("got %+v", got)
	}

	fall := r.put(newEvent(door, "fall"))
	got := sensors.await("front_door_fall", "on").Attributes
	if got["friendly_name"] != `Front "door" Fall` ||
		got["summary"] != fall.Summary || got["footage"] != fall.Links.Footage {
		t.Errorf("got %v", got)
	}
	r.end(fall)
	sensors.await("front_door_fall", "off")
	down := r.put(newEvent(door, "down"))
	sensors.await("front_door_down", "on")
	down.Interrupted = true
	r.end(down)
	sensors.await("front_door_down", "unavailable")
	r.sendTrial(t.Context(), "test", "fall")
	sensors.await("skelwatch_trial_alarm", "on")
	sensors.await("skelwatch_trial_alarm", "off")

	// While the server is away, one camera is deleted, and an event starts and ends on the other.
	r.close()
	sensors.await("skelwatch_trial_alarm", "unavailable")
	r = openReplica(t, options, where)
	must(t, r.store.DeleteCamera(t.Context(), "yard"))
	report(door, &pb.CameraStatus{Streaming: true})
	r.end(r.put(newEvent(door, "crossing")))
	r.start()
	sensors.await("front_door_crossing", "on")
	sensors.await("front_door_crossing", "off")
	sensors.await("yard_fall", "removed")

	// A broker that has lost its retained messages gets them again.
	broker.kill()
	sensors.await("skelwatch_trial_alarm", "off")
	sensors.await("skelwatch_trial_alarm", "unavailable")
	startMosquitto(t, port, "")
	report("gate", &pb.CameraStatus{})
	sensors.await("skelwatch_trial_alarm", "off")
	sensors.await("gate_fall", "unavailable")
	if log := homeAssistant.stderr.String(); strings.Contains(log, "homeassistant.components.mqtt.discovery") {
		t.Errorf("Home Assistant complains of the discovery messages:\n%s", log)
	}
}
