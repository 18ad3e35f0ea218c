package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var tutorialDir = flag.String("tutorial", "", "run the tutorial in this `folder`, and write its figures into the page")

const tutorialPage = "../../docs/tutorial.md"

// TestTutorial runs the commands of the tutorial. Each line of output that the
// page shows must be printed, in that order, but for its figures, which differ
// a little between processors. The lesson that the scores teach must hold too.
func TestTutorial(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every recipe, with pictures")
	}
	page, err := os.ReadFile(tutorialPage)
	if err != nil {
		t.Fatal(err)
	}
	dir := *tutorialDir
	if dir == "" {
		dir = t.TempDir()
	}
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(page), "\n")
	var printed []string
	inConsole := false
	for i, line := range lines {
		switch command, isCommand := strings.CutPrefix(line, "$ "); {
		case strings.HasPrefix(line, "```"):
			inConsole = line == "```console"
		case inConsole && isCommand:
			printed = runLine(t, dir, command)
		case inConsole:
			at := slices.IndexFunc(printed, func(p string) bool { return withoutFigures(p) == withoutFigures(line) })
			if at < 0 {
				t.Fatalf("tutorial.md:%d: %q is not in the output:\n%s", i+1, line, strings.Join(printed, "\n"))
			}
			lines[i], printed = printed[at], printed[at+1:]
		}
	}
	checkLesson(t, lines)
	if *tutorialDir != "" {
		if err := os.WriteFile(tutorialPage, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func runLine(t *testing.T, dir, command string) []string {
	words := strings.Fields(command)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.Split(filepath.ToSlash(string(out)), "\n")
}

// figurePattern matches 12 and -3.4, but not the digit of stem1 or C4.
var figurePattern = regexp.MustCompile(`-?\b\d+(\.\d+)?\b`)

func withoutFigures(line string) string {
	return strings.Join(strings.Fields(figurePattern.ReplaceAllString(line, "#")), " ")
}

// checkLesson checks the mean gains of the trio: none by the textbook recipe,
// and a clear one by each of the three others.
func checkLesson(t *testing.T, lines []string) {
	var gains []float64
	for _, line := range lines {
		if strings.HasPrefix(line, "mean (dB)") {
			gain, _ := strconv.ParseFloat(figurePattern.FindAllString(line, 2)[1], 64)
			gains = append(gains, gain)
		}
	}
	if len(gains) != 4 || gains[0] >= 0 || slices.Min(gains[1:]) < 3 {
		t.Errorf("the textbook, blind, example and score runs gain %v dB", gains)
	}
}
