//go:build integration

package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// staysDown has somebody collapse among passers-by, three seconds in.
var staysDown = scene.Config{Seed: 1, Walkers: 3, Actors: []scene.Actor{{Act: scene.Collapse, From: 3 * time.Second}}}

func TestAnOpenEventSaysWhoAndWhy(t *testing.T) {
	s := start(t)
	b := browse(t, s.url)
	b.see("No cameras yet", "skelwatch-camera", "--server "+s.GRPCAddr())

	// By now the fall is over, and its person scores no higher than a passer-by.
	s.connect(htmlName).rush(staysDown, 20).play(staysDown, realTime)
	b.seeIn(".card", htmlName, "Person down")
	b.pressIn("main", htmlName)
	down := s.list(&pb.ListEventsRequest{Kinds: []string{"down"}})[0]
	b.seeIn(".featured", "Person down", "not got up", fmt.Sprintf("#%d", down.Track), "Peak")
	b.see("4 in view")
	b.painted("scene", red)
	b.painted("scene", green)
	b.painted("timeline", red)
	if evaluate[bool](b, `document.querySelector("main img") !== null`) {
		t.Error("the camera's name was read as HTML")
	}
	const foreign = `performance.getEntriesByType("resource").map((r) => r.name).filter((u) => !u.startsWith(origin))`
	if loaded := evaluate[[]string](b, foreign); len(loaded) > 0 {
		t.Errorf("the page loaded %v", loaded)
	}

	b.pressIn(".alarm-bar", "Replay")
	b.see("Somebody fell", "looks like falling", "In the same incident", "Recognised act")
	b.painted("poses", red)
	b.do(chromedp.NavigateBack())

	b.seeIn(".alarm-bar", "Person down")
	b.pressIn(".featured", "Acknowledge")
	b.seeIn(".alarm-bar", "No alarm is waiting", "Still going on", "Person down")
	b.press("Close")
	b.see("Highest score now")
	b.notPainted("scene", red)
	if closed := s.list(&pb.ListEventsRequest{Kinds: []string{"down"}})[0]; !closed.Closed {
		t.Errorf("the event was not closed: %v", closed.Phase)
	}
}

func TestSomebodyWhoIsDownStaysInView(t *testing.T) {
	s := start(t)
	hall := s.connect("hall").rush(staysDown, 20)
	s.intrusions("yard", 1)
	b := browse(t, s.url)
	b.seeIn(".alarm-bar", "Person down · hall", "1 more")
	b.until(`document.title.includes("Person down")`)

	b.press("1 more")
	b.press("Acknowledge these 2")
	b.seeIn(".alarm-bar", "Still going on", "Person down")
	hall.stream.Close()
	b.seeIn(".alarm-bar", "Not seen to get up", "Person down · hall")
}

func TestAnAlarmIsPushedToEveryScreen(t *testing.T) {
	s := start(t)
	for i := range 60 {
		s.set(fmt.Sprint("cam-", i), &pb.CameraSettings{DisplayName: fmt.Sprint("cam-", i)})
	}
	s.set("strongroom", guarded())
	strongroom := s.connect("strongroom").play(nobody, realTime)

	guard := browse(t, s.url+"#/?filter=cam-")
	guard.see("cam-59")
	guard.run(`scrollTo(0, 600); window.notes = 0; window.notified = [];
		OscillatorNode.prototype.start = () => notes++; OscillatorNode.prototype.stop = () => {};
		window.Notification = class extends Notification { constructor(title) { super(title); notified.push(title); } };`)
	_, err := chromedp.CallBrowser(guard.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted,
		BrowserContextID: chromedp.FromContext(guard.ctx).BrowserContextID,
	})
	must(t, err)
	// Only a real click lets a page make sound.
	sound := guard.locate(control("header", "Sound off"))
	guard.do(chromedp.MouseClickXY(sound.X+5, sound.Y+5))
	guard.press("Notifications off")
	guard.see("Sound on", "Notifications on")

	// More tabs than a browser has connections to one server.
	var last tab
	for range 6 {
		last = guard.another(s.url + "#/connect")
	}
	last.see("No alarm is waiting")
	// This tab is hidden, and its slow timers never fire: only a push can bring it the alarm.
	last.run(`Object.defineProperty(document, "hidden", { value: true });
		const realTimeout = setTimeout;
		const newestTimer = realTimeout(() => {});
		window.setTimeout = (work, delay, ...rest) => (delay > 1000 ? 0 : realTimeout(work, delay, ...rest));
		realTimeout(() => {
			for (let timer = 0; timer < newestTimer; timer++) clearTimeout(timer);
			window.ready = true;
		}, 1000);`)
	last.until("window.ready")
	colleague := browse(t, s.url+"#/events")
	colleague.see("No alarm is waiting")

	guard.run("scrollTo(0, 600)")
	strongroom.show(oneWalks)
	last.until(`document.title.includes("(1) Intrusion · strongroom")`)
	guard.seeIn(".alarm-bar", "Intrusion · strongroom", "entered the vault")
	guard.inView(selected(".alarm-bar .alarm"))
	guard.until(`scrollY === 600 && notes > 0 && notified.includes("Intrusion · strongroom")`)

	// The alarm outlasts its event, until anybody acknowledges it.
	strongroom.show(nobody)
	eventually(t, "the event's end", func() bool { return len(s.list(&pb.ListEventsRequest{Open: true})) == 0 })
	colleague.pressIn(".alarm-bar", "Live")
	colleague.seeIn(".featured", "entered the vault", "lasted")
	colleague.pressIn(".alarm-bar", "Acknowledge")
	guard.see("No alarm is waiting")
	last.until(`document.title === "skelwatch"`)
}

