// Package browsertest lets tests use the program's pages in Chromium.
package browsertest

import (
	"context"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Browser is a running Chromium, and what it has complained of or fetched from a network.
type Browser struct {
	ctx    context.Context
	mu     sync.Mutex
	faults []string
}

// Start starts Chromium for the length of a test, or skips the test if there is none.
func Start(t *testing.T) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-smooth-scrolling", true))
	b := new(Browser)
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.listen))
	t.Cleanup(cancel)
	if err := chromedp.Do(b.ctx); err != nil {
		t.Fatal(err)
	}
	return b
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Chromium is not on PATH, so the pages are not tested in a browser")
	return ""
}

var local = regexp.MustCompile(`^(file:|data:|http://127\.0\.0\.1:)`)

func (b *Browser) listen(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, "console."+string(e.Type))
	case *log.EventEntryAdded:
		b.faults = append(b.faults, "log: "+e.Entry.Text)
	case *network.EventRequestWillBeSent:
		if !local.MatchString(e.Request.URL) {
			b.faults = append(b.faults, "request: "+e.Request.URL)
		}
	}
}

// TakeFaults returns the faults since it was last called.
func (b *Browser) TakeFaults() (faults []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

// A Tab is a page that is open in Chromium. Its methods fail the test if they cannot do their work.
type Tab struct {
	*testing.T
	ctx context.Context
}

// Open loads a page in a large window, with nothing remembered of it.
func (b *Browser) Open(t *testing.T, url string) Tab {
	t.Helper()
	p := Tab{t, b.ctx}
	p.Do(chromedp.EmulateViewport(1200, 1500), chromedp.Navigate(url))
	Evaluate[bool](p, `localStorage.clear(); true`)
	p.Do(chromedp.Navigate(url))
	return p
}

// patience is how long a test waits for anything. It is ample for a slow machine.
const patience = 2 * time.Minute

// Do takes some steps.
func (p Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// Call returns a step that is one command of Chromium's protocol.
func Call[Params, Result any](command cdp.Command[Params, Result], params Params) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, command, params)
		return err
	})
}

// helpers are names for the tests' JavaScript expressions.
const helpers = `const $ = (s) => document.querySelector(s), stems = [...document.querySelectorAll(".track audio")],
	seconds = (time) => time.split(":").reduce((a, b) => 60 * a + Number(b), 0);`

// Evaluate returns the value of some JavaScript.
func Evaluate[T any](p Tab, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T]("{"+helpers+expression+"}"))
	if err != nil {
		p.Fatal(err)
	}
	return value
}

// Expect waits until a JavaScript expression is true. It may fail meanwhile, as it does while a page loads.
func (p Tab) Expect(condition string) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("{"+helpers+"Boolean("+condition+")}"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nerror: %v\nthe stems are at %v, and the page reads:\n%s", condition, err,
				Evaluate[[]float64](p, `stems.map((s) => s.currentTime)`), Evaluate[string](p, `document.body.innerText.replace(/\s+/g, " ").slice(0, 900)`))
		}
	}
}

// Click clicks in the middle of an element.
func (p Tab) Click(selector string) {
	p.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press types keys at an element.
func (p Tab) Press(selector, keys string) {
	p.Helper()
	p.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// Tap touches the middle of an element.
func (p Tab) Tap(selector string) {
	p.Helper()
	p.Do(chromedp.TapXY(p.PointIn(selector, 0.5)))
}

// BeAPhone makes the window 400 px wide, and takes touches.
func (p Tab) BeAPhone() {
	p.Helper()
	p.Do(chromedp.EmulateViewport(400, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// PointIn scrolls to an element, and returns the point a share of the way across it.
func (p Tab) PointIn(selector string, share float64) (x, y float64) {
	p.Helper()
	box := Evaluate[map[string]float64](p, "const e = $(`"+selector+"`); e.scrollIntoView({block: `center`}); e.getBoundingClientRect().toJSON()")
	return box["x"] + share*box["width"], box["y"] + box["height"]/2
}

// Text returns the text in an element.
func (p Tab) Text(selector string) string {
	p.Helper()
	return Evaluate[string](p, "$(`"+selector+"`).textContent")
}

// Reload loads the page again, and waits until its script has run.
func (p Tab) Reload() {
	p.Helper()
	Evaluate[bool](p, `window.old = true`)
	p.Do(chromedp.Reload())
	p.Expect(`!window.old && document.readyState === "complete"`)
}

// CheckFitsAFinger checks that every control has 44 px each way, and that nothing is cut off or wider than the window.
func (p Tab) CheckFitsAFinger() {
	p.Helper()
	unfit := Evaluate[[]string](p, `
		const isSmall = (e) => Math.min(...["width", "height"].map((side) => (e.closest("label") ?? e).getBoundingClientRect()[side])) < 43.5;
		const isCut = (e) => e.getBoundingClientRect().right > innerWidth || (e.matches("code") && e.scrollHeight > e.clientHeight + 1);
		[...document.querySelectorAll("a, button, input, select, code")]
			.filter((e) => e.checkVisibility({visibilityProperty: true}) && (isCut(e) || (!e.matches("code") && isSmall(e))))
			.map((e) => e.outerHTML.slice(0, 90)).concat(innerWidth > 400 ? ["the page"] : [])`)
	if len(unfit) > 0 {
		p.Errorf("too small or cut off: %q", unfit)
	}
}
