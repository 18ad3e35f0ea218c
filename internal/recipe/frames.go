package recipe

import (
	"context"

	"separate/internal/cells"
	"separate/internal/mask"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// learningSize is the most values of Y that are held at once: 110 MB, or five
// minutes at 44.1 kHz.
const learningSize = 2049 * 13_440

// mostFrames returns the number of frames of so many rows that may be held at
// once. Where rows are few, the size of H is what bounds it.
func mostFrames(rows int) int { return min(max(learningSize/rows, 16), 1<<16) }

// framesIn returns the number of frames in a time, but no more than twice the usual, whatever the hop.
func framesIn(spec *stft.Spectrogram, seconds float64) int {
	return max(1, int(seconds/max(spec.Seconds(1), 0.01)))
}

// affordableRank returns the most components of a guided model unless a rank is
// given: as many as keep H within 200 MB, which over an hour is 320.
func affordableRank(mix *stft.Spectrogram) int {
	return min(max(50_000_000/mix.Frames(), AssumedRank), MaxRank)
}

// y returns |X|^power at the given frames: the mean of the channels, or for a
// tensor each channel in turn.
func (t task) y(mix *stft.Spectrogram, frames []int) (*matrix.Matrix, error) {
	magnitude := mix.Magnitude
	if t.fit.Channels > 1 {
		magnitude = mix.Magnitudes
	}
	y, err := magnitude(frames)
	if err != nil {
		return nil, err
	}
	mask.Raise(y.Data, t.power)
	return y, nil
}

// spreadRuns returns all of total frames, or about most of them in evenly spread runs of a length.
func spreadRuns(total, most, run int) (frames []int) {
	if total <= most {
		return matrix.Range(0, total)
	}
	run = min(run, most)
	for _, i := range matrix.Spread(total/run, most/run) {
		frames = append(frames, matrix.Range(i*run, (i+1)*run)...)
	}
	return frames
}

// blocks divides the mix into spans of a length, and a last one that may be shorter.
func blocks(mix *stft.Spectrogram, length int) (spans []cells.Span) {
	for from := 0; from < mix.Frames(); from += length {
		spans = append(spans, cells.Span{From: from, To: min(from+length, mix.Frames())})
	}
	return spans
}

// activations returns H over a whole recording, rank × frames, from what fit
// returns for each of its spans.
func (r reporter) activations(ctx context.Context, stage string, rank int, spans []cells.Span, fit func(block int) (*matrix.Matrix, error)) (*matrix.Matrix, error) {
	h := matrix.New(rank, spans[len(spans)-1].To)
	return h, r.eachBlock(ctx, stage, len(spans), func(block int) error {
		part, err := fit(block)
		if err == nil {
			copy(h.Slice(spans[block].From, spans[block].To).Data, part.Data)
		}
		return err
	})
}

// activationsOf returns H over the whole mix for the templates fit.W, which are
// held fixed. fit.H, if given, is the start for the whole mix.
func (t task) activationsOf(ctx context.Context, mix *stft.Spectrogram, fit nmf.Settings) (*matrix.Matrix, error) {
	// Lags and smoothness tie a frame to its neighbours, so blocks overlap.
	margin := 4 * max(fit.Lags-1, 0)
	if fit.Smoothness > 0 {
		margin += 32
	}
	spans := blocks(mix, max(mostFrames(fit.W.Rows/max(fit.Lags, 1))/blocksAtOnce, 4*margin))
	// Every block gets the same number of iterations, or a seam would show.
	fit.Rank, fit.FixW, fit.Tolerance, fit.Restarts, fit.SkipLoss, fit.Progress = fit.W.Cols, true, 0, 0, true, nil
	fit.Init = nmf.NNDSVD // beside a given W, a flat H
	return t.activations(ctx, "activations", fit.Rank, spans, func(block int) (*matrix.Matrix, error) {
		own, fit := spans[block], fit
		wide := own.Widened(margin, cells.Span{To: mix.Frames()})
		y, err := t.y(mix, cells.Frames(wide))
		if err != nil {
			return nil, err
		}
		if fit.H != nil {
			fit.H = fit.H.Slice(wide.From, wide.To)
		}
		result, err := nmf.Fit(ctx, y, fit)
		if err != nil {
			return nil, err
		}
		return result.H.Slice(own.From-wide.From, own.To-wide.From), nil
	})
}
