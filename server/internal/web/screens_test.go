//go:build integration

package web_test

import (
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// seriousFaults runs axe, and lists what it finds serious or critical.
const seriousFaults = `axe.run({ preload: false, resultTypes: ["violations"] }).then(({ violations }) => violations
	.filter(({ impact }) => impact === "serious" || impact === "critical")
	.map(({ id, nodes }) => id + ": " + nodes[0].html + " " + nodes[0].failureSummary))`

// With $PAGE_PICTURES set to a folder, this test also leaves a picture of each screen there.
func TestEveryScreenIsAccessibleAndFitsAPhone(t *testing.T) {
	axe, err := os.ReadFile(os.Getenv("AXE_CORE"))
	if err != nil {
		t.Skip("set AXE_CORE to axe.min.js of the npm package axe-core")
	}
	s := start(t)
	s.intrusions("Warehouse", 3)
	s.set("Courtyard", &pb.CameraSettings{
		FootageUrl: "https://recorder.example/{camera}",
		Zones: []*pb.Zone{{
			Name: "Lawn", AllowLying: true,
			Corners: []*pb.Point{{X: 0.03, Y: 0.8}, {X: 0.3, Y: 0.8}, {X: 0.33, Y: 0.97}, {X: 0.03, Y: 0.97}},
		}},
	})
	s.connect("Lobby").play(calm, realTime)
	courtyard := s.connect("Courtyard")
	courtyard.start = courtyard.start.Add(-15 * time.Second)
	courtyard.rush(staysDown, 15).play(staysDown, realTime)
	var fall []*pb.Event
	eventually(t, "a fall", func() bool {
		fall = s.list(&pb.ListEventsRequest{Kinds: []string{"fall"}})
		return len(fall) > 0
	})

	b := browse(t, s.url)
	b.do(chromedp.Evaluate[chromedp.Void](string(axe)))
	for _, screen := range []struct{ name, route, text, press string }{
		{"cameras", "", "Person down", ""},
		{"alarms", "connect", "skelwatch-camera", "3 more"},
		{"camera", "camera/Courtyard", "4 in view", "Hide"},
		{"calm-camera", "camera/Lobby", "Person #", ""},
		{"events", "events", "Somebody fell", ""},
		{"event", "event/" + fall[0].Id, "What was it?", ""},
		{"settings", "settings/Courtyard", "lying allowed", ""},
		{"zone", "settings/Courtyard", "lying allowed", "Edit Lawn"},
		{"kinds", "settings/Courtyard", "Kinds of event", "Line crossed"},
		{"missing", "camera/none", "There is no camera", ""},
	} {
		b.run(script("location.hash = $_", "#/"+screen.route))
		b.seeIn("main", screen.text)
		if screen.press != "" {
			b.press(screen.press)
		}
		b.do(chromedp.EmulateViewport(laptopWidth, laptopHeight))
		for _, fault := range evaluate[[]string](b, seriousFaults) {
			t.Errorf("%s: %s", screen.name, fault)
		}
		b.photograph(screen.name)
		b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
		b.until(script("innerWidth === $_ && document.documentElement.scrollWidth <= innerWidth", phoneWidth))
		b.photograph(screen.name + "-phone")
	}
}
