package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A process is a command that has run.
type process struct {
	output    string
	seconds   float64
	megabytes float64 // at its peak; 0 where the system does not say
}

func execute(cmd *exec.Cmd) (process, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return process{}, fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return process{string(output), time.Since(start).Seconds(), peakMegabytes(cmd.ProcessState)}, nil
}

// runAll runs some commands in turn.
func runAll(ctx context.Context, commands ...[]string) error {
	for _, words := range commands {
		if _, err := execute(exec.CommandContext(ctx, words[0], words[1:]...)); err != nil {
			return err
		}
	}
	return nil
}

// peer runs one of this folder's Python scripts at its best: with a BLAS that
// finds its own kernels, and an allocator that keeps the pages of temporary arrays.
func (b *bench) peer(ctx context.Context, script string, args ...string) (process, error) {
	cmd := exec.CommandContext(ctx, b.python, append([]string{filepath.Join("tools", "bench", script)}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	cmd.Env = append(cmd.Env, "MALLOC_MMAP_THRESHOLD_=4000000000", "MALLOC_TRIM_THRESHOLD_=4000000000")
	return execute(cmd)
}

// number runs a script that prints one number.
func (b *bench) number(ctx context.Context, script string, args ...string) (float64, error) {
	p, err := b.peer(ctx, script, args...)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(p.output), 64)
}
