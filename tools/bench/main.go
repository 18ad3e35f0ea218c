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
	"strconv"
	"strings"

	"separate/internal/kernel"
)

// A bench is what the measurements share.
type bench struct {
	python  string
	music   string    // the recording that the inputs are made of
	lengths []float64 // in seconds, at which the peer is raced
	input   string    // the music, repeated
	seconds float64   // its length
	clip    string    // ten seconds of it
	product string    // the command
	scratch string    // a folder that is deleted afterwards
}

// A measurement prints one row of the table, or a few.
type measurement struct {
	name string
	run  func(*bench, context.Context) error
}

// The commands come first: on Linux a child's peak memory is at least its parent's.
var measurements = []measurement{
	{"librosa", (*bench).againstLibrosa},
	{"doors", (*bench).everyDoor},
	{"served", (*bench).served},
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
	flag.StringVar(&b.music, "input", "testdata/song.wav", "a stereo recording, which is repeated in other keys to each length")
	flag.Func("length", "`seconds` at which to race librosa; repeat it (default 110, 215 and 600)", func(text string) error {
		seconds, err := strconv.ParseFloat(text, 64)
		b.lengths = append(b.lengths, seconds)
		return err
	})
	rows := flag.String("rows", strings.Join(names, ","), "what to measure")
	flag.Parse()
	if b.lengths == nil {
		b.lengths = []float64{110, 215, 600}
	}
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
	defer os.RemoveAll(b.scratch)
	if b, err = b.lasting(ctx, 240); err != nil {
		return err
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
