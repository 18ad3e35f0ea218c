// Package align finds when a recording plays each note of a score.
//
// Both become spectra in bands of a semitone, which are compared by what stands out and by what has just begun.
//
//  1. The tuning is measured from the recording's partials.
//  2. A coarse search through the whole score tries each transposition of up to an octave. It may start
//     and end anywhere, and jump to follow a repeat or a cut. The tempo may be half to twice the written one.
//  3. Ever finer searches near that route bring it down to single frames.
//  4. If the written times fit about as well, they are kept, and with them each player's own timing.
//
// All parts share one transposition and one tuning. Where only drums play, their times must be nearly right already.
package align

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// An Alignment is a score as a mix plays it.
type Alignment struct {
	// Score has the notes that fall within the mix, at its times and pitches.
	// A part may be left with none.
	Score *score.Score

	Transposition int     // semitones from the written pitches to the played
	Tuning        float64 // semitones from A = 440 Hz, from -0.5 to 0.5
	Tempo         float64 // seconds of the score in a second of the mix
	Kept          bool    // the score was aligned already, and keeps its times

	// Match is the mean similarity of the mix and the notes where there are any,
	// from about 0 to 1.
	Match float64
	// Unscored is the seconds of sound in the mix for which there are no notes.
	Unscored float64

	scrap bool // less than half of the score meets less than half of the mix
}

// Fits reports whether the score seems to be the piece that the mix plays. A
// partial one, which is known to leave out some players, may match less well.
func (a *Alignment) Fits(partial bool) bool {
	const leastMatch, leastPartialMatch = 0.5, 0.4
	return !a.scrap && (a.Match >= leastMatch || partial && a.Match >= leastPartialMatch)
}

// An aligner holds the mix as bands.
type aligner struct {
	bank  *bank
	bands *matrix.Matrix
	step  float64 // seconds from frame to frame
}

// Align finds when the mix plays each note of a score. It follows rubato and
// another tempo, a transposition of up to an octave, repeats and cuts. The mix
// may be a passage of the score, and the score a passage of the mix.
//
// Both become spectra in bands of a semitone. A coarse search through the whole
// score finds the transposition and a route, and ever finer ones near that
// route refine it, so that time and memory grow with the length.
func Align(ctx context.Context, mix sound.Source, s *score.Score) (*Alignment, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	s = s.AtRate(mix.Format().Rate)
	al, tuning, err := newAligner(ctx, mix)
	if err != nil {
		return nil, err
	}
	a := &Alignment{Tuning: tuning}
	if a.Transposition, a.Tempo, err = al.transposition(ctx, s); err != nil {
		return nil, err
	}
	s = s.Map(func(n score.Note) score.Note {
		if !n.Drum {
			n.Pitch = min(max(n.Pitch+a.Transposition, 0), 127)
		}
		return n
	})
	s.Key = s.Key.Transposed(a.Transposition)

	const cells = 1 << 24
	factor := al.coarseness(s, a.Tempo, cells)
	warps, _ := al.route(al.heard(factor), s, 0, a.Tempo, factor)
	a.Score, a.Tempo = unroll(s, warps, max(0.5, float64(2*factor)*al.step)), tempoOf(warps)
	if len(warps) == 0 { // nothing matches, so the written times are as good as any
		a.Score = s
	}
	for factor > 1 && ctx.Err() == nil {
		a.Score = al.refine(al.heard(factor), a.Score, factor)
		factor = (factor + 2) / 3
	}
	heard := al.heard(1)
	a.Score = al.refine(heard, a.Score, 1)
	al.conclude(a, heard, s, sound.Seconds(mix))
	return a, ctx.Err()
}

func newAligner(ctx context.Context, mix sound.Source) (_ *aligner, tuning float64, _ error) {
	const mostFrames, tuningFrames = 200_000, 1000
	settings := stft.Default(mix.Format().Rate)
	settings.Hop = min(settings.Size/2, max(settings.Hop, int(mix.Len()/mostFrames)))
	spec, err := stft.New(mix, settings)
	if err != nil {
		return nil, 0, err
	}
	y, err := spec.Magnitude(matrix.Spread(spec.Frames(), tuningFrames))
	if err != nil {
		return nil, 0, err
	}
	tuning = pitch.Tuning(y.Data, y.Rows, spec.Hz(1))
	al := &aligner{bank: newBank(spec, tuning), step: spec.Seconds(1)}
	al.bands, err = al.bank.listen(ctx, spec)
	return al, tuning, err
}

// heard returns the features of the mix, factor frames at a time.
func (al *aligner) heard(factor int) *matrix.Matrix {
	return featuresOf(pooled(al.bands, factor), float64(factor)*al.step)
}

// timeOf returns the time of a frame that pools factor frames.
func (al *aligner) timeOf(factor int) func(frame float64) float64 {
	return func(frame float64) float64 { return (frame*float64(factor) + float64(factor-1)/2) * al.step }
}

// coarseness returns how many frames to pool so that there are at most so many
// pairs of a frame of the mix and one of the score.
func (al *aligner) coarseness(s *score.Score, tempo, cells float64) int {
	const least, longest = 3, 50_000
	start, end := s.Span()
	written := (end - start) / tempo / al.step
	return max(least, int(math.Ceil(max(math.Sqrt(float64(al.bands.Cols)*written/cells), written/longest))))
}

