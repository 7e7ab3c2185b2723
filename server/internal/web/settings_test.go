//go:build integration

package web_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const shapeForm = `[aria-label="Zone or line"]`

func checkPoints(t *testing.T, got []*pb.Point, want ...[2]float64) {
	t.Helper()
	near := func(got *pb.Point, want [2]float64) bool {
		return math.Hypot(float64(got.X)-want[0], float64(got.Y)-want[1]) < 0.01
	}
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("points %v, want %v", got, want)
	}
}

// point clicks or taps places on the image that is being drawn on.
func (b tab) point(gesture func(x, y float64) chromedp.Action[chromedp.Void], places ...[2]float64) {
	b.t.Helper()
	for _, place := range places {
		image := b.locate(selected(".corners"))
		count := evaluate[int](b, `document.querySelectorAll(".corner").length`)
		b.do(gesture(image.X+place[0]*image.Width, image.Y+place[1]*image.Height))
		b.until(script(`document.querySelectorAll(".corner").length > $_`, count))
	}
}

func click(x, y float64) chromedp.Action[chromedp.Void] { return chromedp.MouseClickXY(x, y) }

func (b tab) saveShape(name string) {
	b.t.Helper()
	b.fill(shapeForm+" [name=name]", name+"\r")
	b.until(control("main", "Edit "+name))
}

func zoneNames(settings *pb.CameraSettings) (names []string) {
	for _, zone := range settings.Zones {
		names = append(names, zone.Name)
	}
	return names
}

