//go:build integration

package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience is for a loaded machine: every wait ends as soon as its condition holds.
const patience = 60 * time.Second

// The sizes of a small laptop's window and of a phone's.
const (
	laptopWidth, laptopHeight = 1366, 650
	phoneWidth, phoneHeight   = 360, 740
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stopChromium does nothing until a test has started the browser.
var stopChromium = func() {}

// chromium is the one browser that all tests share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("ignore-certificate-errors-spki-list", certificateHash()), chromedp.WSURLReadTimeout(patience))
	ctx, kill := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	stopChromium = func() {
		closeTab()
		kill()
	}
	return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
})

func TestMain(m *testing.M) {
	defer func() { stopChromium() }()
	m.Run()
}

// tab is a page in headless Chromium. An uncaught exception or a breach of the page's policy fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// browse opens a page in a profile of its own, which shares nothing with others, like another person's browser.
func browse(t testing.TB, url string) tab {
	t.Helper()
	browser, err := chromium()
	must(t, err)
	return openTab(t, browser, url, chromedp.WithNewBrowserContext())
}

// another opens one more window of the same profile.
func (b tab) another(url string) tab { return openTab(b.t, b.ctx, url) }

func openTab(t testing.TB, parent context.Context, url string, options ...chromedp.ContextOption) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, append(options, chromedp.WithNewWindow(true))...)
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
	t.Cleanup(func() {
		closeTab()
		console.Wait()
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(laptopWidth, laptopHeight), chromedp.Navigate(url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// script puts each argument, as JSON, in the place of the next $_.
func script(format string, arguments ...any) string {
	for _, argument := range arguments {
		encoded, _ := json.Marshal(argument)
		format = strings.Replace(format, "$_", string(encoded), 1)
	}
	return format
}

func evaluate[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func (b tab) run(statements string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void]("{" + statements + "}"))
}

// until waits for a JavaScript condition. One that throws, as it may while the page loads, does not hold yet.
func (b tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s (%v). The page says:\n%.2500s", condition, err, b.text("body"))
		}
	}
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, script(`document.querySelector($_)?.innerText ?? ""`, selector))
}

// seeIn waits until each text is shown in the first element that the selector finds.
func (b tab) seeIn(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(script("document.querySelector($_).innerText.includes($_)", selector, text))
	}
}

func (b tab) see(texts ...string) {
	b.t.Helper()
	b.seeIn("body", texts...)
}

// gone waits until a text is no longer shown.
func (b tab) gone(text string) {
	b.t.Helper()
	b.until(script("!document.body.innerText.includes($_)", text))
}

// inView waits until the whole of an element is in the window, with nothing on top of its middle.
func (b tab) inView(element string) {
	b.t.Helper()
	b.until(`((element) => {
		const { left, top, right, bottom } = element.getBoundingClientRect();
		const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
		const uncovered = element.contains(onTop) || getComputedStyle(element).pointerEvents === "none";
		return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth && uncovered;
	})(` + element + `)`)
}

func selected(selector string) string { return script("document.querySelector($_)", selector) }

// control is the first usable link, button or label in scope whose text or name holds the given one.
func control(scope, text string) string {
	return script(`[...document.querySelectorAll($_)].find((element) => element.ariaDisabled !== "true" &&
		element.checkVisibility() && (element.ariaLabel ?? element.textContent).includes($_))`,
		scope+" :is(a, button, label)", text)
}

type box struct{ X, Y, Width, Height float64 }

// locate scrolls an element into view, if it is not, and returns its place.
func (b tab) locate(element string) (place box) {
	b.t.Helper()
	b.until(`((element) => {
		element.scrollIntoView({ block: "nearest" });
		return window.located = element.getBoundingClientRect().toJSON();
	})(` + element + `)`)
	return evaluate[box](b, "located")
}

// pressIn clicks a control. It does so by script: a pointer would miss what a live page moves meanwhile.
func (b tab) pressIn(scope, text string) {
	b.t.Helper()
	b.until("((element) => (element.focus(), element.click(), true))(" + control(scope, text) + ")")
}

func (b tab) press(text string) {
	b.t.Helper()
	b.pressIn("body", text)
}

func (b tab) keys(keys string, options ...chromedp.KeyOption) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, options...))
}

// fill types over what a field holds.
func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.until("((field) => (field.focus(), field.select(), true))(" + selected(selector) + ")")
	b.keys(text)
}

// choose picks the option with that text.
func (b tab) choose(selector, text string) {
	b.t.Helper()
	b.until(script(`((list) => {
		list.value = [...list.options].find((option) => option.text.includes($_)).value;
		return list.dispatchEvent(new Event("change"));
	})(`, text) + selected(selector) + ")")
}

// Conditions on a pixel's r, g and b.
const (
	green    = "g > 200 && r < 120"
	red      = "r > 220 && g < 120 && b < 120"
	anyColor = "true"
)

// pixels counts a canvas's pixels of a colour.
func pixels(canvas, color string) string {
	return fmt.Sprintf(`((canvas) => {
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		let count = 0;
		for (let i = 0; i < data.length; i += 4) {
			const r = data[i], g = data[i + 1], b = data[i + 2];
			if (data[i + 3] > 200 && %s) count++;
		}
		return count;
	})(document.querySelector("canvas.%s"))`, color, canvas)
}

func (b tab) painted(canvas, color string) {
	b.t.Helper()
	b.until(pixels(canvas, color) + " > 20")
}

func (b tab) notPainted(canvas, color string) {
	b.t.Helper()
	b.until(pixels(canvas, color) + " === 0")
}

// photograph saves a picture of the window in the folder that $PAGE_PICTURES names, if it is set.
func (b tab) photograph(name string) {
	b.t.Helper()
	if folder := os.Getenv("PAGE_PICTURES"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644))
	}
}
