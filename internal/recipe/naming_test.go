package recipe

import (
	"math"
	"testing"

	"separate/audiofile"
	"separate/internal/cells"
	"separate/internal/namer"
	"separate/internal/refiner"
	"separate/matrix"
	"separate/stft"
)

// Two windows must pass into each other: against one window that holds both, no frame may leap.
func TestWindowsMeetWithoutASeam(t *testing.T) {
	mix, err := audiofile.Open(t.Context(), "../../testdata/song.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	spec, err := stft.New(mix, stft.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	h, err := newHearing(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	const seam = 200
	voice, _ := instrumentsOf([]string{"voice"})
	// shares returns the voice's in the frames on either side of the seam.
	shares := func(windows ...cells.Span) *matrix.Matrix {
		d, err := h.divide(2)
		if err != nil {
			t.Fatal(err)
		}
		defer d.close()
		for _, window := range windows {
			if err := (naming{voice}).name(d, window); err != nil {
				t.Fatal(err)
			}
		}
		masks, _, err := d.masks(spec, matrix.Range(0, cells.Rows), []int{seam - 1, seam})
		if err != nil {
			t.Fatal(err)
		}
		return masks[0]
	}
	one, two := shares(cells.Span{To: 2 * seam}), shares(cells.Span{To: seam}, cells.Span{From: seam, To: 2 * seam})
	moved := func(m *matrix.Matrix) (sum float64) {
		for row := range m.Rows {
			sum += math.Abs(m.At(row, 1) - m.At(row, 0))
		}
		return sum
	}
	if across, along := moved(two), moved(one); across > 1.1*along {
		t.Errorf("the shares move by %.1f at the seam, and by %.1f without it", across, along)
	}
}

func TestWindowsThatDisagreeFadeIntoEachOther(t *testing.T) {
	const seam, frames = 64, 128
	d := &division{stems: 2, shares: make(inMemory, frames*2*cells.Rows)}
	for stem, window := range []cells.Span{{To: seam}, {From: seam, To: frames}} {
		e := &namer.Excerpt{Span: window.Widened(refiner.Margin, cells.Span{To: frames})}
		masks := []*matrix.Matrix{matrix.New(cells.Rows, e.Len()), matrix.New(cells.Rows, e.Len())}
		masks[stem] = matrix.Filled(cells.Rows, e.Len(), 1)
		if err := d.set(window, masks, e); err != nil {
			t.Fatal(err)
		}
	}
	before := 255
	for frame := range frames {
		shares := d.shares.(inMemory)[d.offset(frame):]
		first, second := int(shares[0]), int(shares[cells.Rows])
		if first+second != 255 || first > before || first < before-255/10 {
			t.Fatalf("frame %d has the shares %d and %d, after %d", frame, first, second, before)
		}
		before = first
	}
}
