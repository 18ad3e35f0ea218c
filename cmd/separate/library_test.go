package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"separate"
	"separate/audiofile"
)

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
