package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"separate"
	"separate/audiofile"
	"separate/record"
	"separate/sound"
)

func TestSharesAgreeWithLevels(t *testing.T) {
	var out bytes.Buffer
	cmd := newRootCommand()
	cmd.SetArgs(append(strings.Fields("--rank 3 --divergence is --power 2 --to 3 --stems-only --json ../../testdata/mix.wav -o"), t.TempDir()))
	cmd.SetOut(&out)
	var s struct{ Results []record.Run }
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

func TestRegroupOpensTheFolderOfAGoProgram(t *testing.T) {
	const path = "../../testdata/melody.wav"
	file, err := audiofile.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for flags, mix := range map[string]sound.Source{"": file, "--mix " + path: file.Source} {
		dir, cmd := t.TempDir(), newRootCommand()
		m, err := separate.Learn(t.Context(), mix, separate.Options{Rank: 2})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(m.WriteStems(t.Context(), mix, dir), m.Save(dir)); err != nil {
			t.Fatal(err)
		}
		want, _ := os.ReadFile(filepath.Join(dir, "stem1.wav"))
		var warnings bytes.Buffer
		cmd.SetArgs(append(strings.Fields("regroup --stem low=stem1 "+flags), dir))
		cmd.SetOut(io.Discard)
		cmd.SetErr(&warnings)
		if err := cmd.ExecuteContext(t.Context()); err != nil || warnings.Len() > 0 {
			t.Fatalf("%q: %v; %s", flags, err, &warnings)
		}
		got, _ := os.ReadFile(filepath.Join(dir, "low.wav"))
		files, _ := fs.Glob(os.DirFS(dir), "*")
		if !bytes.Equal(got, want) || strings.Join(files, " ") != ".manifest.json analysis low.wav report.html stem2.wav" {
			t.Errorf("%q: another stem, or other files: %v", flags, files)
		}
	}
}
