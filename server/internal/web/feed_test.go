package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
)

// camera plays a generated scene into a feed, in real time. Tests run it on synctest's clock.
type camera struct {
	*Feed
	t       *testing.T
	scene   *scene.Scene
	stream  *pipeline.Stream
	ignored []bool
	next    int64
}

func open(t *testing.T, page *Page, name string, config scene.Config) *camera {
	t.Helper()
	s := scene.New(config)
	scorer, err := pipeline.New(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	stream, err := scorer.NewStream(pipeline.Config{Resolution: s.Resolution(), FPS: s.FPS()})
	if err != nil {
		t.Fatal(err)
	}
	return &camera{Feed: page.Open(name, s.Resolution()), t: t, scene: s, stream: stream}
}

func (c *camera) play(frames int) {
	for range frames {
		time.Sleep(c.scene.Time(1))
		frame := c.scene.Frame(c.next)
		if _, err := c.stream.Score(&frame); err != nil {
			c.t.Error(err)
			return
		}
		c.Observe(&frame, c.stream.Result(), c.ignored)
		c.next++
	}
}

func get[T any](t *testing.T, page *Page, route, camera string) (answer T) {
	t.Helper()
	response := httptest.NewRecorder()
	page.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/live/"+route+"?camera="+url.QueryEscape(camera), nil))
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil {
		t.Fatalf("%s: %v in %s", route, err, response.Body)
	}
	return answer
}

type liveFrame struct {
	Streaming      bool
	StalledSeconds float64
	Frame          *struct {
		Number int64
		People []struct {
			Joints      []float32
			Score       float32
			Ignored     bool
			Explanation *struct{ PredictedJoints []float32 }
		}
	}
}

// hottest returns the cell with the highest mean score.
func hottest(h historyJSON) (column, row int, mean float32) {
	for y, cells := range h.Heat {
		if highest := slices.Max(cells[:]); highest > mean {
			column, row, mean = slices.Index(cells[:], highest), y, highest
		}
	}
	return column, row, mean
}

func TestFramesAreKeptOnlyWhileWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a&b", scene.Config{Walkers: 3})
		c.play(50)
		frame := c.scene.Frame(49)
		if allocations := testing.AllocsPerRun(20, func() { c.Observe(&frame, c.stream.Result(), nil) }); allocations != 0 {
			t.Errorf("%v allocations a frame with nobody watching", allocations)
		}
		if got := get[liveFrame](t, page, "frame", "a&b"); got.Frame != nil || !got.Streaming {
			t.Errorf("with nobody watching, got %+v", got)
		}
		c.play(1)
		got := get[liveFrame](t, page, "frame", "a&b").Frame
		if got == nil || got.Number != 50 || len(got.People) != 3 || len(got.People[0].Joints) != 51 {
			t.Fatalf("got %+v", got)
		}
		c.play(100)
		if c.latest.Load() != nil {
			t.Error("a frame is kept after the browser has left")
		}
	})
}

func TestAnIgnoredPersonIsNeitherExplainedNorOnTheTimeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a", scene.Config{Walkers: 1, Actors: []scene.Actor{{Act: scene.Flail}}})
		c.ignored = []bool{true, false}
		c.play(100)
		get[liveFrame](t, page, "frame", "a")
		c.play(1)
		people := get[liveFrame](t, page, "frame", "a").Frame.People
		flailer, walker := people[0], people[1]
		if !flailer.Ignored || flailer.Explanation != nil || walker.Explanation == nil || flailer.Score < walker.Score+1 {
			t.Fatalf("got %+v", people)
		}
		timeline := get[historyJSON](t, page, "history", "a").Timeline
		if last := *timeline[len(timeline)-1].Score; last > (flailer.Score+walker.Score)/2 {
			t.Errorf("the timeline is at %v, the flailer at %v and the walker at %v", last, flailer.Score, walker.Score)
		}
	})
}

func TestAStallHidesTheFrameAndLeavesAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a", scene.Config{Walkers: 1})
		c.play(50)
		get[liveFrame](t, page, "frame", "a")
		c.play(1)
		time.Sleep(20 * time.Second)
		if got := get[liveFrame](t, page, "frame", "a"); got.Frame != nil || got.StalledSeconds != 20 {
			t.Errorf("after 20 s without frames, got %+v", got)
		}
		c.play(25)
		timeline := get[historyJSON](t, page, "history", "a").Timeline
		for i, after := range timeline[1:] {
			if before := timeline[i]; before.Score != nil && after.Score != nil && after.Seconds-before.Seconds > 1 {
				t.Errorf("the timeline joins %v to %v", before.Seconds, after.Seconds)
			}
		}
		if got := get[liveFrame](t, page, "frame", "a"); got.Frame == nil {
			t.Errorf("after the stall, got %+v", got)
		}
	})
}

func TestASlowCameraIsNotStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a", scene.Config{Walkers: 1})
		for frame := range 5 {
			get[liveFrame](t, page, "frame", "a")
			c.play(1)
			for range 4 {
				time.Sleep(time.Second)
				if got := get[liveFrame](t, page, "frame", "a"); got.Frame == nil {
					t.Fatalf("after frame %d of one every 4 s, got %+v", frame, got)
				}
			}
		}
	})
}

func TestAStalledReaderDoesNotHoldTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a", scene.Config{Walkers: 1})
		page.feeds.mu.Lock()
		c.history.mu.Lock()
		c.play(50)
		c.history.mu.Unlock()
		page.feeds.mu.Unlock()

		var stream sync.WaitGroup
		stream.Go(func() { c.play(200) })
		for range 20 {
			get[liveFrame](t, page, "frame", "a")
			get[historyJSON](t, page, "history", "a")
			time.Sleep(c.scene.Time(1))
		}
		stream.Wait()
		if len(get[historyJSON](t, page, "history", "a").Timeline) == 0 {
			t.Error("the timeline did not go on")
		}
	})
}

func TestTimelineKeepsTheLastTwoMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		open(t, page, "a", scene.Config{FPS: 4}).play(1000)
		history := get[historyJSON](t, page, "history", "a")
		first, last := history.Timeline[0], history.Timeline[len(history.Timeline)-1]
		if len(history.Timeline) != 480 || history.Now-first.Seconds != 119.75 || last.Seconds != history.Now {
			t.Errorf("%d points from %+v to %+v, at %v", len(history.Timeline), first, last, history.Now)
		}
	})
}

func TestMapShowsThePlaceAndOutlastsAStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{})
		c := open(t, page, "a", scene.Config{Walkers: 3, Actors: []scene.Actor{{Act: scene.Flail}}})
		c.play(250)
		box, _ := c.scene.Frame(200).Detections[0].Skeleton.Extent()
		x, y := box.Center()
		c.Close()
		open(t, page, "a", scene.Config{})
		column, row, _ := hottest(get[historyJSON](t, page, "history", "a"))
		dx, dy := x*heatColumns/856-float32(column), y*heatRows/480-float32(row)
		if dx < -1 || dx > 2 || dy < -1 || dy > 2 {
			t.Errorf("the hottest cell is %d, %d, and the flailing at pixel %v, %v", column, row, x, y)
		}
		page.Forget("a")
		if _, _, mean := hottest(get[historyJSON](t, page, "history", "a")); mean != 0 {
			t.Error("the map is still there after Forget")
		}
	})
}

func TestOnlyCamerasWithoutAStreamAreDropped(t *testing.T) {
	page := New(Options{})
	image := scene.New(scene.Config{}).Resolution()
	page.Open("back", image).Close()
	replaced := page.Open("back", image)
	page.Open("back", image)
	replaced.Close()
	for i := range 2 * maxRetired {
		page.Open(fmt.Sprint(i), image).Close()
	}
	if kept := len(page.feeds.byCamera); kept != maxRetired+1 || page.feeds.find("back") == nil {
		t.Errorf("%d feeds, the streaming one among them: %v", kept, page.feeds.find("back") != nil)
	}
}

func TestPageMayLoadNothingFromElsewhere(t *testing.T) {
	response := httptest.NewRecorder()
	New(Options{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	policy := response.Header().Get("Content-Security-Policy")
	if response.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'self';") {
		t.Errorf("status %d, policy %q", response.Code, policy)
	}
}
