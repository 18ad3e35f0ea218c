package separate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"separate/internal/level"
	"separate/internal/mask"
	"separate/matrix"
	"separate/nmf"
	"separate/record"
	"separate/score"
	"separate/sound"
	"separate/stereo"
	"separate/stft"
)

// Dropped is the stem of a component that is in no stem.
const Dropped = -1

// A Model explains a mix as components, and says which stem each belongs to.
// The mix and the model determine the stems.
type Model struct {
	STFT   stft.Settings
	Rate   int       // the mix's samples a second
	Gain   float64   // X is the STFT of the mix times Gain: 1 but at extreme levels
	Offset []float32 // and less this DC offset in each channel, which the stems share by their levels; usually nil
	Power  float64   // WH ≈ |X|^Power

	W     *nmf.Matrix // (Lags·bins) × rank, lag 0 first; each template sums to 1
	H     *nmf.Matrix // rank × frames
	Lags  int         // the frames that a template lasts; at least 1
	Gains *nmf.Matrix // channels × rank for a tensor, else nil

	Stem      []int    // each component's stem, or Dropped
	Names     []string // of each stem
	MaskPower float64

	// Origin is nil until the model is regrouped. Then it holds the stem that
	// each component was learned in. Masks are made for those stems, so that a
	// component sounds the same wherever it is moved.
	Origin []int

	// Stereo is nil, or holds the position of each stem that was learned. With
	// it the masks start a filter of both channels together.
	Stereo []stereo.Position

	// What follows tells how the model came about, and does not change the stems.

	Sounds    []Sound // what each component is; nil if no network has heard them
	Cuts      []Cut   // of the last components, which [MovePassage] split off from earlier ones
	Recipe    Recipe
	Combs     []int        // the MIDI notes from whose combs the first components started, if they did
	Estimated bool         // the number of stems was not given
	Loss      []Stage      // of each fit, in order
	Score     *score.Score // the score as aligned with the mix, if there was one
	Warnings  []string

	// These are found once, unless Options.SkipNotes is set. A regrouping takes each note along with its component.

	Played   []score.Played // the notes in order, at the times of the mix; nil if they were not looked for
	Beats    []score.Beat   // none for music without a pulse
	Key      score.Key
	Programs []int // nil, or for each stem that was learned the score's General MIDI program, from 1, or 0

	input record.Input // the mix, as far as it is known, with an absolute path
}

// A Stage is one fit on the way to a model.
type Stage struct {
	Name     string
	Loss     []float64 // as nmf.Result has it
	Restarts []float64 // the last loss of each start, if there were several
}

// Rank returns the number of components.
func (m *Model) Rank() int { return m.W.Cols }

// Bins returns the number of frequencies.
func (m *Model) Bins() int { return m.STFT.Bins() }

// Frames returns the number of frames.
func (m *Model) Frames() int { return m.H.Cols }

// Hz returns the frequency of a bin.
func (m *Model) Hz(bin int) float64 { return float64(bin) * float64(m.Rate) / float64(m.STFT.Size) }

// Seconds returns the time of a frame's centre.
func (m *Model) Seconds(frame int) float64 {
	return float64(frame) * float64(m.STFT.Hop) / float64(m.Rate)
}

func (m *Model) factors() nmf.Factors {
	return nmf.Factors{W: m.W, H: m.H, Gains: m.Gains, Lags: m.Lags}
}

// Components returns the components of a stem.
func (m *Model) Components(stem int) []int { return matrix.Where(m.Stem, stem) }

// origins returns the stem that each component was learned in.
func (m *Model) origins() []int {
	if m.Origin != nil {
		return m.Origin
	}
	return m.Stem
}

