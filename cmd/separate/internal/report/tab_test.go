package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A tab is a report open in Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

// A browser is a running Chromium, and what it has complained of or fetched from a network.
type browser struct {
	ctx    context.Context
	mu     sync.Mutex
	faults []string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-smooth-scrolling", true))
	b := new(browser)
	ctx, cancel := context.WithTimeout(context.Background(), 9*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.listen))
	t.Cleanup(cancel)
	return b
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Chromium is not on PATH, so the report is not tested in a browser")
	return ""
}

func (b *browser) listen(event any) {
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
		if !strings.HasPrefix(e.Request.URL, "file:") && !strings.HasPrefix(e.Request.URL, "data:") {
			b.faults = append(b.faults, "request: "+e.Request.URL)
		}
	}
}

// takeFaults returns the faults since it was last called.
func (b *browser) takeFaults() (faults []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

// open loads the report of a folder as a file.
func (b *browser) open(t *testing.T, dir string) tab {
	t.Helper()
	page := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/report.html"}
	p := tab{t, b.ctx}
	p.do(chromedp.EmulateViewport(1200, 1500), chromedp.Navigate(page.String()))
	evaluate[bool](p, `sessionStorage.clear(); true`)
	p.do(chromedp.Navigate(page.String()))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	check(p.T, chromedp.Do(p.ctx, steps...))
}

// helpers are names for the tests' JavaScript expressions.
const helpers = `const $ = (s) => document.querySelector(s), stems = [...document.querySelectorAll(".track audio")],
	seconds = (time) => time.split(":").reduce((a, b) => 60 * a + Number(b), 0);`

func evaluate[T any](p tab, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T]("{"+helpers+expression+"}"))
	check(p.T, err)
	return value
}

// expect waits until a JavaScript expression is true.
func (p tab) expect(condition string) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); !evaluate[bool](p, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nthe clock shows %s and the stems are at %v", condition, p.text("#clock"),
				evaluate[[]float64](p, `stems.map((s) => s.currentTime)`))
		}
	}
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// press types keys at an element.
func (p tab) press(selector, keys string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// pointIn scrolls to an element, and returns the point a share of the way across it.
func (p tab) pointIn(selector string, share float64) (x, y float64) {
	p.Helper()
	box := evaluate[map[string]float64](p, "const e = $(`"+selector+"`); e.scrollIntoView({block: `center`}); e.getBoundingClientRect().toJSON()")
	return box["x"] + share*box["width"], box["y"] + box["height"]/2
}

func (p tab) text(selector string) string {
	p.Helper()
	return evaluate[string](p, "$(`"+selector+"`).textContent")
}

// words returns what a POSIX shell makes of the command in an element.
func (p tab) words(selector string) []string {
	p.Helper()
	if os.PathSeparator != '/' {
		p.Skip("the command is not for a POSIX shell here")
	}
	out, err := exec.CommandContext(p.ctx, "sh", "-c", `printf '%s\0' `+strings.ReplaceAll(p.text(selector), " && ", " '&&' ")).Output()
	check(p.T, err)
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
