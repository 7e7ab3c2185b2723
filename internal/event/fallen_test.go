package event

import (
	"strings"
	"testing"
	"time"
)

// restart ends the stream, and goes on a minute later with a new detector that knows only who was on the ground.
func (c *testCamera) restart() {
	c.end()
	fallen := c.Fallen()
	c.elapsed += time.Minute
	c.connect(Rules{}, History{}, false)
	c.WatchFallen(fallen, c.wallClock())
}

func downAndUnseen(t *testing.T) *testCamera {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(2*time.Minute, nobody)
	c.expect("fall! down")
	return c
}

func TestADownIsRaisedAgainOnANewStream(t *testing.T) {
	for name, next := range map[string]func(*testCamera){
		"empty frames": func(c *testCamera) { c.play(7*second, nobody) },
		"no frames":    func(c *testCamera) { c.wait(7 * second) },
		"seen lying":   func(c *testCamera) { c.play(7*second, lyingAt(9, 500)) },
		"a passer-by":  func(c *testCamera) { c.play(7*second, walking(at(9, 300, 500))) },
	} {
		t.Run(name, func(t *testing.T) {
			c := downAndUnseen(t)
			c.restart()
			if e := c.latest(); e.Ending != Interrupted || !strings.Contains(e.Summary, "when the camera's stream stopped") {
				t.Errorf("it ended as %s: %s", e.Ending, e.Summary)
			}
			next(c)
			c.expect("fall! down down!")
			if e := c.latest(); !strings.Contains(e.Summary, "3 minutes") || e.Complete(nil) != nil {
				t.Errorf("the time does not count from the fall: %s", e.Summary)
			}
			c.play(4*second, still(at(10, 500, 500)))
			if e := c.latest(); e.Ending != Rose {
				t.Errorf("they got up, and it has the ending %q", e.Ending)
			}
		})
	}
}

func TestAFallJustBeforeARestartStillBecomesDown(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.restart()
	c.play(7*second, nobody)
	c.expect("fall! down!")
}

func TestSomebodyWhoIsUpAfterARestartIsNotDown(t *testing.T) {
	c := downAndUnseen(t)
	c.restart()
	c.play(time.Minute, still(at(9, 500, 500)))
	c.expect("fall! down")
}

func TestADownThatIsClosedBetweenStreamsStaysClosed(t *testing.T) {
	c := downAndUnseen(t)
	c.restart()
	c.Close(c.latest().ID)
	c.play(2*time.Minute, lyingAt(9, 500))
	c.restart()
	c.play(time.Minute, nobody)
	c.expect("fall! down")
}

func TestASilenceThatTheFramesShowLateCountsOnce(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.wait(5 * second)
	c.streamStart += 5 * second
	c.play(second/testFPS, nobody)
	c.streamStart -= 5 * second
	c.play(2*second, nobody)
	c.expect("fall!")
	c.play(3*second, nobody)
	c.expect("fall! down")
}
