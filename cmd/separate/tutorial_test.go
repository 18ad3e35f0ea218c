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

func TestTutorial(t *testing.T) { checkLesson(t, runPage(t, "../../docs/tutorial.md")) }

func TestRecipes(t *testing.T) { runPage(t, "../../docs/recipes.md") }

func TestSongs(t *testing.T) { runPage(t, "../../docs/songs.md") }

// runPage runs the commands of a page, and returns its lines with the figures of this run.
// Each line of output that the page shows must be printed, in that order, but for its
// figures, which differ a little between processors.
func runPage(t *testing.T, path string) []string {
	if testing.Short() {
		t.Skip("runs every recipe, with pictures")
	}
	page, err := os.ReadFile(path)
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
				t.Fatalf("%s:%d: %q is not in the output:\n%s", path, i+1, line, strings.Join(printed, "\n"))
			}
			lines[i], printed = printed[at], printed[at+1:]
		}
	}
	if *tutorialDir != "" {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return lines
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
