package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"separate/audiofile"
	"separate/sound"
	"separate/wavio"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"separate": main})
}

// TestScripts runs testdata/script. There $ROOT is the repository, $TESTDATA its testdata
// folder, and $SEPARATE_DIR a folder that holds only the program.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("TESTDATA", filepath.Join(root, "testdata"))
			program, err := exec.LookPath("separate")
			env.Setenv("SEPARATE_DIR", filepath.Dir(program))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  scriptStatus,
			"tones":   scriptTones,
			"addsup":  scriptAddsUp,
			"replace": scriptReplace,
			"count":   scriptCount,
			"copydir": scriptCopyDir,
			"copies":  scriptCopies,
		},
	})
}

// status N COMMAND ARG... runs a command that must exit with status N.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// count N PATTERN checks the number of files that match.
func scriptCount(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	ts.Check(err)
	if strconv.Itoa(len(files)) != args[0] {
		ts.Fatalf("%s matches %v, want %s files", args[1], files, args[0])
	}
}

// copydir FROM TO copies a folder.
func scriptCopyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// copies N FILE DIR copies a recording into a folder, as 01.wav, 02.wav and so on.
func scriptCopies(ts *testscript.TestScript, _ bool, args []string) {
	for i := range int(scriptNumbers(ts, args[:1])[0]) {
		ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[2]), fmt.Sprintf("%02d.wav", i+1)), []byte(ts.ReadFile(args[1])), 0o666))
	}
}

// replace FILE OLD NEW edits a file.
func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o666))
}

// tones FILE LEVEL HZ... writes a float WAV file at 8 kHz that plays harmonic
// tones for half a second each, and then all together.
func scriptTones(ts *testscript.TestScript, _ bool, args []string) {
	const rate, length = 8000, 4000
	numbers := scriptNumbers(ts, args[1:])
	level, pitches := numbers[0], numbers[1:]
	samples := make([]float32, length*(len(pitches)+1))
	for n, hz := range pitches {
		for i := range length {
			phase, envelope := 2*math.Pi*hz*float64(i)/rate, math.Sin(math.Pi*float64(i)/length)
			value := float32(level * envelope * (math.Sin(phase) + math.Sin(2*phase)/2 + math.Sin(3*phase)/3))
			samples[n*length+i] += value
			samples[len(pitches)*length+i] += value
		}
	}
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	f, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	w, err := wavio.NewWriter(f, sound.Format{Rate: rate, Channels: 1}, int64(len(samples)), wavio.Float32)
	ts.Check(err)
	ts.Check(errors.Join(w.Write(samples), w.Close(), f.Close()))
}

// addsup DB WHOLE PART... checks that the parts add up to the whole, to within
// DB of its energy.
func scriptAddsUp(ts *testscript.TestScript, neg bool, args []string) {
	limit, rest := scriptNumbers(ts, args[:1])[0], scriptSamples(ts, args[1])
	whole := energyOf(rest)
	for _, path := range args[2:] {
		part := scriptSamples(ts, path)
		if len(part) != len(rest) {
			ts.Fatalf("%s has %d samples, want %d", path, len(part), len(rest))
		}
		for i, s := range part {
			rest[i] -= s
		}
	}
	if db := 10 * math.Log10(energyOf(rest)/whole); (db <= limit) == neg {
		ts.Fatalf("the difference is at %.1f dB", db)
	}
}

func energyOf(samples []float32) (sum float64) {
	for _, s := range samples {
		sum += float64(s) * float64(s)
	}
	return sum
}

func scriptNumbers(ts *testscript.TestScript, words []string) (numbers []float64) {
	for _, word := range words {
		x, err := strconv.ParseFloat(word, 64)
		ts.Check(err)
		numbers = append(numbers, x)
	}
	return numbers
}

func scriptSamples(ts *testscript.TestScript, path string) []float32 {
	f, err := audiofile.Open(context.Background(), ts.MkAbs(path))
	ts.Check(err)
	defer f.Close()
	b, err := sound.Load(f)
	ts.Check(err)
	return b.Samples
}
