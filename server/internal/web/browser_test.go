//go:build integration

package web_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// patience is for a loaded machine: every wait ends as soon as its condition holds.
const patience = 90 * time.Second

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tab is a page in headless Chromium. An uncaught exception or a breach of the page's policy fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func browse(t testing.TB, url string) tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages := chromedp.Console(ctx)
	var console sync.WaitGroup
	console.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("in the page: %v", message)
			}
		}
	})
	t.Cleanup(func() { closeTab(); stopBrowser(); console.Wait() })
	b := tab{t, ctx}
	b.do(chromedp.Navigate(url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// until waits for a JavaScript condition.
func (b tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s. The page says:\n%.2000s", condition, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// see waits until each text is visible.
func (b tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// press clicks the first link or button whose text holds the given one.
func (b tab) press(text string) {
	b.t.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll("a, button:enabled")].find((e) => e.checkVisibility() && e.textContent.includes(%q))`, text)
	b.until("((e) => (e?.click(), e))(" + find + ")")
}

// The colours of people who are normal and alarming, as conditions on a pixel's r, g and b.
const (
	green = "g > 200 && r < 120"
	red   = "r > 220 && g < 110 && b < 110"
)

// painted waits until a canvas has some pixels of a colour.
func (b tab) painted(canvas, color string) {
	b.t.Helper()
	b.until(strings.NewReplacer("CANVAS", canvas, "COLOR", color).Replace(`(() => {
		const canvas = document.querySelector("canvas.CANVAS");
		if (!canvas?.width) return false;
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		let count = 0;
		for (let i = 0; i < data.length; i += 4) {
			const r = data[i], g = data[i + 1], b = data[i + 2];
			if (data[i + 3] > 200 && COLOR) count++;
		}
		return count > 20;
	})()`))
}

// stream plays a scene to the server, a frame every pause, until the test ends. It reconnects by itself.
func stream(t testing.TB, connection *client.Client, camera string, config scene.Config, pause time.Duration) {
	t.Helper()
	s := scene.New(config)
	description := &skelwatchv1.Camera{Id: camera, Width: int32(s.Resolution().Width), Height: int32(s.Resolution().Height), Fps: s.FPS()}
	frames, err := connection.OpenStream(t.Context(), &skelwatchv1.StreamRequest{Camera: description})
	must(t, err)
	var sender sync.WaitGroup
	t.Cleanup(sender.Wait)
	sender.Go(func() {
		defer frames.Close()
		for n := int64(0); ; n++ {
			if _, err := frames.Score(wire.Frame(new(s.Frame(n)))); err != nil {
				if t.Context().Err() == nil {
					t.Errorf("camera %s: %v", camera, err)
				}
				return
			}
			select {
			case <-time.After(pause):
			case <-t.Context().Done():
				return
			}
		}
	})
}

func dial(t testing.TB, options client.Options) *client.Client {
	t.Helper()
	connection, err := client.Dial(options)
	must(t, err)
	t.Cleanup(func() { connection.Close() })
	return connection
}