// route locates the mix in a score that is transposed and played at a tempo.
func (al *aligner) route(heard *matrix.Matrix, s *score.Score, transposition int, tempo float64, factor int) (_ []warp, gain float64) {
	start, end := s.Span()
	step := float64(factor) * al.step
	origin := start - step*tempo
	written := al.bank.play(s, transposition, origin, step*tempo, int((end-start)/(step*tempo))+3)
	r := viterbi(heard, featuresOf(written, step), step)
	return r.warps(al.timeOf(factor), func(frame float64) float64 { return origin + frame*step*tempo }), r.gain
}

// transposition returns the transposition whose route is best, and its tempo.
// One must be clearly better than the written pitches, an octave most of all,
// since half the partials of a note are those of its octave.
func (al *aligner) transposition(ctx context.Context, s *score.Score) (semitones int, tempo float64, _ error) {
	const cells, octave, penalty, octavePenalty = 1 << 21, 12, 0.02, 0.05
	factor := al.coarseness(s, 1, cells)
	heard := al.heard(factor)
	gains, tempos := make([]float64, 2*octave+1), make([]float64, 2*octave+1)
	err := parallel.For(len(gains), func(i int) error {
		warps, gain := al.route(heard, s, i-octave, 1, factor)
		switch gains[i], tempos[i] = gain, tempoOf(warps); {
		case i%(2*octave) == 0:
			gains[i] -= octavePenalty
		case i != octave:
			gains[i] -= penalty
		}
		return ctx.Err()
	})
	best := slices.Index(gains, slices.Max(gains))
	return best - octave, tempos[best], err
}

// written returns the features of a score on the frames of the mix, factor at a
// time, with margin more at either end.
func (al *aligner) written(s *score.Score, factor, margin int) *matrix.Matrix {
	step, frames := float64(factor)*al.step, (al.bands.Cols+factor-1)/factor
	return featuresOf(al.bank.play(s, 0, al.timeOf(factor)(float64(-margin)), step, frames+2*margin), step)
}

// similarity compares a score with the mix frame by frame.
func (al *aligner) similarity(heard *matrix.Matrix, s *score.Score) []float32 {
	written, similarity := al.written(s, 1, 0), make([]float32, heard.Cols)
	for t := range similarity {
		similarity[t] = kernel.Dot(heard.Col(t), written.Col(t))
	}
	al.compareDrums(similarity, heard, written, s)
	return similarity
}

// refine moves the notes of a nearly aligned score nearer.
func (al *aligner) refine(heard *matrix.Matrix, s *score.Score, factor int) *score.Score {
	const reach = 30
	places := follow(heard, al.written(s, factor, reach), reach)
	return s.Map(newWarp(places, 2, al.timeOf(factor), al.timeOf(factor)).note)
}

// conclude chooses between the aligned score and the written one, and rates it.
// A score that was aligned already has the timing of each player, which a warp
// common to all would spoil, so it stays unless it is clearly the worse.
func (al *aligner) conclude(a *Alignment, heard *matrix.Matrix, written *score.Score, seconds float64) {
	notes := written.Len()
	same := func(n score.Note) score.Note { return n }
	a.Score, written = within(a.Score, same, 0, seconds), within(written, same, 0, seconds)
	aligned, asWritten := al.similarity(heard, a.Score), al.similarity(heard, written)
	if a.Kept = al.aboutAsGood(asWritten, aligned); a.Kept {
		a.Score, a.Tempo, aligned = written, 1, asWritten
	}
	al.rate(a, heard, aligned)
	a.scrap = a.Unscored > seconds/2 && 2*a.Score.Len() < notes
}

// aboutAsGood reports whether the similarities a are near b overall, and in no
// stretch of a few seconds far below.
func (al *aligner) aboutAsGood(a, b []float32) bool {
	const leastShare, seconds, mostLoss = 0.93, 3, 0.2
	length := max(1, int(seconds/al.step))
	for from := 0; from < len(a); from += length {
		to := min(from+length, len(a))
		if kernel.Sum64(b[from:to])-kernel.Sum64(a[from:to]) > mostLoss*float64(length) {
			return false
		}
	}
	return kernel.Sum64(a) >= leastShare*kernel.Sum64(b)
}

// rate sets the match, over the frames that have sound and notes, and the time
// that has sound and no notes.
func (al *aligner) rate(a *Alignment, heard *matrix.Matrix, similarity []float32) {
	const ringSeconds, mostQuiet = 1.5, 0.05
	starting := make([]int, heard.Cols+1) // notes that start at a frame, less those that stop
	for _, part := range a.Score.Parts {
		for _, n := range part.Notes {
			starting[min(int(n.Start/al.step), heard.Cols)]++
			starting[min(int((n.End+ringSeconds)/al.step), heard.Cols)]--
		}
	}
	notes, frames := 0, 0
	for t, s := range similarity {
		switch notes += starting[t]; {
		case heard.Col(t)[featureCount-1] > mostQuiet:
		case notes > 0:
			a.Match += float64(s)
			frames++
		default:
			a.Unscored += al.step
		}
	}
	a.Match /= float64(max(frames, 1))
}
