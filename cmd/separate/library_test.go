package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"separate"
	"separate/audiofile"
	"separate/internal/dump"
)

func TestSharesAgreeWithLevels(t *testing.T) {
	var out bytes.Buffer
	cmd := newRootCommand()
	cmd.SetArgs(append(strings.Fields("--rank 3 --divergence is --power 2 --to 3 --stems-only --json ../../testdata/mix.wav -o"), t.TempDir()))
	cmd.SetOut(&out)
	var s struct{ Results []dump.Run }
	if err := errors.Join(cmd.ExecuteContext(t.Context()), json.Unmarshal(out.Bytes(), &s)); err != nil {
		t.Fatal(err)
	}
	run := s.Results[0]
	for i, stem := range run.Stems {
		want := stem.LevelDB - run.Stems[0].LevelDB
		if got := 10 * math.Log10(stem.Share/run.Stems[0].Share); !(math.Abs(got-want) < 0.05) || math.Abs(run.Components[i].Share-stem.Share) > 1e-5 {
			t.Errorf("%s is %.2f dB from the first by its level, and %.2f by its share; its component has %v", stem.Name, want, got, run.Components[i].Share)
		}
	}
}

func TestAGoProgramGetsTheStemsOfTheCommand(t *testing.T) {
	const path = "../../testdata/melody.wav"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	mix, err := audiofile.Open(t.Context(), path)
	must(err)
	defer mix.Close()
	for flags, o := range map[string]separate.Options{
		"--rank 3": {Rank: 3}, "--rank 3 --tolerance 0": {Rank: 3, AllIterations: true}, "-k 2": {Stems: 2},
	} {
		dir, cmd := t.TempDir(), newRootCommand()
		cmd.SetArgs(append(strings.Fields(flags), "-o", dir, path))
		cmd.SetOut(io.Discard)
		must(cmd.ExecuteContext(t.Context()))
		want, err := os.ReadFile(filepath.Join(dir, "melody", "stem2.wav"))
		must(err)
		learned, err := separate.Learn(t.Context(), mix, o)
		must(err)
		loaded, err := separate.Load(filepath.Join(dir, "melody"))
		must(err)
		for how, m := range map[string]*separate.Model{"learned": learned, "loaded": loaded} {
			must(m.WriteStems(t.Context(), mix, filepath.Join(dir, how)))
			if got, _ := os.ReadFile(filepath.Join(dir, how, "stem2.wav")); !bytes.Equal(got, want) {
				t.Errorf("%s: the %s model makes another stem", flags, how)
			}
		}
	}
}
