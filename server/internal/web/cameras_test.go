//go:build integration

package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

func TestCamerasAreInOrderAndTellApart(t *testing.T) {
	s := start(t)
	long := strings.Repeat("north-wing-", 8)
	for _, id := range []string{"cam-10", "cam-2", long + "a", long + "b"} {
		s.set(id, &pb.CameraSettings{Record: true})
	}
	s.set("a7f3", &pb.CameraSettings{DisplayName: "Kitchen"})
	b := browse(t, s.url)
	b.see("5 cameras")
	const names = `[...document.querySelectorAll(".card h2")]`
	got := evaluate[[]string](b, names+`.map((name) => name.textContent)`)
	if !slices.Equal(got, []string{"cam-2", "cam-10", "Kitchen", long + "a", long + "b"}) {
		t.Errorf("the cameras are %v", got)
	}
	b.until(names + `.every((name) => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight)`)
}

// manyCameras opens the list of that many, each of which sends a frame a second.
func manyCameras(t testing.TB, count int) (*site, tab) {
	s := start(t)
	for i := range count {
		s.connect(fmt.Sprint("camera ", i)).play(scene.Config{Seed: uint64(i), Walkers: 1}, time.Second)
	}
	b := browse(t, s.url)
	b.see(fmt.Sprintf("%d cameras, %[1]d streaming", count))
	return s, b
}

func TestTheCameraListKeepsItsPlace(t *testing.T) {
	s, b := manyCameras(t, 120)
	b.fill("[type=search]", "CAMERA 1")
	b.until(`document.querySelectorAll(".card").length === 31`)
	b.run(`window.card = document.querySelectorAll(".card")[28]; card.focus()`)
	s.set("camera 117", &pb.CameraSettings{DisplayName: "camera 1000"})
	b.until(`card.innerText.includes("camera 1000") && document.activeElement === card`)

	b.run("window.place = scrollY; card.click()")
	b.see("Latest events", "How far recent movement is from", "The fewest false alarms")
	b.run("history.back()")
	b.until(`place > 0 && scrollY === place && document.querySelector("[type=search]").value === "CAMERA 1"`)
}

// BenchmarkFiveHundredCameras scrolls the list while it updates, once every card's chart is full.
// It reports the time between the browser's frames, and the processor time of the page's main thread.
func BenchmarkFiveHundredCameras(b *testing.B) {
	_, page := manyCameras(b, 500)
	time.Sleep(2 * time.Minute)
	threadTime := performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks}
	_, err := chromedp.Call(page.ctx, performance.Enable, threadTime)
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
