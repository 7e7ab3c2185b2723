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
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
)

// camera plays a generated scene into a feed.
type camera struct {
	*Feed
	t      *testing.T
	scene  *scene.Scene
	stream *pipeline.Stream
	next   int64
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
		frame := c.scene.Frame(c.next)
		if _, err := c.stream.Score(&frame); err != nil {
			c.t.Error(err)
			return
		}
		c.Observe(&frame, c.stream.Result())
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
	Number int64
	People []struct {
		Joints      []float32
		Explanation struct {
			PredictedJoints []float32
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
	page := New()
	c := open(t, page, "a&b", scene.Config{Walkers: 3})
	c.play(50)
	frame := c.scene.Frame(49)
	if allocations := testing.AllocsPerRun(20, func() { c.Observe(&frame, c.stream.Result()) }); allocations != 0 {
		t.Errorf("%v allocations a frame with nobody watching", allocations)
	}
	if got := get[*liveFrame](t, page, "frame", "a&b"); got != nil {
		t.Errorf("frame %d was kept with nobody watching", got.Number)
	}
	c.askedAt.Store(new(time.Now().Add(time.Hour))) // so that a stalled test still counts as watching
	c.play(1)
	got := get[*liveFrame](t, page, "frame", "a&b")
	if got == nil || got.Number != 50 || len(got.People) != 3 || len(got.People[0].Joints) != 51 || len(got.People[0].Explanation.PredictedJoints) != 51 {
		t.Fatalf("got %+v", got)
	}
	c.askedAt.Store(new(time.Now().Add(-time.Minute)))
	c.play(1)
	if c.latest.Load() != nil {
		t.Error("a frame is kept after the browser has left")
	}
}

func TestAStalledReaderDoesNotHoldTheStream(t *testing.T) {
	page := New()
	c := open(t, page, "a", scene.Config{Walkers: 1})
	page.mu.Lock()
	c.history.mu.Lock()
	c.play(50)
	c.history.mu.Unlock()
	page.mu.Unlock()

	var stream sync.WaitGroup
	stream.Go(func() { c.play(200) })
	for range 20 {
		get[*liveFrame](t, page, "frame", "a")
		get[historyJSON](t, page, "history", "a")
	}
	stream.Wait()
	if len(get[historyJSON](t, page, "history", "a").Timeline) == 0 {
		t.Error("the timeline did not go on")
	}
}

func TestTimelineKeepsTheLastTwoMinutes(t *testing.T) {
	page := New()
	open(t, page, "a", scene.Config{FPS: 4}).play(1000)
	timeline := get[historyJSON](t, page, "history", "a").Timeline
	if len(timeline) != 480 || timeline[0].Seconds != 129.75 || timeline[479].Seconds != 249.5 || timeline[0].Score != nil {
		t.Errorf("%d points from %+v to %+v", len(timeline), timeline[0], timeline[len(timeline)-1])
	}
}

func TestMapShowsThePlaceAndOutlastsAStream(t *testing.T) {
	page := New()
	c := open(t, page, "a", scene.Config{Walkers: 3, Actors: []scene.Actor{{Act: scene.Flail}}})
	c.play(250)
	box, _ := c.scene.Frame(200).Detections[0].Skeleton.Extent()
	x, y := box.Center()
	c.Close()
	open(t, page, "a", scene.Config{})
	column, row, _ := hottest(get[historyJSON](t, page, "history", "a"))
	if dx, dy := x*heatColumns/856-float32(column), y*heatRows/480-float32(row); dx < -1 || dx > 2 || dy < -1 || dy > 2 {
		t.Errorf("the hottest cell is %d, %d, and the flailing at pixel %v, %v", column, row, x, y)
	}
	page.Forget("a")
	if _, _, mean := hottest(get[historyJSON](t, page, "history", "a")); mean != 0 {
		t.Error("the map is still there after Forget")
	}
}

func TestOnlyIdleCamerasAreDropped(t *testing.T) {
	page := New()
	image := scene.New(scene.Config{}).Resolution()
	page.Open("back", image).Close()
	replaced := page.Open("back", image)
	page.Open("back", image)
	replaced.Close()
	for i := range 2 * maxIdle {
		page.Open(fmt.Sprint(i), image).Close()
	}
	if len(page.feeds) != maxIdle+1 || page.feeds["back"] == nil {
		t.Errorf("%d feeds, the streaming one among them: %v", len(page.feeds), page.feeds["back"] != nil)
	}
}

func TestPageMayLoadNothingFromElsewhere(t *testing.T) {
	response := httptest.NewRecorder()
	New().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if policy := response.Header().Get("Content-Security-Policy"); response.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'self';") {
		t.Errorf("status %d, policy %q", response.Code, policy)
	}
}