// Check reports what is wrong with a model that was put together or read from
// files: shapes that disagree, or values out of range.
func (m *Model) Check() error {
	if err := m.checkShape(); err != nil {
		return err
	}
	for _, factor := range []*nmf.Matrix{m.W, m.H, m.Gains} {
		if factor != nil && !nonNegative(factor.Data) {
			return errors.New("the model's templates, activations and gains must be finite and not negative")
		}
	}
	for _, position := range m.Stereo {
		if err := position.Check(m.Bins()); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) checkShape() error {
	if m.W == nil || m.H == nil {
		return errors.New("the model lacks templates or activations")
	}
	rank := m.Rank()
	if err := cmp.Or(
		m.STFT.Check(),
		within("the model's rate", m.Rate, 1, sound.MaxRate),
		within("the model's gain", m.Gain, 0x1p-126, 0x1p126),
		within("the model's power", m.Power, leastPower, MaxPower),
		within("the model's mask power", m.MaskPower, leastPower, MaxMaskPower),
		within("the model's lags", m.Lags, 1, MaxLags),
	); err != nil {
		return err
	}
	switch {
	case rank < 1 || m.H.Rows != rank || len(m.Stem) != rank || len(m.origins()) != rank:
		return fmt.Errorf("the model has %d templates, %d activations and stems for %d components", rank, m.H.Rows, len(m.Stem))
	case m.Sounds != nil && len(m.Sounds) != rank:
		return fmt.Errorf("the model has %d components and sounds for %d", rank, len(m.Sounds))
	case len(m.Cuts) >= rank:
		return fmt.Errorf("the model has %d components and %d cuts", rank, len(m.Cuts))
	case len(m.Combs) > 0 && (slices.Min(m.Combs) < 0 || slices.Max(m.Combs) > 127):
		return errors.New("a comb of the model is not that of a MIDI note")
	case !m.cutsInOrder():
		return errors.New("a component of the model is split off from a later one")
	case m.W.Rows != m.Lags*m.Bins():
		return fmt.Errorf("the model's templates have %d rows, where its FFT size and lags need %d", m.W.Rows, m.Lags*m.Bins())
	case m.Gains != nil && m.Gains.Cols != rank:
		return fmt.Errorf("the model has %d components and gains for %d", rank, m.Gains.Cols)
	case slices.Min(m.Stem) < Dropped || slices.Max(m.Stem) >= len(m.Names):
		return fmt.Errorf("a component belongs to none of the model's %d stems", len(m.Names))
	case slices.Min(m.origins()) < 0 || slices.Max(m.origins()) >= max(rank, MaxStems, len(m.Names)):
		return errors.New("a component of the model lacks the stem that it was learned in")
	case m.Stereo != nil && (len(m.Stereo) != slices.Max(m.origins())+1 || m.Gains != nil):
		return errors.New("the model's stereo positions are not those of its stems")
	}
	return m.checkNotes()
}

// Spectrogram returns X, the transform of the mix that the model explains.
func (m *Model) Spectrogram(mix sound.Source) (*stft.Spectrogram, error) {
	if err := m.checkShape(); err != nil {
		return nil, err
	}
	f, frames := mix.Format(), m.STFT.Frames(mix.Len())
	switch {
	case f.Rate != m.Rate || frames != m.Frames():
		return nil, fmt.Errorf("the model is of another recording: it has %d frames at %d Hz, and this one %d at %d Hz",
			m.Frames(), m.Rate, frames, f.Rate)
	case m.Gains != nil && m.Gains.Rows != f.Channels:
		return nil, fmt.Errorf("the model is of another recording: it has %d channels, and this one %d", m.Gains.Rows, f.Channels)
	case m.Offset != nil && len(m.Offset) != f.Channels:
		return nil, fmt.Errorf("the model is of another recording: it has %d channels, and this one %d", len(m.Offset), f.Channels)
	case m.Stereo != nil && f.Channels != 2:
		return nil, fmt.Errorf("the model is of another recording: it has 2 channels, and this one %d", f.Channels)
	}
	return stft.New(level.Centred(level.Amplified(mix, m.Gain), m.Offset), m.STFT)
}

// Y returns what WH approximates at the given frames, bins × len(frames):
// |X|^Power, with the mean of |X| over the channels.
func (m *Model) Y(mix sound.Source, frames []int) (*nmf.Matrix, error) {
	spec, err := m.Spectrogram(mix)
	if err != nil {
		return nil, err
	}
	y, err := spec.Magnitude(frames)
	if err == nil {
		mask.Raise(y.Data, m.Power)
	}
	return y, err
}
