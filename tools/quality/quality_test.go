package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"separate/score"
)

// newSet returns a set of one piece, the trio of testdata.
func newSet(t *testing.T) (set, dir string) {
	set = t.TempDir()
	dir = filepath.Join(set, "trio", "one")
	notes, err := os.ReadFile("../../testdata/score.mid")
	if err := errors.Join(err, os.CopyFS(dir, os.DirFS("../../testdata/stems")),
		os.CopyFS(filepath.Join(dir, examplesDir), os.DirFS("../../testdata/examples")),
		os.WriteFile(filepath.Join(dir, scoreFile), notes, 0o666)); err != nil {
		t.Fatal(err)
	}
	return set, dir
}

// A script stands in for the separation, but not for eval: $2 is the output folder, and $TRUE has the true stems.
func TestEachModeAsksAndScores(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	set, dir := newSet(t)
	t.Setenv("TRUE", dir)
	program := filepath.Join(t.TempDir(), "separate")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../../cmd/separate").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	standIn := "#!/bin/sh -e\n[ $1 != eval ] || exec " + program + ` "$@"` + "\nmkdir $2/mix; cd $2/mix; eval \"$SCRIPT\""
	if err := os.WriteFile(program+".sh", []byte(standIn), 0o777); err != nil {
		t.Fatal(err)
	}
	const swapped = `cp $TRUE/drums.wav .; cp $TRUE/flute.wav piano.wav; cp $TRUE/piano.wav flute.wav`
	for _, c := range []struct{ mode, script, want string }{
		{"blind", `test "$3 $4" = "-k 3"; cp $TRUE/piano.wav stem1.wav; cp $TRUE/drums.wav stem2.wav; cp $TRUE/flute.wav stem3.wav`, "trio 30.0, mean 30.00 dB"},
		{"examples", `test "$3 $4" = "--example drums=$TRUE/examples/drums.wav"; ` + swapped, "drums 30.0 flute -10.0 piano -10.0"},
		{"names", `test "$3 $4" = "--stems drums"; cp $5 drums.wav; cp $5 rest.wav`, "drums 0.0 flute+piano 0.0"},
		{"warped", `test $3 = --score; grep -q flute $4; cp $TRUE/*.wav .`, "mean 30.00 dB"},
	} {
		var out strings.Builder
		t.Setenv("SCRIPT", c.script)
		err := trial{set: set, mode: c.mode, command: []string{program + ".sh"}}.run(t.Context(), &out)
		if got := strings.ReplaceAll(out.String(), "-0.0", "0.0"); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.mode, got, err, c.want)
		}
	}
}

func TestAWarpedScoreIsOutOfTimeWithinItsBounds(t *testing.T) {
	s := &score.Score{Parts: []score.Part{{Name: "a"}}}
	for i := range 40 {
		s.Parts[0].Notes = append(s.Parts[0].Notes, score.Note{Start: float64(i), End: float64(i + 1)})
	}
	var lengths []float64
	for _, n := range warped(s).Parts[0].Notes {
		lengths = append(lengths, n.End-n.Start)
	}
	if least, most := slices.Min(lengths), slices.Max(lengths); least < 0.75 || most > 1.25 || most-least < 0.25 {
		t.Errorf("seconds became %.2f to %.2f", least, most)
	}
}
