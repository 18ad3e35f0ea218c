package report

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"separate/cmd/separate/internal/browsertest"
)

// A tab is a report open in Chromium.
type tab struct{ browsertest.Tab }

// open loads the report of a folder as a file.
func open(t *testing.T, b *browsertest.Browser, dir string) tab {
	t.Helper()
	page := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/report.html"}
	return tab{b.Open(t, page.String())}
}

func evaluate[T any](p tab, expression string) T {
	p.Helper()
	return browsertest.Evaluate[T](p.Tab, expression)
}

// words returns what a POSIX shell makes of the command in an element.
func (p tab) words(selector string) []string {
	p.Helper()
	if os.PathSeparator != '/' {
		p.Skip("the command is not for a POSIX shell here")
	}
	out, err := exec.CommandContext(p.Context(), "sh", "-c", `printf '%s\0' `+strings.ReplaceAll(p.Text(selector), " && ", " '&&' ")).Output()
	check(p.T, err)
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
