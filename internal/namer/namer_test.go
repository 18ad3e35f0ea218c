package namer

import (
	"math"
	"testing"

	"separate/audiofile"
	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/nn/nntest"
	"separate/stft"
)

func TestAgreesWithPyTorch(t *testing.T) {
	x := nntest.Cells()
	voice := nntest.Kept(classesOf(x, 0, x.Frames)[Voice])
	kernel.Log(voice, voice)
	nntest.Check(t, "voice", voice)
}

// Where two windows meet, each has heard a margin of the other, and they must say nearly the same.
func TestWindowsMeetWithoutASeam(t *testing.T) {
	mix, err := audiofile.Open(t.Context(), "../../testdata/mix.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	spec, err := stft.New(mix, stft.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	const seam = 200
	before, errBefore := Read(spec, cells.Span{To: seam + cells.Step}, Margin-cells.Step)
	after, errAfter := Read(spec, cells.Span{From: seam, To: 2 * seam}, Margin)
	if errBefore != nil || errAfter != nil {
		t.Fatal(errBefore, errAfter)
	}
	var across, along float64 // how far the shares move at the seam, and from one frame to the next
	for c := range Classes {
		for row, share := range before.Classes[c].Col(seam) {
			across += math.Abs(float64(share - after.Classes[c].Col(0)[row]))
			along += math.Abs(float64(share - before.Classes[c].Col(seam - 1)[row]))
		}
	}
	if across > along/10 {
		t.Errorf("the shares move by %.1f at the seam, and by %.1f in a frame", across, along)
	}
}