// BenchmarkAlarmDelay reports the time from sending the frame that raises an event to the alarm in the page's title.
func BenchmarkAlarmDelay(b *testing.B) {
	s := start(b)
	page := browse(b, s.url)
	page.run(`new MutationObserver(() => (window.alarmedAt ??= document.title.includes("▲") ? Date.now() : null))
		.observe(document.querySelector("title"), { childList: true, characterData: true, subtree: true })`)
	s.set("gate", guarded())
	gate := s.connect("gate")
	var delays []float64
	for b.Loop() {
		gate.rush(nobody, 20)
		page.see("No alarm is waiting")
		page.run("window.alarmedAt = null")
		// The event is raised within this burst of a few milliseconds, so the delay errs on the long side.
		sentAt := time.Now().UnixMilli()
		gate.rush(oneWalks, 2)
		page.until("alarmedAt")
		delays = append(delays, evaluate[float64](page, "alarmedAt")-float64(sentAt))
		page.pressIn(".alarm-bar", "Acknowledge")
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2], "median-ms")
	b.ReportMetric(delays[len(delays)-1], "longest-ms")
}

func TestAnIgnoredPersonIsNoAlarm(t *testing.T) {
	s := start(t)
	s.set("yard", &pb.CameraSettings{FixedLevel: 1, Zones: []*pb.Zone{{Name: "gym", Corners: wholeImage, Ignore: true}}})
	flails := scene.Config{Actors: []scene.Actor{{Act: scene.Flail}}}
	s.connect("yard").rush(flails, 5).play(flails, realTime)
	b := browse(t, s.url+"#/camera/yard")
	b.see("1 in view", "gym (ignored)", "Nobody is scored", "1.0, fixed")
	b.painted("scene", anyColor)
	b.painted("timeline", anyColor)
	b.notPainted("scene", red)
	b.notPainted("timeline", "("+red+" || "+green+")")
}

func TestNothingStaleLooksLive(t *testing.T) {
	s := start(t)
	network := s.behindNetwork()
	yard := s.connect("yard").play(calm, realTime)
	b := browse(t, network.url+"#/camera/yard")
	b.see("4 in view", "Highest score now", "Person #")

	yard.stall()
	b.see("Not live: no frame has arrived", "Nobody is scored")
	b.notPainted("scene", anyColor)
	yard.show(calm)
	b.see("4 in view")

	release := network.hold("/")
	b.see("The server does not answer. New alarms cannot reach this page", "Not live")
	b.until(`document.title.includes("Not connected")`)
	b.notPainted("scene", anyColor)
	release()
	b.see("No alarm is waiting", "4 in view")
}

func TestBadInputAndAWrongClockAreNamed(t *testing.T) {
	s := start(t)
	yard := s.connect("yard")
	yard.start = yard.start.Add(-72 * time.Hour)
	yard.alter = func(frame *pose.Frame) {
		for i := range frame.Detections {
			for j := range frame.Detections[i].Skeleton {
				joint := &frame.Detections[i].Skeleton[j]
				joint.Y = 480 - joint.Y
			}
		}
	}
	yard.rush(calm, 20).play(calm, realTime)
	b := browse(t, s.url)
	b.seeIn(".card", "bad input")
	b.press("yard")
	answer, err := s.cameras.GetCamera(t.Context(), &pb.GetCameraRequest{Camera: "yard"})
	must(t, err)
	problem := answer.Camera.Status.Problems[0]
	// The page begins each with a capital.
	b.seeIn(".notice.fault", "raises no alarms", problem.Cause[1:], problem.Remedy[1:])
	b.see("clock is 3 days behind the server's")
	b.photograph("bad-input")
	if text := b.text(".heading"); strings.Contains(text, "Watching") {
		t.Errorf("the heading says %q", text)
	}
}
