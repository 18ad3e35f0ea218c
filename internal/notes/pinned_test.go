package notes

import (
	"fmt"
	"testing"

	"separate/audiofile"
	"separate/internal/pinned"
	"separate/matrix"
)

// The sorter is trained on these features, so one that moves needs a new network.
func TestPinnedFeatures(t *testing.T) {
	mix, err := audiofile.Open(t.Context(), "../../testdata/mix.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	s := NewScene(notesOf(t, mix, 100))
	var figures []pinned.Figure
	add := func(kind string, features *matrix.Matrix, weights []float32) {
		rows := features.Transposed()
		for i := range rows.Cols {
			figures = append(figures,
				pinned.Figure{Name: fmt.Sprintf("%s/%d/mean", kind, i), Value: float64(mean(rows.Col(i), weights))},
				pinned.Figure{Name: fmt.Sprintf("%s/%d/size", kind, i), Value: float64(mean(mapped(rows.Col(i), abs), weights))})
		}
	}
	weights := &matrix.Matrix{Rows: 1, Cols: len(s.Weight), Data: s.Weight}
	add("note", s.Notes, s.Weight)
	add("pair", s.Pairs, matrix.ProductTA(weights, weights).Data)
	pinned.Check(t, "testdata/pinned.txt", 0.005, figures)
}
