package delivery

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/paho"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/records"
)

// homeAssistant shows each camera in Home Assistant as a device, with an on/off sensor for each kind of event.
// All its messages are retained, so Home Assistant finds the sensors and their states whenever it starts.
type homeAssistant struct {
	topics sensorTopics
	// sender's will turns the sensors unavailable. A trial goes by a connection without one, as any replica can send it.
	sender, trial *broker

	// mu makes reading the state and publishing it one step, so that an older state cannot overtake a newer.
	mu sync.Mutex
	// session is the connection that published is about. After a new one, everything is published again,
	// because the broker may have restarted without its retained messages.
	session   *session
	published map[string]string

	// announced holds the ids of the cameras that have a device, also from earlier runs, so that it can be removed.
	announced sync.Map
}

func newHomeAssistant(address *url.URL, discoveryPrefix, stateTopic string) *homeAssistant {
	topics := sensorTopics{discoveryPrefix, stateTopic}
	will := &paho.WillMessage{Topic: topics.status(), Payload: []byte(offline), QoS: atLeastOnce, Retain: true}
	return &homeAssistant{topics: topics, sender: &broker{address: address, will: will}, trial: &broker{address: address}}
}

// Send turns a sensor on for a start, and then gives it its present state. An event that is over
// by the time it is sent, such as the crossing of a line, so still triggers the automations on its sensor.
func (h *homeAssistant) Send(ctx context.Context, revision *pb.Event, current state) (string, error) {
	if revision.GetTest() {
		return h.sendTrial(ctx, revision)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.connect(ctx); err != nil {
		return "", err
	}
	camera, kind := revision.GetCamera(), revision.GetKind()
	topic := h.topics.sensor(camera, kind)
	if isStart(revision) {
		messages := []retained{
			{h.topics.status(), online}, {h.topics.availability(camera), online}, {topic, eventState(revision)},
		}
		if err := h.publish(ctx, messages); err != nil {
			return "", err
		}
	}
	// To an automation, a sensor that turns off means that the person got up.
	if store.IsInterruptedDown(revision) {
		if err := h.publish(ctx, []retained{{h.topics.availability(camera), offline}}); err != nil {
			return "", err
		}
	}
	open, err := current.OpenEvents(ctx)
	if err != nil {
		return "", err
	}
	return "published to " + topic, h.publish(ctx, []retained{{topic, eventState(latestOpen(open)[camera][kind])}})
}

func (h *homeAssistant) sendTrial(ctx context.Context, revision *pb.Event) (string, error) {
	session, err := h.trial.connect(ctx)
	if err != nil {
		return "", err
	}
	if !isStart(revision) {
		revision = nil
	}
	return session.publish(ctx, &paho.Publish{Topic: h.topics.trial(), Payload: []byte(eventState(revision))})
}

// refreshTurn is how long Refresh publishes before it lets the alarms that wait go first.
// Announcing hundreds of cameras to a distant broker takes many turns.
const refreshTurn = 500 * time.Millisecond

// Refresh announces new cameras, removes deleted ones, and publishes the states that have changed.
func (h *homeAssistant) Refresh(ctx context.Context, current state) error {
	for {
		if done, err := h.refreshSome(ctx, current); done || err != nil {
			return err
		}
	}
}

// refreshSome is one turn of Refresh.
func (h *homeAssistant) refreshSome(ctx context.Context, current state) (done bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err := h.connect(ctx); err != nil {
		return false, err
	}
	cameras, err := current.Cameras(ctx)
	if err != nil {
		return false, err
	}
	open, err := current.OpenEvents(ctx)
	if err != nil {
		return false, err
	}
	openByCamera := latestOpen(open)
	exists := map[string]bool{}
	var publishing time.Duration
	for _, camera := range cameras {
		if publishing > refreshTurn {
			return false, nil
		}
		exists[camera.GetId()] = true
		// The last status of a stream that hangs, or whose server has died, still says that it is streaming.
		records.BringUpToDate(camera)
		messages := h.cameraMessages(camera, openByCamera[camera.GetId()])
		start := time.Now()
		if err := h.publish(ctx, messages); err != nil {
			return false, err
		}
		publishing += time.Since(start)
	}
	for key := range h.announced.Range {
		if id := key.(string); !exists[id] && openByCamera[id] == nil {
			// One is enough for a turn.
			return false, h.remove(ctx, id)
		}
	}
	// The will of a former sender can come long after this one has taken over, so the status is always repeated.
	delete(h.published, h.topics.status())
	return true, h.publish(ctx, []retained{
		h.topics.serverDevice(), {h.topics.trial(), offState}, {h.topics.status(), online},
	})
}

// cameraMessages returns all that the broker is to retain about a camera.
func (h *homeAssistant) cameraMessages(camera *pb.CameraInfo, open map[string]*pb.Event) []retained {
	id := camera.GetId()
	messages := []retained{
		h.topics.cameraDevice(camera),
		{h.topics.sensor(id, problemSensor), problemState(camera.GetStatus())},
	}
	for _, kind := range event.Kinds() {
		messages = append(messages, retained{h.topics.sensor(id, string(kind)), eventState(open[string(kind)])})
	}
	availability := offline
	// Somebody who is down must not turn into "unavailable" because the camera has gone quiet.
	if camera.GetStatus().GetStreaming() || len(open) > 0 {
		availability = online
	}
	return append(messages, retained{h.topics.availability(id), availability})
}

// remove deletes a camera's device and states: an empty retained message deletes the one before it.
func (h *homeAssistant) remove(ctx context.Context, camera string) error {
	messages := h.cameraMessages(&pb.CameraInfo{Id: camera}, nil)
	for i := range messages {
		messages[i].payload = ""
	}
	if err := h.publish(ctx, messages); err != nil {
		return err
	}
	for _, message := range messages {
		delete(h.published, message.topic)
	}
	h.announced.Delete(camera)
	return nil
}

// connect makes sure of a session. A new one subscribes to the cameras' availability, to learn which have a device.
func (h *homeAssistant) connect(ctx context.Context) error {
	session, err := h.sender.connect(ctx)
	if err != nil || session == h.session {
		return err
	}
	session.AddOnPublishReceived(func(received paho.PublishReceived) (bool, error) {
		if camera, ok := h.topics.cameraOf(received.Packet.Topic); ok && len(received.Packet.Payload) > 0 {
			h.announced.Store(camera, true)
		}
		return true, nil
	})
	subscription := paho.SubscribeOptions{Topic: h.topics.anyAvailability(), NoLocal: true}
	// A broker that lets this client only publish keeps the devices of cameras that were deleted while it was away.
	_, _ = session.Subscribe(ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{subscription}})
	h.session = session
	h.published = map[string]string{}
	return nil
}

