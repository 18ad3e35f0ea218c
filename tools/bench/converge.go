package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"separate/audiofile"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// converge times how long the solver takes to reach the KL loss that
// scikit-learn has after 200 iterations from the same start.
func (b *bench) converge(ctx context.Context) error {
	y, err := spectrogram(ctx, b.input)
	if err != nil {
		return err
	}
	start, err := nndsvd(ctx, y, 32)
	if err != nil {
		return err
	}
	theirs, goal, err := b.sklearnFit(ctx, y, start)
	if err != nil {
		return err
	}
	ours, iterations, err := timeToReach(ctx, y, start, goal)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("scikit-learn's last kl loss on a %d × %d spectrogram at rank 32, reached in %d accelerated iterations", y.Rows, y.Cols, iterations)
	faster(what, ours, "its 200 iterations", theirs, target{least: 10})
	return nil
}

// spectrogram returns the first minute or so of a recording's Y.
func spectrogram(ctx context.Context, path string) (*nmf.Matrix, error) {
	file, err := audiofile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := stft.New(file, stft.Default(file.Format().Rate))
	if err != nil {
		return nil, err
	}
	return s.Magnitude(matrix.Range(0, min(frames, s.Frames())))
}

func nndsvd(ctx context.Context, y *nmf.Matrix, rank int) (start nmf.Factors, err error) {
	_, err = nmf.Fit(ctx, y, nmf.Settings{Rank: rank, Iterations: 1, Progress: func(s nmf.Step) {
		if s.Iteration == 0 {
			start = s.Factors()
		}
	}})
	return start, err
}

func (b *bench) sklearnFit(ctx context.Context, y *nmf.Matrix, start nmf.Factors) (seconds, loss float64, err error) {
	for name, m := range map[string]*nmf.Matrix{"y": y, "w": start.W, "h": start.H} {
		raw, err := binary.Append(nil, binary.LittleEndian, m.Data)
		if err != nil {
			return 0, 0, err
		}
		if err := os.WriteFile(filepath.Join(b.scratch, name), raw, 0o600); err != nil {
			return 0, 0, err
		}
	}
	p, err := b.peer(ctx, "sklearn_fit.py", b.scratch, strconv.Itoa(y.Rows))
	if err != nil {
		return 0, 0, err
	}
	_, err = fmt.Sscan(p.output, &seconds, &loss)
	return seconds, loss, err
}

func timeToReach(ctx context.Context, y *nmf.Matrix, start nmf.Factors, goal float64) (seconds float64, iterations int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	began := time.Now()
	_, err = nmf.Fit(ctx, y, nmf.Settings{W: start.W, H: start.H, Iterations: 1000, Accelerate: true, Progress: func(s nmf.Step) {
		if s.Loss <= goal {
			seconds, iterations = time.Since(began).Seconds(), s.Iteration
			stop()
		}
	}})
	if seconds == 0 {
		return 0, 0, errors.Join(errors.New("scikit-learn's loss was not reached"), err)
	}
	return seconds, iterations, nil
}
