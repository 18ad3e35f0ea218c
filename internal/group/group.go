// Package group sorts the components of an NMF into instruments, blindly or after examples.
//
//  1. A working NMF is fitted from a comb of harmonics for each semitone.
//  2. Its activations are cut into notes, since two instruments may take turns on one pitch.
//  3. A small network says of each pair of notes whether one instrument plays both.
//  4. A symmetric NMF of those answers shares each note among the stems.
//  5. Each stem's share of the spectrogram gets an NMF of its own. These, side by
//     side, are the result: a model in which each component belongs to one stem.
//
// A short recording goes through steps 1 to 4 several times, from different combs,
// and the shares are averaged. A long one is sorted window by window against a
// digest of the whole, so that an instrument keeps its stem and memory does not
// follow the length.
package group

import (
	"cmp"
	"context"
	"sync"

	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
	"separate/stft"
)

// Settings say how to sort. The zero value estimates the number of stems.
type Settings struct {
	Stems int     // 0 is estimated; with examples it must be given
	Rank  int     // components in the result, at least Stems; 0 is chosen
	Power float64 // the result models |X|^Power; 0 is 1
	// Fit has the divergence, iterations, tolerance, sparsity, smoothness and seed of the last step.
	Fit nmf.Settings

	Examples []Example
	// Portion, if not nil, leaves only a part of the mix to be sorted.
	Portion *Portion

	// Progress, if not nil, is told of each step, from one goroutine at a time.
	Progress func(Progress)
}

// Progress is how far a stage of the work has come.
type Progress struct {
	Stage       string
	Done, Total int
	Step        *nmf.Step // the solver's state, during the working fit
}

// An Example is a recording of one stem's instrument alone. Its bins must be as
// far apart in Hz as the mix's, and its frames in seconds.
type Example struct {
	Stem        int
	Spectrogram *stft.Spectrogram
	Templates   *matrix.Matrix // of the instrument's notes, in the bins of the spectrogram; may be nil
}

// A Result is a model of the mix in which each component has a stem.
type Result struct {
	W, H *matrix.Matrix // bins × rank and rank × frames
	Stem []int

	WorkingLoss []float64 // of the working fit, on magnitudes with a mean of 1
	Loss        []float64 // of the last step, summed over the stems
}

// Spans of time in seconds.
const (
	glanceSeconds = 48  // the most that the network sees at once
	windowSeconds = 15  // a longer recording is sorted in such windows
	sampleSeconds = 48  // and its templates are learned from so many of its frames
	keptSeconds   = 300 // the windows of one that is longer still are read afresh each time
)

// A sorting holds the state of one call of Sort.
type sorting struct {
	Settings
	spec  *stft.Spectrogram
	bands *notes.Bands

	*hearing
	others      []*hearing // of a short recording, from other starts
	workingLoss []float64
}

// Sort returns a model of the mix whose stems are its instruments.
func Sort(ctx context.Context, spec *stft.Spectrogram, settings Settings) (*Result, error) {
	s := &sorting{Settings: settings, spec: spec, bands: notes.NewBands(spec.Bins(), spec.Hz(1))}
	s.Power = cmp.Or(s.Power, 1)
	examples, err := s.hearExamples()
	if err != nil {
		return nil, err
	}
	if spec.Frames() <= framesIn(s.spec, glanceSeconds) {
		err = s.sortAtOnce(ctx, examples)
	} else {
		err = s.sortInWindows(ctx, examples)
	}
	if err != nil {
		return nil, err
	}
	return s.refit(ctx)
}

// hear reads frames of the mix, or of its portion.
func (s *sorting) hear(frames []int, locate bool) (*notes.Passage, error) {
	p, err := notes.Hear(s.spec, s.bands, frames, locate)
	if err == nil && s.Portion != nil {
		p.Weigh(s.Portion.mask(s.bands, frames))
	}
	return p, err
}

// hearWindow reads a window, unless it was kept.
func (s *sorting) hearWindow(w *window, locate bool) (*notes.Passage, error) {
	if w.kept != nil {
		return w.kept, nil
	}
	keep := s.spec.Frames() <= framesIn(s.spec, keptSeconds)
	p, err := s.hear(matrix.Range(w.from, w.to), locate || keep)
	if keep {
		w.kept = p
	}
	return p, err
}

// framesIn returns the number of frames in a time, but no more than twice the usual, whatever the hop.
func framesIn(spec *stft.Spectrogram, seconds float64) int {
	return max(1, int(seconds/max(spec.Seconds(1), 0.01)))
}

// eachWindow calls work for every window, in parallel.
func (s *sorting) eachWindow(ctx context.Context, stage string, work func(w *window) error) error {
	var reporting sync.Mutex
	done := 0
	return parallel.For(len(s.windows), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := work(&s.windows[i])
		reporting.Lock()
		defer reporting.Unlock()
		done++
		s.report(stage, done, len(s.windows))
		return err
	})
}

func (s *sorting) report(stage string, done, total int) {
	if s.Progress != nil {
		s.Progress(Progress{stage, done, total, nil})
	}
}
