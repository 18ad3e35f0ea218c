package separate

import (
	"context"

	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

// learningSize is the most values of Y that are held at once: 110 MB, or five
// minutes at 44.1 kHz.
const learningSize = 2049 * 13_440

// mostFrames returns the number of frames of so many rows that may be held at
// once. Where rows are few, the size of H is what bounds it.
func mostFrames(rows int) int { return min(max(learningSize/rows, 16), 1<<16) }

// learningFrames returns the frames to learn templates from: all of a recording
// of up to about five minutes, and as many, evenly spread, of a longer one.
func learningFrames(spec *stft.Spectrogram) []int {
	return matrix.Spread(spec.Frames(), mostFrames(spec.Bins()))
}

// spreadRuns returns all of total frames, or about most of them in evenly
// spread runs of consecutive frames.
func spreadRuns(total, most, run int) []int {
	if total <= most {
		return matrix.Range(0, total)
	}
	run = min(run, most)
	var frames []int
	for _, i := range matrix.Spread(total/run, most/run) {
		frames = append(frames, matrix.Range(i*run, (i+1)*run)...)
	}
	return frames
}

// magnitude returns Y = |X|^Power at the given frames: the mean of the channels,
// or for a tensor each channel in turn.
func (o Options) magnitude(spec *stft.Spectrogram, frames []int) (*nmf.Matrix, error) {
	magnitude := spec.Magnitude
	if o.Tensor {
		magnitude = spec.Magnitudes
	}
	y, err := magnitude(frames)
	if err != nil {
		return nil, err
	}
	mask.Raise(y.Data, o.Power)
	return y, nil
}

// activations returns H over the whole recording for the fixed templates s.W,
// block by block. s.H, if given, is the start for the whole recording.
func (o Options) activations(ctx context.Context, spec *stft.Spectrogram, s nmf.Settings) (*nmf.Matrix, error) {
	total, start := spec.Frames(), s.H
	// Lags and smoothness tie a frame to its neighbours, so blocks overlap.
	margin := 4 * max(s.Lags-1, 0)
	if s.Smoothness > 0 {
		margin += 32
	}
	block := max(mostFrames(s.W.Rows/max(s.Lags, 1))/8, 4*margin)
	// Every block gets the same number of iterations, or a seam would show.
	s.Rank, s.FixW, s.Tolerance, s.Restarts, s.SkipLoss, s.Progress = s.W.Cols, true, 0, 0, true, nil
	s.Init = nmf.NNDSVD // beside a given W, a flat H
	h := nmf.NewMatrix(s.Rank, total)
	for from := 0; from < total; from += block {
		to := min(from+block, total)
		first, last := max(from-margin, 0), min(to+margin, total)
		y, err := o.magnitude(spec, matrix.Range(first, last))
		if err != nil {
			return nil, err
		}
		if start != nil {
			s.H = start.Slice(first, last)
		}
		fit, err := nmf.Fit(ctx, y, s)
		if err != nil {
			return nil, err
		}
		copy(h.Slice(from, to).Data, fit.H.Slice(from-first, to-first).Data)
		o.report("activations", to, total)
	}
	return h, nil
}

// affordableRank returns the most components of a guided model unless a rank is
// given: as many as keep H within 200 MB, which over an hour is 320.
func affordableRank(spec *stft.Spectrogram) int {
	return max(50_000_000/spec.Frames(), assumedRank)
}
