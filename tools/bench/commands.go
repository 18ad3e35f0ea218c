package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const blindFlags = "-k 3 --stems-only"

func (b *bench) textbook(ctx context.Context) error {
	return b.sideBySide(ctx, "-k 3 --rank 3 --iterations 200 --tolerance 0 --stems-only", "-k 3", target{least: 10}, target{})
}

func (b *bench) blind(ctx context.Context) error {
	return b.sideBySide(ctx, blindFlags, "-k 3 --rank 40 --iterations 100", target{least: 8}, target{most: 0.25})
}

// hour measures the memory of a whole run on an hour of stereo.
func (b *bench) hour(ctx context.Context) error {
	long := *b
	long.input = filepath.Join(b.scratch, "hour.wav")
	defer os.Remove(long.input)
	if err := lengthen(ctx, long.input, "testdata/mix.wav", 3600); err != nil {
		return err
	}
	p, err := long.separate(ctx, "-k 3", runtime.GOMAXPROCS(0))
	if err == nil {
		fmt.Printf("| `-k 3` on an hour | %s, %.0f MB | | | %s |\n", duration(p.seconds), p.megabytes, target{most: 1000}.verdict(p.megabytes))
	}
	return err
}

func (b *bench) sideBySide(ctx context.Context, flags, peerFlags string, speed, memory target) error {
	ours, err := b.separate(ctx, flags, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	// A short run first, since librosa compiles and caches some functions on first use.
	if _, err := b.librosa(ctx, peerFlags, "testdata/melody.wav"); err != nil {
		return err
	}
	theirs, err := b.librosa(ctx, peerFlags, b.input)
	if err != nil {
		return err
	}
	faster("`"+flags+"`", ours.seconds, "`librosa_nmf.py "+peerFlags+"`", theirs.seconds, speed)
	if theirs.megabytes > 0 {
		share := ours.megabytes / theirs.megabytes
		fmt.Printf("| its peak memory | %.0f MB | %.0f MB | %.2f of it | %s |\n", ours.megabytes, theirs.megabytes, share, memory.verdict(share))
	}
	return nil
}

func (b *bench) librosa(ctx context.Context, flags, input string) (process, error) {
	args := append(strings.Fields(flags), "-o", filepath.Join(b.scratch, "peer"), input)
	return b.peer(ctx, "librosa_nmf.py", args...)
}

// separate returns the faster of two runs of the command.
func (b *bench) separate(ctx context.Context, flags string, cores int) (best process, err error) {
	out := filepath.Join(b.scratch, "separated")
	for i := range 2 {
		cmd := exec.CommandContext(ctx, b.product, append(strings.Fields(flags), "-o", out, b.input)...)
		cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
		p, err := execute(cmd)
		if err != nil {
			return best, err
		}
		if i == 0 || p.seconds < best.seconds {
			best = p
		}
		if err := os.RemoveAll(out); err != nil {
			return best, err
		}
	}
	return best, nil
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
