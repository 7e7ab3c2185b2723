package delivery

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

// Home Assistant's default payloads of an availability topic.
const (
	online  = "online"
	offline = "offline"
)

// problemSensor is on while a camera is noisy, or its input keeps it from doing its job.
const problemSensor = "problem"

// sensorTopics is the layout of the topics that Home Assistant reads.
//
//	PREFIX/device/ID/config      a device and its sensors, for MQTT discovery
//	BASE/status                  online while a server is sending
//	BASE/trial                   the state of the trial alarm's sensor
//	BASE/CAMERA/availability     online while the camera streams
//	BASE/CAMERA/SENSOR           {"state": "ON" or "OFF"}, and the sensor's attributes
type sensorTopics struct{ prefix, base string }

func (t sensorTopics) status() string { return t.base + "/status" }
func (t sensorTopics) trial() string  { return t.base + "/trial" }

func (t sensorTopics) sensor(camera, name string) string {
	return t.base + "/" + links.Escape(camera) + "/" + links.Escape(name)
}

func (t sensorTopics) availability(camera string) string { return t.sensor(camera, "availability") }
func (t sensorTopics) anyAvailability() string           { return t.base + "/+/availability" }

// cameraOf is the inverse of availability.
func (t sensorTopics) cameraOf(topic string) (camera string, ok bool) {
	level, ok := strings.CutSuffix(strings.TrimPrefix(topic, t.base+"/"), "/availability")
	camera, err := url.PathUnescape(level)
	return camera, ok && err == nil
}

// object is a JSON object.
type object = map[string]any

func (t sensorTopics) cameraDevice(camera *pb.CameraInfo) retained {
	id := camera.GetId()
	problem := binarySensor("Problem", t.sensor(id, problemSensor), "problem")
	problem["entity_category"] = "diagnostic"
	sensors := map[string]object{problemSensor: problem}
	for _, kind := range event.Kinds() {
		name := string(kind)
		sensors[name] = binarySensor(strings.ToUpper(name[:1])+name[1:], t.sensor(id, name), "safety")
	}
	device := object{"name": cmp.Or(camera.GetSettings().GetDisplayName(), id), "model": "Camera"}
	return t.device(t.availability(id), device, sensors, t.status(), t.availability(id))
}

func (t sensorTopics) serverDevice() retained {
	sensors := map[string]object{"trial": binarySensor("Trial alarm", t.trial(), "safety")}
	return t.device(t.status(), object{"name": "skelwatch", "model": "Server"}, sensors, t.status())
}

// device returns a discovery message. identity is any text that no other device has.
// The sensors are available while all the availability topics say so.
func (t sensorTopics) device(
	identity string, device object, sensors map[string]object, availability ...string,
) retained {
	// An id in a discovery topic may hold only letters, digits, - and _.
	hash := sha256.Sum256([]byte(identity))
	id := fmt.Sprintf("skelwatch_%x", hash[:8])
	device["identifiers"] = []string{id}
	device["manufacturer"] = "skelwatch"
	for name, sensor := range sensors {
		sensor["unique_id"] = id + "_" + name
	}
	var topics []object
	for _, topic := range availability {
		topics = append(topics, object{"topic": topic})
	}
	return retained{t.prefix + "/device/" + id + "/config", encodeObject(object{
		"device": device, "origin": object{"name": "skelwatch"}, "components": sensors,
		"availability": topics, "availability_mode": "all",
	})}
}

func binarySensor(name, topic, deviceClass string) object {
	return object{
		"platform": "binary_sensor", "name": name, "device_class": deviceClass, "qos": atLeastOnce,
		"state_topic": topic, "value_template": "{{ value_json.state }}", "json_attributes_topic": topic,
	}
}

var offState = encodeObject(object{"state": "OFF"})

// eventState is the state of a sensor with an open event, or with none if that is nil.
func eventState(e *pb.Event) string {
	if e == nil {
		return offState
	}
	return encodeObject(object{
		"state": "ON", "event": e.GetId(), "incident": e.GetIncident(), "summary": e.GetSummary(), "zone": e.GetZone(),
		"page": e.GetLinks().GetPage(), "footage": e.GetLinks().GetFootage(), "picture": e.GetLinks().GetPicture(),
	})
}

func problemState(status *pb.CameraStatus) string {
	var codes []string
	if status.GetNoisy() {
		codes = append(codes, "noisy")
	}
	for _, problem := range status.GetProblems() {
		if problem.GetSeverity() != "mended" {
			codes = append(codes, problem.GetCode())
		}
	}
	if len(codes) == 0 {
		return offState
	}
	return encodeObject(object{"state": "ON", "problems": codes})
}

func encodeObject(value object) string {
	// These objects hold only strings, small numbers and each other, which always encode.
	text, _ := json.Marshal(value)
	return string(text)
}
