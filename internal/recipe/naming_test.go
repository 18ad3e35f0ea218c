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

// Two windows must pass into each other: against one window that holds both, the frames at a seam may not leap.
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
	const frames = 400
	voice, _ := instrumentsOf([]string{"voice"})
	// voiceIn returns the voice's shares when the song is heard in some windows.
	voiceIn := func(windows ...cells.Span) *matrix.Matrix {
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
		masks, _, err := d.masks(spec, matrix.Range(0, cells.Rows), matrix.Range(0, frames))
		if err != nil {
			t.Fatal(err)
		}
		return masks[0]
	}
	moved := func(m *matrix.Matrix, seam int) (sum float64) {
		for row := range m.Rows {
			sum += math.Abs(m.At(row, seam) - m.At(row, seam-1))
		}
		return sum
	}
	// movedIn says how far the voice's mask of one window moves at its edge, before any fade.
	movedIn := func(window cells.Span, seam int) float64 {
		e, err := namer.Read(spec, window.Widened(refiner.Margin, cells.Whole(spec)), namer.Margin-refiner.Margin)
		if err != nil {
			t.Fatal(err)
		}
		return moved(naming{voice}.masks(e)[0], seam-e.From)
	}
	// The namer hears all of its window, so each seam is held against its own two windows, and only their sum against the whole.
	one := voiceIn(cells.Span{To: frames})
	var across, along float64
	for seam := 136; seam <= 264; seam += 32 {
		before, after := cells.Span{To: seam}, cells.Span{From: seam, To: frames}
		leap, own := moved(voiceIn(before, after), seam), max(movedIn(before, seam), movedIn(after, seam))
		if leap > 1.1*own {
			t.Errorf("at frame %d the shares move by %.1f, and by at most %.1f in either window", seam, leap, own)
		}
		across, along = across+leap, along+moved(one, seam)
	}
	if across > 1.05*along {
		t.Errorf("the shares move by %.1f at the seams, and by %.1f without them", across, along)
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
