// Quality gives each piece of a set the flags and guides that it needs, which separate eval cannot do.
//
//	go run ./tools/quality [-mode MODE] [-only PREFIX] [-mono] SET COMMAND [FLAG...]
//
// It adds up each piece's true stems, runs the command on that mix with the flags
// of the mode, has it score the stems, and prints their gains. docs/quality.md
// describes the set, the modes and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A trial says what to run, and on what.
type trial struct {
	set, only, mode string
	mono            bool
	command         []string
}

func main() {
	var t trial
	flag.StringVar(&t.mode, "mode", "blind", "blind, names, examples, score or warped")
	flag.StringVar(&t.only, "only", "", "take only the pieces whose path in the set starts so")
	flag.BoolVar(&t.mono, "mono", false, "mix the true stems down to one channel")
	flag.Parse()
	log.SetFlags(0)
	if modes[t.mode] == nil || flag.NArg() < 2 {
		log.Fatal("usage: quality [-mode blind|names|examples|score|warped] [-only PREFIX] [-mono] SET COMMAND [FLAG...]")
	}
	t.set, t.command = flag.Arg(0), flag.Args()[1:]
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := t.run(ctx, os.Stdout)
	stop()
	if err != nil {
		log.Fatal("quality: ", err)
	}
}

// run prints a line for each piece, each family's mean, and the mean of those.
func (t trial) run(ctx context.Context, out io.Writer) error {
	pieces, err := findPieces(t.set)
	if err != nil {
		return err
	}
	families := map[string][]float64{}
	for _, p := range pieces {
		if !strings.HasPrefix(p.name, t.only) {
			continue
		}
		names, gains, err := t.score(ctx, p)
		if errors.Is(err, errUnsuited) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		line := fmt.Sprintf("%-28s %6.2f dB ", p.name, stat.Mean(gains, nil))
		for i, name := range names {
			line += fmt.Sprintf(" %s %.1f", name, gains[i])
		}
		_, _ = fmt.Fprintln(out, line)
		family, _, _ := strings.Cut(p.name, "/")
		families[family] = append(families[family], stat.Mean(gains, nil))
	}
	if len(families) == 0 {
		return fmt.Errorf("%s has no piece for the mode %s", t.set, t.mode)
	}
	var means []float64
	for _, family := range slices.Sorted(maps.Keys(families)) {
		means = append(means, stat.Mean(families[family], nil))
		_, _ = fmt.Fprintf(out, "%s %.1f, ", family, means[len(means)-1])
	}
	_, err = fmt.Fprintf(out, "mean %.2f dB\n", stat.Mean(means, nil))
	return err
}
