// Package pinned holds a test's figures to those in a file, so that any change
// in them is noticed. After a change that is meant, write the files anew with
//
//	PINNED=renew go test -run Pinned ./...
package pinned

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

// A Figure is a named measurement. The name holds no white space.
type Figure struct {
	Name  string
	Value float64
}

// Check compares figures with the file, which has a name and a value on each line.
func Check(t *testing.T, path string, tolerance float64, figures []Figure) {
	t.Helper()
	if os.Getenv("PINNED") == "renew" {
		var text []byte
		for _, f := range figures {
			text = fmt.Appendf(text, "%-32s %8.3f\n", f.Name, f.Value)
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if len(lines) != len(figures) {
		t.Fatalf("%s has %d figures, and the test %d", path, len(lines), len(figures))
	}
	for i, got := range figures {
		var want Figure
		if _, err := fmt.Sscan(lines[i], &want.Name, &want.Value); err != nil {
			t.Fatalf("%s, line %d: %v", path, i+1, err)
		}
		if got.Name != want.Name || !(math.Abs(got.Value-want.Value) <= tolerance) {
			t.Errorf("%s is %.3f, and %s has %s at %.3f", got.Name, got.Value, path, want.Name, want.Value)
		}
	}
}
