package guide

import (
	"math"
	"slices"
	"testing"

	"separate/internal/matrix"
	"separate/internal/pitch"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func magnitudes(b *sound.Buffer) *matrix.Matrix {
	spec := must(stft.New(b, stft.Settings{}))
	return must(spec.Magnitude(stft.Range(0, spec.Frames())))
}

func scoredOf(s *score.Score, mix *sound.Buffer, rest bool) *Scored {
	return must(NewScored(&Alignment{Score: s}, must(stft.New(mix, stft.Settings{})), 1, rest))
}

// fitScored learns from so many frames, and returns the factors of that rank.
func fitScored(t *testing.T, f *Scored, frames, rank int) (w, h *matrix.Matrix, stems []int) {
	t.Helper()
	quiet := func(int, int) {}
	loss := must(f.Learn(t.Context(), f.spec.Magnitude, frames, nmf.Settings{}, quiet))
	if len(loss) != ScoreIterations || loss[len(loss)-1] > loss[0] {
		t.Errorf("the loss went %v", loss)
	}
	w, h, stems, err := f.Factors(t.Context(), f.spec.Magnitude, rank, nmf.Settings{}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	return w, h, stems
}

// closeness returns by how many dB a stem's model is nearer to the truth than silence is.
func closeness(truth *sound.Buffer, w, h *matrix.Matrix, stems []int, stem int) float64 {
	components := slices.DeleteFunc(stft.Range(0, w.Cols), func(c int) bool { return stems[c] != stem })
	model := matrix.Product(w.PickCols(components), h.PickRows(components))
	var energy, miss float64
	for i, v := range magnitudes(truth).Data {
		energy, miss = energy+float64(v*v), miss+math.Pow(float64(v-model.Data[i]), 2)
	}
	return 10 * math.Log10(energy/miss)
}

func TestScoredModelsEachPart(t *testing.T) {
	piece := compose(1, 14)
	mix, parts := perform(piece, 0)
	for name, c := range map[string]struct{ frames, rank int }{
		"whole":            {1000, 42},
		"from some frames": {256, 42},
		"condensed":        {1000, 14},
	} {
		w, h, stems := fitScored(t, scoredOf(piece, mix, false), c.frames, c.rank)
		if w.Cols != c.rank {
			t.Errorf("%s: the rank is %d", name, w.Cols)
		}
		for stem, part := range parts {
			if dB := closeness(part, w, h, stems, stem); dB < 12 {
				t.Errorf("%s: stem %d is only %.1f dB close", name, stem, dB)
			}
		}
	}
}

func TestRestTakesWhatTheScoreLeavesOut(t *testing.T) {
	piece := compose(1, 8)
	mix, parts := perform(piece, 0)
	w, h, stems := fitScored(t, scoredOf(&score.Score{Parts: piece.Parts[:1]}, mix, true), 1000, 512)
	if dB := closeness(parts[1], w, h, stems, 1); dB < 9 {
		t.Errorf("the rest is only %.1f dB close", dB)
	}
}

func TestActivationsAreZeroAwayFromTheNotes(t *testing.T) {
	mix, _ := perform(compose(1, 6), 0)
	f := scoredOf(&score.Score{Parts: []score.Part{{Name: "a", Notes: []score.Note{{Start: 2, End: 3, Pitch: 67}}}}}, mix, false)
	_, h, _ := fitScored(t, f, 1000, 3)
	for frame := range h.Cols {
		at, active := f.spec.Seconds(frame), total(h.Col(frame)) > 0
		if active && (at < 1.9 || at > 4.5) || !active && at > 2 && at < 3 {
			t.Errorf("at %.2f s the activations are %v", at, h.Col(frame))
		}
	}
}

func TestExampleLendsItsHarmonics(t *testing.T) {
	piece := compose(1, 4)
	mix, _ := perform(piece, 0)
	_, example := perform(compose(2, 2), -2)
	f := scoredOf(piece, mix, false)
	k := f.stems[0][0]
	second := func() float32 {
		template, bin := f.w.Col(k.first), pitch.Hz(float64(k.pitch))/f.spec.Hz(1)
		return template[int(2*bin+0.5)] / template[int(bin+0.5)]
	}
	generic := second()
	if !f.Shape(0, magnitudes(example[0]), f.spec.Hz(1), true) || generic < 0.3 || second() > 0.05 {
		t.Errorf("an example without even harmonics took the second from %.2f to %.2f of the first", generic, second())
	}
	start := slices.Clone(f.w.Col(k.first))
	if w, _, _ := fitScored(t, f, 1000, f.Rank()); !slices.Equal(w.Col(k.first), start) {
		t.Error("a fixed template changed")
	}
	if f.Shape(1, matrix.New(100, 3), 10, false) {
		t.Error("silence shaped a part")
	}
}