// retained is a message that the broker keeps for later subscribers.
type retained struct{ topic, payload string }

// publish sends those of the messages that differ from what their topics have.
func (h *homeAssistant) publish(ctx context.Context, messages []retained) error {
	for _, message := range messages {
		if payload, ok := h.published[message.topic]; ok && payload == message.payload {
			continue
		}
		_, err := h.session.publish(ctx, &paho.Publish{Topic: message.topic, Payload: []byte(message.payload), Retain: true})
		if err != nil {
			return err
		}
		h.published[message.topic] = message.payload
		if camera, ok := h.topics.cameraOf(message.topic); ok {
			h.announced.Store(camera, true)
		}
	}
	return nil
}

func (h *homeAssistant) Close() {
	h.sender.Close()
	h.trial.Close()
}

// latestOpen returns the open event that started last, by camera and kind.
func latestOpen(open []*pb.Event) map[string]map[string]*pb.Event {
	latest := map[string]map[string]*pb.Event{}
	for _, e := range open {
		if latest[e.GetCamera()] == nil {
			latest[e.GetCamera()] = map[string]*pb.Event{}
		}
		// Ids sort by time.
		if byKind := latest[e.GetCamera()]; e.GetId() > byKind[e.GetKind()].GetId() {
			byKind[e.GetKind()] = e
		}
	}
	return latest
}
