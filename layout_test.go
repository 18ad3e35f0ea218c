package separate_test

import (
	"os/exec"
	"strings"
	"testing"
)

// storey says where a package stands: 0 below the root, 1 for the root, 2 for the
// command and 3 beside the product.
func storey(path string) int {
	switch top, _, _ := strings.Cut(strings.TrimPrefix(path, "separate/"), "/"); top {
	case "separate":
		return 1
	case "cmd":
		return 2
	case "tools", "examples":
		return 3
	}
	return 0
}

func TestImportsGoOnlyDownwards(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if top, _, _ := strings.Cut(imported, "/"); top == "separate" && storey(imported) > storey(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}
