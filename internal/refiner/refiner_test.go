package refiner

import (
	"testing"

	"separate/internal/cells"
	"separate/internal/nn/nntest"
	"separate/matrix"
)

func TestAgreesWithPyTorch(t *testing.T) {
	x := nntest.Cells()
	logits := matrix.New(cells.Rows, x.Frames)
	judge(logits, x)
	nntest.Check(t, "logits", nntest.Kept(logits))
}
