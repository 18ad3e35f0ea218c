// Bench times the product beside librosa and scikit-learn on the same input,
// and prints times, peak memory and ratios as a Markdown table. Run it from the
// project's root while the machine does nothing else:
//
//	go run ./tools/bench -python path/to/python
//
// It needs ffmpeg, and the Python librosa, soundfile and scikit-learn. -rows picks some of the
// rows, and -input times a recording of your own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"separate/internal/kernel"
)

// A bench is what the measurements share.
type bench struct {
	python  string
	input   string  // a recording
	seconds float64 // its length, if it is to be made
	clip    string  // ten seconds of it
	product string  // the command
	scratch string  // a folder that is deleted afterwards
}

// A measurement prints one row of the table, or a few.
type measurement struct {
	name string
	run  func(*bench, context.Context) error
}

// The commands come first: on Linux a child's peak memory is at least its parent's.
var measurements = []measurement{
	{"textbook", (*bench).textbook},
	{"blind", (*bench).blind},
	{"doors", (*bench).everyDoor},
	{"hour", (*bench).hour},
	{"cores", (*bench).cores},
	{"calls", (*bench).goCalls},
	{"floor", (*bench).againstFloor},
	{"iterations", (*bench).iterations},
	{"general", (*bench).general},
	{"converge", (*bench).converge},
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, m := range measurements {
		names = append(names, m.name)
	}
	b := &bench{}
	flag.StringVar(&b.python, "python", "python3", "a Python with librosa, soundfile and scikit-learn")
	flag.StringVar(&b.input, "input", "", "a WAV file of 40 s or more to time (default: one made from testdata/mix.wav)")
	flag.Float64Var(&b.seconds, "seconds", 240, "the length of the file that is made")
	rows := flag.String("rows", strings.Join(names, ","), "what to measure")
	flag.Parse()
	picked := strings.Split(*rows, ",")
	for _, name := range picked {
		if !slices.Contains(names, name) {
			log.Fatalf("bench: no row %q: choose from %s", name, strings.Join(names, ","))
		}
	}
	if err := b.run(picked); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(picked []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if b.input == "" {
		b.input = filepath.Join(b.scratch, "mix.wav")
		if err := lengthen(ctx, b.input, "testdata/mix.wav", b.seconds); err != nil {
			return err
		}
	}
	b.clip, b.product = filepath.Join(b.scratch, "clip.wav"), filepath.Join(b.scratch, "separate")
	if err := runAll(ctx, []string{"go", "build", "-o", b.product, "./cmd/separate"},
		[]string{"ffmpeg", "-ss", "30", "-t", "10", "-i", b.input, b.clip}); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s kernels, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), kernel.Tier(), runtime.Version())
	fmt.Println("| | separate | against | ratio | target |\n|---|---|---|---|---|")
	var failures []error
	for _, m := range measurements {
		if !slices.Contains(picked, m.name) {
			continue
		}
		if err := m.run(b, ctx); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", m.name, err))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(failures...)
}

// A target bounds a ratio. The zero value is no target.
type target struct{ least, most float64 }

func (t target) verdict(ratio float64) string {
	outcome := map[bool]string{true: "met", false: "missed"}
	switch {
	case t.least > 0:
		return fmt.Sprintf("at least %g: %s", t.least, outcome[ratio >= t.least])
	case t.most > 0:
		return fmt.Sprintf("at most %g: %s", t.most, outcome[ratio <= t.most])
	}
	return ""
}

// faster prints how many times faster the product is than a peer.
func faster(what string, ours float64, peer string, theirs float64, t target) {
	fmt.Printf("| %s | %s | %s: %s | %.1f times as fast | %s |\n", what, duration(ours), peer, duration(theirs), theirs/ours, t.verdict(theirs/ours))
}

// slower prints how many times longer the product takes than some yardstick.
func slower(what string, ours float64, yardstick string, theirs float64, t target) {
	fmt.Printf("| %s | %s | %s: %s | %.2f times as long | %s |\n", what, duration(ours), yardstick, duration(theirs), ours/theirs, t.verdict(ours/theirs))
}

func duration(seconds float64) string {
	if seconds < 0.2 {
		return fmt.Sprintf("%.1f ms", 1000*seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}
