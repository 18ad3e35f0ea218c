package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const blindFlags = "-k 3 --stems-only"

// A race is some of our commands against one of the peer's, with how many times as fast each should be.
type race struct {
	peer string
	ours []runner
}

type runner struct {
	flags string
	least float64
}

var races = []race{
	{"-k 3 --rank 40 --iterations 100", []runner{{blindFlags, 4}, {"--stems voice --stems-only", 7}, {"-k 3", 3}}},
	{"-k 3", []runner{{"--rank 3 --iterations 200 --tolerance 0 --stems-only", 12}}},
}

// againstLibrosa runs the races at each length.
func (b *bench) againstLibrosa(ctx context.Context) error {
	// A short run first, since librosa compiles and caches some functions on first use.
	if _, err := b.librosa(ctx, races[0].peer, "testdata/melody.wav"); err != nil {
		return err
	}
	for _, seconds := range b.lengths {
		long, err := b.lasting(ctx, seconds)
		if err != nil {
			return err
		}
		for _, r := range races {
			if err := long.race(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) race(ctx context.Context, r race) error {
	theirs, err := b.librosa(ctx, r.peer, b.input)
	if err != nil {
		return err
	}
	for _, runner := range r.ours {
		ours, err := b.separate(ctx, runner.flags, runtime.GOMAXPROCS(0))
		if err != nil {
			return err
		}
		faster(fmt.Sprintf("`%s` on %g s, in %.0f MB", runner.flags, b.seconds, ours.megabytes), ours.seconds,
			fmt.Sprintf("`librosa_nmf.py %s`, in %.0f MB", r.peer, theirs.megabytes), theirs.seconds, target{least: runner.least})
	}
	return nil
}

// hour measures the memory of whole runs on an hour of stereo.
func (b *bench) hour(ctx context.Context) error {
	long, err := b.lasting(ctx, 3600)
	if err != nil {
		return err
	}
	for _, flags := range []string{"-k 3", "--stems voice,drums,bass,guitar"} {
		p, err := long.separateOnce(ctx, flags+" --bits 16", runtime.GOMAXPROCS(0))
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` on an hour | %s, %.0f MB | | | %s |\n", flags, duration(p.seconds), p.megabytes, target{most: 1000}.verdict(p.megabytes))
	}
	return nil
}

func (b *bench) librosa(ctx context.Context, flags, input string) (process, error) {
	args := append(strings.Fields(flags), "-o", filepath.Join(b.scratch, "peer"), input)
	return b.peer(ctx, "librosa_nmf.py", args...)
}

// separate returns the faster of two runs of the command.
func (b *bench) separate(ctx context.Context, flags string, cores int) (process, error) {
	first, errFirst := b.separateOnce(ctx, flags, cores)
	second, errSecond := b.separateOnce(ctx, flags, cores)
	if second.seconds < first.seconds {
		first = second
	}
	return first, cmp.Or(errFirst, errSecond)
}

func (b *bench) separateOnce(ctx context.Context, flags string, cores int) (process, error) {
	out := filepath.Join(b.scratch, "separated")
	cmd := exec.CommandContext(ctx, b.product, append(strings.Fields(flags), "-o", out, b.input)...)
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
	p, err := execute(cmd)
	return p, cmp.Or(err, os.RemoveAll(out))
}

// cores compares two cores with one, on the command and on an iteration.
func (b *bench) cores(ctx context.Context) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var command [2]process
	var iteration [2]float64
	for i := range 2 {
		var err error
		if command[i], err = b.separate(ctx, blindFlags, i+1); err != nil {
			return err
		}
		runtime.GOMAXPROCS(i + 1)
		if iteration[i], err = iterationTime(ctx, "kl", 32, false); err != nil {
			return err
		}
	}
	faster("`"+blindFlags+"` on two cores", command[1].seconds, "one core", command[0].seconds, target{least: 1.8})
	faster("kl iteration, rank 32, on two cores", iteration[1], "one core", iteration[0], target{least: 1.8})
	return nil
}
