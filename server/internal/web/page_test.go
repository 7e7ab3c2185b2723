//go:build integration

package web_test

import (
	"archive/zip"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

const (
	htmlName = `<img src=x onerror="throw 1"> a/b?c#d%20&amp;`
	realTime = 40 * time.Millisecond
)

var calm = scene.Config{Walkers: 4}

// start serves with alarms that come readily.
func start(t testing.TB, settings server.Settings) (*servertest.Server, string) {
	settings.Monitor.FalseAlarmsPerHour = 30
	s := servertest.Start(t, settings)
	return s, "http://" + s.HTTPAddr() + "/"
}

func TestFirstCameraLive(t *testing.T) {
	s, address := start(t, server.Settings{})
	b := browse(t, address)
	b.see("No cameras yet")

	connection := dial(t, client.Options{Server: s.GRPCAddr()})
	stream(t, connection, htmlName, scene.Config{Walkers: 4, Actors: []scene.Actor{{Act: scene.Run, From: 2 * time.Second}}}, realTime)
	b.see(htmlName, "1 camera, 1 streaming", "▲ Alarm")
	b.press(htmlName)
	b.see("Highest now", htmlName, "5 in view", "Movement (global)", "Furthest from expected")
	b.painted("scene", green)
	b.painted("scene", red)
	b.painted("timeline", red)
	b.painted("poses", "b > 240 && r < 140")
	b.painted("map", "r > 230")
	b.until(fmt.Sprintf(`document.querySelector(".caption").textContent !== %q`, evaluate[string](b, `document.querySelector(".caption").textContent`)))
	if evaluate[bool](b, `document.querySelector("main img") !== null`) {
		t.Error("the camera's name was read as HTML")
	}
	if foreign := evaluate[[]string](b, `performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin))`); len(foreign) > 0 {
		t.Errorf("the page loaded %v", foreign)
	}
	b.do(chromedp.EmulateViewport(360, 740))
	b.until(`innerWidth === 360 && document.documentElement.scrollWidth <= 360`)
}

func TestZones(t *testing.T) {
	s, address := start(t, server.Settings{})
	stream(t, dial(t, client.Options{Server: s.GRPCAddr()}), "yard", calm, realTime)
	zones := func() []*skelwatchv1.Zone {
		answer, err := skelwatchv1.NewCameraServiceClient(s.Conn).GetCamera(t.Context(), &skelwatchv1.GetCameraRequest{Camera: "yard"})
		must(t, err)
		return answer.GetCamera().GetSettings().GetIgnoreZones()
	}
	b := browse(t, address+"#/camera/yard")
	b.see("856 × 480")
	b.press("Draw a zone")
	corners := [][2]float64{{0.1, 0.2}, {0.6, 0.2}, {0.5, 0.9}}
	for _, corner := range corners {
		box := evaluate[struct{ X, Y, Width, Height float64 }](b, `((map) => (map.scrollIntoView(), map.getBoundingClientRect().toJSON()))(document.querySelector(".map"))`)
		b.do(chromedp.MouseClickXY(box.X+corner[0]*box.Width, box.Y+corner[1]*box.Height))
	}
	b.press("Save zone")
	b.see("Remove zone 1")
	saved := zones()
	if len(saved) != 1 || len(saved[0].Corners) != len(corners) {
		t.Fatalf("zones %v", saved)
	}
	for i, corner := range saved[0].Corners {
		if math.Hypot(float64(corner.X)-corners[i][0], float64(corner.Y)-corners[i][1]) > 0.01 {
			t.Errorf("corner %d is %v, clicked at %v", i, corner, corners[i])
		}
	}
	b.press("Remove zone 1")
	b.until(`!document.body.innerText.includes("Remove zone")`)
	if left := zones(); len(left) != 0 {
		t.Errorf("zones %v after removing", left)
	}
}

func TestReplayMarkAndExport(t *testing.T) {
	s, address := start(t, server.Settings{Model: classifytest.Checkpoint(t)})
	runner := scene.Actor{Act: scene.Run, From: 4 * time.Second, Until: 6 * time.Second}
	stream(t, dial(t, client.Options{Server: s.GRPCAddr()}), htmlName, scene.Config{Actors: []scene.Actor{runner}}, realTime/8)
	b := browse(t, address+"#/events")
	b.until(`/peak [\d.]+ · ([\d.]+ s|an instant)/.test(document.body.innerText)`)
	b.do(chromedp.Evaluate[chromedp.Void](`[...document.querySelectorAll("a.event")].at(-1).click()`))

	b.see("Event on "+htmlName, "Movement (global)", "Not marked", "Flailing")
	b.painted("scene", red)
	b.until(`document.querySelector("[type=range]").valueAsNumber > 5`)
	b.press("Pause")
	b.do(chromedp.Focus(chromedp.CSS("[type=range]")), chromedp.KeyEvent(kb.Home))
	b.painted("scene", green)
	var first int
	if _, err := fmt.Sscanf(evaluate[string](b, `document.querySelector(".position").textContent`), "Frame %d", &first); err != nil || first > 60 {
		t.Errorf("the replay starts at frame %d, and the run at 100: %v", first, err)
	}

	b.do(chromedp.SendKeys(chromedp.CSS("[list]"), "<b>Running</b>\r"))
	b.see("✓ <b>Running</b>")
	b.press("False alarm")
	b.see("✕ False alarm")
	b.press("Cameras")
	b.see("100% false of 1 marked")

	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads})
	must(t, err)
	b.press("Events")
	b.press("Export classes")
	b.see("Saved classes.zip")
	archive, err := zip.OpenReader(filepath.Join(downloads, "classes.zip"))
	for deadline := time.Now().Add(patience); err != nil && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		archive, err = zip.OpenReader(filepath.Join(downloads, "classes.zip"))
	}
	must(t, err)
	defer archive.Close()
	if name := archive.File[len(archive.File)-1].Name; !strings.Contains(name, "trajectories/Normal/") {
		t.Errorf("the export holds %s", name)
	}
}

