package links

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// eventAt starts at a time by its camera's clock, and at 1,700,000,001 by the server's.
func eventAt(start time.Time) *pb.Event {
	return &pb.Event{
		Id: "e1", Camera: "a/b &c=#é",
		StartTime:       timestamppb.New(start),
		PeakTime:        timestamppb.New(start.Add(1500 * time.Millisecond)),
		EndTime:         timestamppb.New(start.Add(4 * time.Second)),
		ServerStartTime: timestamppb.New(time.Unix(1_700_000_001, 0)),
	}
}

func TestFootageTemplates(t *testing.T) {
	event := eventAt(time.Unix(1_700_000_000, 0))
	for template, want := range map[string]string{
		"": "",
		"http://nvr/api/{camera}/start/{start-5}/end/{end+10}/clip.mp4": "http://nvr/api/a%2Fb%20%26c%3D%23%C3%A9" +
			"/start/1699999995/end/1700000014/clip.mp4",
		"https://nvr/view?t={peak:ms}&from={start-20:iso}": "https://nvr/view?t=1700000001500&from=2023-11-14T22%3A13%3A00Z",
	} {
		if err := CheckFootage(template); err != nil {
			t.Errorf("%s: %v", template, err)
		}
		if got := For("https://watch", template, event).GetFootage(); got != want {
			t.Errorf("%s gave %s, want %s", template, got, want)
		}
	}
}

func TestFootageOfACameraWhoseClockIsWrong(t *testing.T) {
	got := For("", "http://nvr/{start}/{end}", eventAt(time.Unix(60, 0))).GetFootage()
	if want := "http://nvr/1700000001/1700000005"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadTemplatesSayWhy(t *testing.T) {
	for template, want := range map[string]string{
		"javascript:alert({start})": "http or https",
		"http://{camera}.nvr/":      "after its host",
		"http://nvr/{begin}":        `"{begin}" is not a placeholder`,
		"http://nvr/{{start}}":      "single braces",
		"http://nvr/front door":     "percent-encoded",
	} {
		if err := CheckFootage(template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", template, err, want)
		}
	}
}

func TestPageAndPicture(t *testing.T) {
	got := For(DefaultBase("[::1]:7421", true)+"/", "", &pb.Event{Id: "e1"})
	if got.Page != "https://[::1]:7421/#/event/e1" || got.Picture != "https://[::1]:7421/events/e1/picture.png" {
		t.Errorf("got %v", got)
	}
	if base := DefaultBase("[::]:7421", false); strings.Contains(base, "::") {
		t.Errorf("a server on all addresses links to %s", base)
	}
	if CheckBase("watch.example.org") == nil || CheckBase("https://example.org/watch") != nil {
		t.Error("a public URL needs a scheme, and may have a path")
	}
}
