package plot_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// A matrix beside two curves.
func Example() {
	table := &nmf.Matrix{Rows: 2, Cols: 3, Data: []float32{1, 0, 2, 1, 0, 4}}
	heat := &plot.Chart{
		Title:  "H",
		X:      plot.Axis{Label: "Column", Whole: true},
		Y:      plot.Axis{Min: 2.5, Max: 0.5, Ticks: plot.Numbered([]string{"first", "second"})},
		Layers: []plot.Layer{plot.Heat{Data: table, Bar: "Weight"}},
	}
	loss := &plot.Chart{
		Title: "Loss",
		X:     plot.Axis{Label: "Iteration", Whole: true},
		Y:     plot.Axis{Label: "Divergence", Log: true},
		Layers: []plot.Layer{
			plot.Line{Name: "rank 1", Y: []float64{90, 40, 31, 30}},
			plot.Line{Name: "rank 2", Y: []float64{80, 12, 3, 1}, Dots: true},
		},
	}
	figure := plot.Figure{Title: "A small factorisation", Charts: [][]*plot.Chart{{heat, loss}}, Height: 600}

	var file bytes.Buffer
	if err := figure.Write(&file, plot.PNG); err != nil {
		log.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Bounds().Size())
	// Output: (1600,600)
}
