package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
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

// peer runs a Python script with its libraries tuned for this processor.
func (b *bench) peer(ctx context.Context, script string, args ...string) (process, error) {
	return execute(exec.CommandContext(ctx, filepath.Join(b.peers, "at-its-best"), append([]string{b.python, script}, args...)...))
}