func TestPageOutlivesTheServer(t *testing.T) {
	var settings server.Settings
	settings.Monitor.Store.Dir = t.TempDir()
	s, address := start(t, settings)
	stream(t, dial(t, client.Options{Server: s.GRPCAddr()}), "yard", calm, realTime)
	b := browse(t, address+"#/camera/yard")
	b.see("4 in view")

	settings.Listen, settings.HTTP = s.GRPCAddr(), s.HTTPAddr()
	must(t, s.Stop())
	b.see("cannot be reached")
	before := evaluate[string](b, `document.querySelector(".caption").textContent`)
	start(t, settings)
	b.until(`document.getElementById("problem").hidden`)
	b.until(fmt.Sprintf(`((now) => now && now !== %q)(document.querySelector(".caption").textContent)`, before))
}

func TestPageNeedsTheAPIsToken(t *testing.T) {
	const streamer, watcher = "0123456789abcdef-streamer", "0123456789abcdef-watcher"
	var settings server.Settings
	settings.Access.Tokens = filepath.Join(t.TempDir(), "tokens")
	must(t, os.WriteFile(settings.Access.Tokens, []byte(streamer+" stream\n"+watcher+" watch\n"), 0o600))
	s, address := start(t, settings)
	stream(t, dial(t, client.Options{Server: s.GRPCAddr(), Token: streamer}), "yard", calm, realTime)
	for _, path := range []string{"", "static/main.js", "live/frame?camera=yard", "live/history?camera=yard"} {
		for credentials, want := range map[string]int{"": http.StatusUnauthorized, "x:" + streamer + "@": http.StatusForbidden} {
			response, err := http.Get(strings.Replace(address, "//", "//"+credentials, 1) + path)
			must(t, err)
			response.Body.Close()
			if response.StatusCode != want {
				t.Errorf("/%s as %q: status %d, want %d", path, credentials, response.StatusCode, want)
			}
		}
	}
	browse(t, strings.Replace(address, "//", "//x:"+watcher+"@", 1)+"#/camera/yard").see("4 in view", "856 × 480")
}

// fiveHundredCameras opens the list of that many, each of which sends a frame a second.
func fiveHundredCameras(t testing.TB) tab {
	s, address := start(t, server.Settings{})
	connection := dial(t, client.Options{Server: s.GRPCAddr()})
	for i := range 500 {
		stream(t, connection, fmt.Sprintf("camera %03d", i), scene.Config{Seed: uint64(i), Walkers: 1}, time.Second)
	}
	b := browse(t, address)
	b.see("500 cameras, 500 streaming")
	return b
}

func TestFiveHundredCameras(t *testing.T) {
	b := fiveHundredCameras(t)
	// An update patches the cards, so the one that has the focus keeps it.
	b.do(chromedp.Evaluate[chromedp.Void](`window.card = document.querySelectorAll(".card[data-state=waiting]")[300]; card.focus();
		window.curve = card.querySelector(".curve").outerHTML`))
	b.until(`card.querySelector(".curve").outerHTML !== curve && document.activeElement === card`)
	b.do(chromedp.SendKeys(chromedp.CSS("[type=search]"), "CAMERA 49"))
	b.until(`document.querySelectorAll(".card").length === 10`)
}

// BenchmarkFiveHundredCameras scrolls the list while it updates, once every card's chart is full.
// It reports the time between the browser's frames, and the processor time of the page's main thread.
func BenchmarkFiveHundredCameras(b *testing.B) {
	page := fiveHundredCameras(b)
	time.Sleep(2 * time.Minute)
	_, err := chromedp.Call(page.ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
	must(b, err)
	var gaps []float64
	for b.Loop() {
		gaps = append(gaps, evaluate[[]float64](page, `(async () => {
			const gaps = [];
			for (let last = await new Promise(requestAnimationFrame); gaps.length < 600; last += gaps.at(-1)) {
				scrollBy(0, 12);
				gaps.push(await new Promise(requestAnimationFrame) - last);
			}
			return gaps;
		})()`)...)
	}
	slices.Sort(gaps)
	b.ReportMetric(gaps[len(gaps)/2], "median-ms/frame")
	b.ReportMetric(gaps[len(gaps)*99/100], "p99-ms/frame")
	used, err := chromedp.Call(page.ctx, performance.GetMetrics, struct{}{})
	must(b, err)
	for _, metric := range used.Metrics {
		if metric.Name == "TaskDuration" {
			b.ReportMetric(1000*metric.Value/float64(len(gaps)), "cpu-ms/frame")
		}
	}
}
