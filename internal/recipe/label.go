package recipe

import (
	"slices"

	"separate/internal/cells"
	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/stft"
)

// makeupsOf returns each class's share of each stem. The namer tells instruments apart far better alone than
// in a mix, so it hears each stem's own sound, in a few excerpts of so many seconds where that is loudest.
func makeupsOf(mix *stft.Spectrogram, stems int, masks stemMasks, seconds float64) ([][]float32, error) {
	usual, err := stft.New(mix.Source(), stft.Settings{})
	if err != nil {
		return nil, err
	}
	const probes = 6 // frames that tell how loud a stem is in an excerpt
	excerpts := split(usual, []cells.Span{cells.Whole(usual)}, seconds)
	excerpts = matrix.Pick(excerpts, matrix.Spread(len(excerpts), labelChoices))
	levels := matrix.New(len(excerpts), stems)
	for i, e := range excerpts {
		frames := matrix.Spread(e.Len(), probes)
		for j, t := range frames {
			frames[j] = nearestFrame(mix, usual.Seconds(e.From+t))
		}
		y, err := mix.Magnitude(frames)
		if err != nil {
			return nil, err
		}
		own, err := masks(frames)
		if err != nil {
			return nil, err
		}
		for stem, m := range own {
			levels.Col(stem)[i] = kernel.Dot(m.Data, y.Data)
		}
	}
	makeups := make([][]float32, stems)
	return makeups, parallel.For(stems, func(stem int) error {
		alone, err := stft.New(newResidual(mix, masks, stem), stft.Settings{})
		if err != nil {
			return err
		}
		makeup, loudest := make([]float32, namer.Classes), matrix.Falling(levels.Col(stem))
		for _, i := range loudest[:min(len(loudest), labelExcerpts)] {
			e, err := namer.Read(alone, excerpts[i], 0)
			if err != nil {
				return err
			}
			kernel.Axpy(levels.Col(stem)[i], e.Makeup(), makeup)
			e.Free()
		}
		matrix.SumToOne(makeup)
		makeups[stem] = makeup
		return nil
	})
}

// soundsOf says what each stem is.
func soundsOf(mix *stft.Spectrogram, stems int, masks stemMasks) ([]describe.Sound, error) {
	makeups, err := makeupsOf(mix, stems, masks, labelSeconds)
	if err != nil {
		return nil, err
	}
	drumsApart := slices.ContainsFunc(makeups, func(makeup []float32) bool { return soundOf(makeup, false) == describe.Drums })
	var sounds []describe.Sound
	for _, makeup := range makeups {
		sounds = append(sounds, soundOf(makeup, drumsApart))
	}
	return sounds, nil
}

// label gives each component the sound of its stem.
func (f *Factors) label(mix *stft.Spectrogram) error {
	sounds, err := soundsOf(mix, f.stems(), f.masks())
	if err == nil {
		f.Sounds = matrix.Pick(sounds, f.Stem)
	}
	return err
}

// kinds are what a stem may be, with the share of it that they need to name it. The namer takes some of a
// real guitar for keys and some of a real violin for a wind, and seldom the other way round, so these weigh more.
var kinds = [...]struct {
	sound         describe.Sound
	classes       namer.Set
	weight, least float32
}{
	{describe.Voice, 1 << namer.Voice, 1, 0.45},
	{describe.Drums, namer.Drums, 1, 0.65},
	{describe.Bass, 1 << namer.Bass, 1, 0.82}, // a whole band is much drums and bass
	{describe.Guitar, 1 << namer.Guitar, 2, 0.45},
	{describe.Keys, 1 << namer.Keys, 1, 0.45},
	{describe.Strings, 1 << namer.Strings, 1.5, 0.55},
	{describe.Winds, namer.Winds, 1, 0.6},
	{describe.Noise, 1 << namer.Noise, 1, 0.5},
	{"", 1 << namer.Synth, 1, 0},
}

// bassBesideDrums is the share that a bass needs where another stem has the drums.
const bassBesideDrums = 0.45

// kindsOf returns each kind's share of a stem, by that of each class.
func kindsOf(makeup []float32) []float32 {
	shares := make([]float32, len(kinds))
	for i, kind := range kinds {
		shares[i] = kind.weight * kind.classes.Share(makeup)
	}
	matrix.SumToOne(shares)
	return shares
}

// soundOf returns what a stem is, or nothing if no kind has twice as much of it as any other.
func soundOf(makeup []float32, drumsApart bool) describe.Sound {
	shares := kindsOf(makeup)
	ranked := matrix.Falling(shares)
	kind := kinds[ranked[0]]
	if drumsApart && kind.sound == describe.Bass {
		kind.least = bassBesideDrums
	}
	if shares[ranked[0]] > max(kind.least, 2*shares[ranked[1]]) {
		return kind.sound
	}
	return ""
}
