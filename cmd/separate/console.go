package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"separate"
)

// say prints a line. Control characters, which a file's name may hold, are
// shown as escapes. There is nowhere to report an error to.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, printable(fmt.Sprintf(format, args...)))
}

func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// A console shows warnings and progress on standard error, the progress bar on
// a terminal only. It is safe for concurrent use.
type console struct {
	stderr   io.Writer
	terminal bool
	verbose  bool
	watcher  func(separate.Progress) // a page that shows the progress, or nil

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func newConsole(cmd *cobra.Command, verbose bool) *console {
	f, isFile := cmd.ErrOrStderr().(*os.File)
	watcher, _ := cmd.Context().Value(progressKey{}).(func(separate.Progress))
	return &console{stderr: cmd.ErrOrStderr(), terminal: isFile && term.IsTerminal(int(f.Fd())), verbose: verbose, watcher: watcher}
}

// note prints a line above the progress bar.
func (c *console) note(format string, args ...any) {
	c.aside(func() { say(c.stderr, format, args...) })
}

func (c *console) warn(file, text string) { c.note("separate: warning: %s: %s", file, text) }

// progress shows how far the work on a file has come.
func (c *console) progress(file string, p separate.Progress) {
	if c.watcher != nil {
		c.watcher(p)
	}
	if c.verbose && p.Step != nil {
		c.note("%s: %s: iteration %d, loss %.7g", file, p.Stage, p.Step.Iteration, p.Step.Loss)
		return
	}
	c.show(fmt.Sprintf("%s: %-11s", file, p.Stage), p.Done, p.Total)
}

// show draws the progress bar.
func (c *console) show(title string, done, total int) {
	if !c.terminal || total < 1 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	description := printable(lastRunes(title, 36))
	if c.bar == nil || total != c.bar.GetMax() || c.bar.IsFinished() {
		c.removeBar()
		c.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(c.stderr),
			progressbar.OptionSetDescription(description),
			progressbar.OptionSetWidth(24),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(50*time.Millisecond))
	}
	c.bar.Describe(description)
	_ = c.bar.Set(min(done, total))
}

// lastRunes shortens text from the left, so that the bar stays on one line.
func lastRunes(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return "…" + string(runes[len(runes)-most+1:])
	}
	return text
}

// aside removes the progress bar, and keeps it away while write runs.
func (c *console) aside(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removeBar()
	write()
}

// clear removes the progress bar.
func (c *console) clear() { c.aside(func() {}) }

func (c *console) removeBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