func TestZonesAndLinesByMouseTouchAndKeyboard(t *testing.T) {
	s := start(t)
	s.connect("yard").play(oneWalks, 5*realTime)
	eventually(t, "the camera", func() bool {
		_, err := s.cameras.GetCamera(t.Context(), &pb.GetCameraRequest{Camera: "yard"})
		return err == nil
	})
	b := browse(t, s.url+"#/settings/yard")

	b.press("Add a zone")
	b.point(click, [2]float64{0.1, 0.2}, [2]float64{0.3, 0.2}, [2]float64{0.6, 0.2})
	b.fill("[name=name]", "Flat\r")
	b.seeIn(".outcome.failed", "some area")
	image := b.locate(selected(".corners"))
	x, from, to := image.X+0.6*image.Width, image.Y+0.2*image.Height, image.Y+0.9*image.Height
	b.do(
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, from, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, to, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x, to, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.press("Anybody here")
	b.fill("[name=loiteringSeconds]", "30")
	b.fill("[name=crowdLimit]", "5")
	b.fill(shapeForm+" [name=hours]", "Mon-Fri 18:00-07:00; Sun")
	b.fill(shapeForm+" [name=timeZone]", "Europe/Lisbon")
	b.photograph("zone-editor")
	b.saveShape("Dock")
	dock := s.settings("yard").Zones[0]
	checkPoints(t, dock.Corners, [2]float64{0.1, 0.2}, [2]float64{0.3, 0.2}, [2]float64{0.6, 0.9})
	hours := dock.GetSchedule()
	if !dock.Intrusion || dock.LoiteringSeconds != 30 || dock.CrowdLimit != 5 || hours.GetTimeZone() != "Europe/Lisbon" ||
		!slices.Equal(hours.GetPeriods(), []string{"Mon-Fri 18:00-07:00", "Sun"}) {
		t.Errorf("the zone is %v", dock)
	}

	// From here the keyboard alone: the focus is on "Add a zone", and then on "Add a point".
	b.until(`document.activeElement.textContent.includes("Add a zone")`)
	b.keys(kb.Enter)
	b.until(`document.activeElement.textContent.includes("Add a point")`)
	for _, point := range []string{"1", "2", "3"} {
		b.keys(kb.Enter)
		b.until(script(`document.activeElement.textContent === $_`, point))
	}
	b.keys(kb.ArrowRight + kb.ArrowRight)
	b.keys(kb.ArrowDown, chromedp.KeyModifiers(chromedp.ModifierShift))
	b.keys("\t\t\tBed\t\t\t \r")
	b.until(control("main", "Edit Bed"))
	bed := s.settings("yard").Zones[1]
	checkPoints(t, bed.Corners, [2]float64{0.35, 0.35}, [2]float64{0.65, 0.35}, [2]float64{0.67, 0.85})
	if !bed.AllowLying {
		t.Errorf("the zone is %v", bed)
	}

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.press("Add a line")
	b.point(chromedp.TapXY, [2]float64{0.8, 0.9}, [2]float64{0.8, 0.2})
	b.choose("[name=direction]", "One way")
	b.photograph("line-editor-phone")
	b.saveShape("Gate")
	gate := s.settings("yard").Lines[0]
	checkPoints(t, []*pb.Point{gate.Start, gate.End}, [2]float64{0.8, 0.9}, [2]float64{0.8, 0.2})
	if gate.Direction != pb.Direction_DIRECTION_LEFT_TO_RIGHT {
		t.Errorf("the line is %v", gate)
	}
}

func twoZones() *pb.CameraSettings {
	return &pb.CameraSettings{
		Zones:       []*pb.Zone{{Name: "A", Corners: wholeImage}, {Name: "B", Corners: wholeImage}},
		IgnoreZones: []*pb.Zone{{Corners: wholeImage}},
	}
}

func TestRemovingIsSingleAndCanBeUndone(t *testing.T) {
	s := start(t)
	s.set("yard", twoZones())
	b := browse(t, s.url+"#/settings/yard")
	b.press("Edit A")
	remove := b.locate(control(shapeForm, "Remove"))
	b.do(click(remove.X+5, remove.Y+5), chromedp.MouseClickXY(remove.X+5, remove.Y+5, chromedp.ClickCount(2)))
	b.see("Removed “A”")
	if names := zoneNames(s.settings("yard")); !slices.Equal(names, []string{"B"}) {
		t.Errorf("after a double click, the zones are %v", names)
	}
	b.press("Undo")
	// The list alone does not show that the undo is over, and until then no other change can be saved.
	b.see("Restored.")
	if names := zoneNames(s.settings("yard")); !slices.Equal(names, []string{"B", "A"}) {
		t.Errorf("after the undo, the zones are %v", names)
	}
	b.until(control("main", "Edit A"))

	b.press("Edit Ignored area 1")
	b.saveShape("Mirror")
	if settings := s.settings("yard"); len(settings.IgnoreZones) != 0 || !settings.Zones[2].Ignore {
		t.Errorf("after naming an ignored area, the settings are %v", settings)
	}

	network := s.behindNetwork()
	late := browse(t, network.url+"#/settings/yard")
	late.press("Edit B")
	defer network.hold("GetCamera")()
	_, err := s.cameras.DeleteCamera(t.Context(), &pb.DeleteCameraRequest{Camera: "yard"})
	must(t, err)
	late.pressIn(shapeForm, "Remove")
	late.see("This camera has been deleted")
	b.see("There is no camera “yard”")
	listed, err := s.cameras.ListCameras(t.Context(), &pb.ListCamerasRequest{})
	must(t, err)
	if len(listed.Cameras) > 0 {
		t.Errorf("the camera is back: %v", listed.Cameras)
	}
}

func TestTwoOperatorsChangeOneCamera(t *testing.T) {
	s := start(t)
	s.set("yard", twoZones())
	first, second := browse(t, s.url+"#/settings/yard"), browse(t, s.url+"#/settings/yard")

	first.press("Edit A")
	second.press("Edit B")
	first.saveShape("Annex")
	second.saveShape("Barn")
	if names := zoneNames(s.settings("yard")); !slices.Equal(names, []string{"Annex", "Barn"}) {
		t.Errorf("after a change to each zone, they are %v", names)
	}

	first.press("Edit Barn")
	second.press("Edit Barn")
	first.fill("[name=crowdLimit]", "3\r")
	first.see("more than 3 people")
	second.fill("[name=crowdLimit]", "9\r")
	second.seeIn(".outcome.failed", "Somebody else has changed this")
	if limit := s.settings("yard").Zones[1].CrowdLimit; limit != 3 {
		t.Errorf("the first operator's limit became %d", limit)
	}
	second.press("Save zone")
	first.see("more than 9 people")

	first.fill("[name=displayName]", "Back yard")
	second.fill("[name=displayName]", "Yard\r")
	first.seeIn("h1", "Yard")
	first.keys("\r")
	first.seeIn(".outcome.failed", "Somebody else has changed this")
}

func TestKindsSchedulesLevelAndMuting(t *testing.T) {
	s := start(t)
	s.set("yard", &pb.CameraSettings{Record: true})
	s.connect("yard").play(nobody, 5*realTime)
	b := browse(t, s.url+"#/settings/yard")
	const fight, alarms = "[role=group][aria-label=Fight]", "form[aria-label=Alarms]"
	b.pressIn("[role=group][aria-label=Loitering]", "Loitering")
	b.choose(fight+" select", "High")
	b.fill(fight+" [name=hours]", "at night\r")
	b.seeIn(".outcome.failed", "at night")
	b.fill(fight+" [name=hours]", "22:00-06:00\r")
	b.see("✓ Saved.")
	b.fill(alarms+" [name=hours]", "Mon-Sun")
	b.fill("[name=fixedLevel]", "4.5\r")
	b.gone("Not saved")
	got := s.settings("yard")
	fights := got.Kinds["fight"]
	if !got.Kinds["loitering"].GetOff() || fights.GetSensitivity() != pb.Sensitivity_SENSITIVITY_HIGH ||
		len(fights.GetSchedule().GetPeriods()) != 1 || len(got.GetSchedule().GetPeriods()) != 1 ||
		got.FixedLevel != 4.5 || !got.Record {
		t.Errorf("the settings are %v", got)
	}

	b.pressIn("h1", "yard")
	b.press("Mute…")
	b.press("1 hour")
	b.see("◇ Muted")
	if left := time.Until(s.settings("yard").MuteUntil.AsTime()); left < 50*time.Minute || left > 61*time.Minute {
		t.Errorf("muted for %v", left)
	}
	b.press("Unmute")
	b.see("Watching")
}
