package namer

import (
	"testing"

	"separate/internal/kernel"
	"separate/internal/nn/nntest"
)

func TestAgreesWithPyTorch(t *testing.T) {
	x := nntest.Cells()
	voice := nntest.Kept(classesOf(x, 0, x.Frames)[Voice])
	kernel.Log(voice, voice)
	nntest.Check(t, "voice", voice)
}
