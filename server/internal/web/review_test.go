//go:build integration

package web_test

import (
	"archive/zip"
	"image/png"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func (b tab) atEvent(event *pb.Event) {
	b.t.Helper()
	b.see(event.Id, "What was it?")
}

func (b tab) rows(count int) {
	b.t.Helper()
	b.until(script(`document.querySelectorAll("a.event").length === $_`, count))
}

func TestReviewFromTheKeyboard(t *testing.T) {
	s := start(t)
	s.set("gate", &pb.CameraSettings{FootageUrl: "https://recorder.example/{camera}"})
	events := s.intrusions("gate", 4)
	s.intrusions("hall", 1)
	b := browse(t, s.url+"#/events")
	b.rows(5)
	b.choose("[name=kind]", "Fight")
	b.see("No event matches")
	b.choose("[name=kind]", "Intrusion")
	b.choose("[name=when]", "Between")
	b.run(`const since = document.querySelector("[name=since]");
		since.value = "2999-01-01T00:00"; since.dispatchEvent(new Event("input"))`)
	b.see("No event matches")
	b.choose("[name=when]", "Last hour")
	b.choose("[name=camera]", "gate")
	b.press("Not marked yet")
	b.rows(4)

	b.keys("r")
	b.atEvent(events[0])
	b.painted("scene", red)
	for _, selector := range []string{".stage", ".player", ".timeline", "[name=class]", "[aria-keyshortcuts=N]"} {
		b.inView(selected(selector))
	}
	b.until(selected(`main a[href="https://recorder.example/gate"]`))
	b.keys("f")
	b.seeIn(".heading", "✕ False alarm")
	b.keys("n")
	b.atEvent(events[1])
	b.keys("c")
	b.until(`document.activeElement.name === "class"`)
	b.fill("[name=class]", "<b>Burglar</b>\r")
	b.seeIn(".heading", "✓ <b>Burglar</b>")
	b.keys("n")
	b.atEvent(events[2])
	b.until(selected(`[aria-keyshortcuts="1"]`) + `.textContent.includes("Burglar")`)
	b.keys("1")
	b.seeIn(".heading", "✓ <b>Burglar</b>")
	b.keys("p")
	b.atEvent(events[1])
	b.keys("n")
	b.atEvent(events[3])
	b.see("No more")
	b.until("scrollY === 0")
	b.keys("l")
	b.rows(1)

	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads,
		BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	})
	must(t, err)
	b.press("Export classes")
	var archive *zip.ReadCloser
	eventually(t, "the download", func() bool {
		archive, err = zip.OpenReader(filepath.Join(downloads, "classes.zip"))
		return err == nil
	})
	defer archive.Close()
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.Contains(f.Name, "/Normal/") }) {
		t.Error("the export lacks the false alarm")
	}
}

func TestBackKeepsThePlaceAndUpdatesKeepTheFocus(t *testing.T) {
	s := start(t)
	events := s.intrusions("gate", 70)
	b := browse(t, s.url+"#/events?camera=gate&kind=intrusion")
	b.rows(50)
	b.press("Older")
	b.rows(20)
	row := selected(`a.event[href*="` + events[65].Id + `"]`)
	b.run(row + `.focus(); window.place = scrollY`)
	b.until("place > 0")

	_, err := s.events.MarkEvent(t.Context(), &pb.MarkEventRequest{Id: events[65].Id, Mark: &pb.Mark{Label: "Cat"}})
	must(t, err)
	b.until(`document.activeElement.innerText.includes("✓ Cat") && document.activeElement === ` + row)
	b.keys(kb.Enter)
	b.atEvent(events[65])
	b.keys("n")
	b.atEvent(events[66])
	b.run("history.back()")
	b.rows(20)
	b.until(`scrollY === place && document.querySelector("[name=camera]").value === "gate"`)
	b.until("document.activeElement === " + row)
}

func TestTwoGuardsMarkOneEvent(t *testing.T) {
	s := start(t)
	event := s.intrusions("gate", 1)[0]
	network := s.behindNetwork()
	mark := func() *pb.Mark { return s.list(&pb.ListEventsRequest{})[0].Mark }
	first, second := browse(t, s.url+"#/event/"+event.Id), browse(t, network.url+"#/event/"+event.Id)
	first.atEvent(event)
	second.atEvent(event)

	first.pressIn("main", "Fight")
	first.see("Marked as “Fight”")
	second.pressIn("main", "False alarm")
	second.seeIn(".outcome.failed", "Somebody else has just marked it as “Fight”")
	if mark().GetLabel() != "Fight" {
		t.Errorf("the first guard's mark became %v", mark())
	}
	second.pressIn("main", "False alarm")
	second.see("Marked as “False alarm”")
	first.seeIn(".heading", "✕ False alarm")

	release := network.hold("MarkEvent")
	second.pressIn("main", "Fall")
	second.until(`document.querySelector(".outcomes").innerText.trim() === "Saving…"`)
	release()
	second.see("Marked as “Fall”")

	network.fail("MarkEvent", 1)
	second.pressIn("main", "Fight")
	second.run("scrollTo(0, 1e4)")
	second.seeIn(".outcome.failed", "Not saved")
	second.inView(selected(".outcome.failed"))

	for _, class := range []string{"   ", "unknown", "Test", "false ALARM"} {
		second.press("Dismiss")
		second.gone("Not saved")
		second.fill("[name=class]", class+"\r")
		second.seeIn(".outcome.failed", "Not saved")
		if mark().GetLabel() != "Fall" {
			t.Errorf("the class %q made the mark %v", class, mark())
		}
	}
}

func TestAnEventsPicture(t *testing.T) {
	s := start(t)
	event := s.intrusions("gate", 1)[0]
	response, err := http.Get(event.GetLinks().GetPicture())
	must(t, err)
	defer response.Body.Close()
	picture, err := png.Decode(response.Body)
	must(t, err)
	reds := 0
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 0xe000 && g < 0x7000 {
				reds++
			}
		}
	}
	if reds < 100 {
		t.Errorf("the intruder has %d red pixels", reds)
	}

	missing, err := http.Get(s.url + "events/no-such-event/picture.png")
	must(t, err)
	missing.Body.Close()
	if missing.StatusCode != http.StatusNotFound {
		t.Errorf("an unknown event's picture has status %d", missing.StatusCode)
	}
}

func TestAWaitingAlarmLinksToItsFootage(t *testing.T) {
	s := start(t)
	s.set("gate", &pb.CameraSettings{FootageUrl: "https://recorder.example/{camera}"})
	s.intrusions("gate", 1)
	b := browse(t, s.url)
	b.until(`document.querySelector(".alarm-bar a[target=_blank]")?.href === "https://recorder.example/gate"`)
}
