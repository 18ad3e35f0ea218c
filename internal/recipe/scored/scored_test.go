package scored

import (
	"math"
	"slices"
	"testing"

	"separate/internal/perform"
	"separate/internal/pitch"
	"separate/matrix"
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

func scoredOf(s *score.Score, mix *sound.Buffer, rest bool) *Model {
	spec := must(stft.New(mix, stft.Settings{}))
	return must(New(spec, Settings{Score: s, Rest: rest, Y: spec.Magnitude, Power: 1}))
}

// fitScored learns from so many frames, and returns the factors of that rank.
func fitScored(t *testing.T, m *Model, frames, rank int) (w, h *matrix.Matrix, stems []int) {
	t.Helper()
	loss := must(m.Learn(t.Context(), frames, func(int, int) {}))
	if len(loss) != defaultIterations || loss[len(loss)-1] > loss[0] {
		t.Errorf("the loss went %v", loss)
	}
	w, stems, err := m.Condense(t.Context(), rank)
	if err != nil {
		t.Fatal(err)
	}
	h = matrix.New(w.Cols, 0)
	for h.Cols < m.spec.Frames() {
		h = matrix.Beside(h, must(m.Activations(t.Context(), h.Cols)))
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
	piece := perform.Compose(1, 14)
	mix, parts := perform.Play(piece, 0)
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
	piece := perform.Compose(1, 8)
	mix, parts := perform.Play(piece, 0)
	w, h, stems := fitScored(t, scoredOf(&score.Score{Parts: piece.Parts[:1]}, mix, true), 1000, 512)
	if dB := closeness(parts[1], w, h, stems, 1); dB < 9 {
		t.Errorf("the rest is only %.1f dB close", dB)
	}
}

func TestActivationsAreZeroAwayFromTheNotes(t *testing.T) {
	mix, _ := perform.Play(perform.Compose(1, 6), 0)
	m := scoredOf(&score.Score{Parts: []score.Part{{Name: "a", Notes: []score.Note{{Start: 2, End: 3, Pitch: 67}}}}}, mix, false)
	_, h, _ := fitScored(t, m, 1000, 3)
	for frame := range h.Cols {
		at, active := m.spec.Seconds(frame), total(h.Col(frame)) > 0
		if active && (at < 1.9 || at > 4.5) || !active && at > 2 && at < 3 {
			t.Errorf("at %.2f s the activations are %v", at, h.Col(frame))
		}
	}
}

func TestExampleLendsItsHarmonics(t *testing.T) {
	piece := perform.Compose(1, 4)
	mix, _ := perform.Play(piece, 0)
	_, example := perform.Play(perform.Compose(2, 2), -2)
	m := scoredOf(piece, mix, false)
	k := m.stems[0][0]
	second := func() float32 {
		template, bin := m.w.Col(k.first), pitch.Hz(float64(k.pitch))/m.spec.Hz(1)
		return template[int(2*bin+0.5)] / template[int(bin+0.5)]
	}
	generic := second()
	if !m.Shape(0, magnitudes(example[0]), m.spec.Hz(1), true) || generic < 0.3 || second() > 0.05 {
		t.Errorf("an example without even harmonics took the second from %.2f to %.2f of the first", generic, second())
	}
	start := slices.Clone(m.w.Col(k.first))
	if w, _, _ := fitScored(t, m, 1000, m.Rank()); !slices.Equal(w.Col(k.first), start) {
		t.Error("a fixed template changed")
	}
	if m.Shape(1, matrix.New(100, 3), 10, false) {
		t.Error("silence shaped a part")
	}
}
