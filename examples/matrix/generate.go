//go:build ignore

// Generate writes the tables of the lesson in docs/matrix.md.
//
//	cd examples/matrix && go run generate.go
package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strings"
)

func main() {
	write("line.csv", "x,y", 80, line)
	write("curve.csv", "x,y", 1000, curve)
	write("cloud.csv", "x,y,z", 400, cloud)
}

// line is y = 0.6 x for x from 0.5 to 4, with noise of σ = 0.12 on both.
func line(r *rand.Rand, t float64) []float64 {
	x := 0.5 + 3.5*t
	return []float64{x + 0.12*r.NormFloat64(), 0.6*x + 0.12*r.NormFloat64()}
}

// curve is y = 1.5 cos²x + 1 for x from 0.2 to 4.2, with noise of σ = 0.2 on y.
func curve(r *rand.Rand, t float64) []float64 {
	x := 0.2 + 4*t
	return []float64{x, 1.5*math.Cos(x)*math.Cos(x) + 1 + 0.2*r.NormFloat64()}
}

// cloud mixes three directions in random amounts, with noise of σ = 0.01.
func cloud(r *rand.Rand, _ float64) []float64 {
	point := []float64{0.01 * r.NormFloat64(), 0.01 * r.NormFloat64(), 0.01 * r.NormFloat64()}
	for _, direction := range [][3]float64{{3, 0.4, 0.5}, {0.4, 3, 0.3}, {0.3, 0.6, 2}} {
		amount := 0.05 + math.Pow(r.Float64(), 2)
		for j := range point {
			point[j] += amount * direction[j]
		}
	}
	return point
}

// write writes n points, for t evenly spaced from 0 to 1.
func write(name, header string, n int, point func(r *rand.Rand, t float64) []float64) {
	r, text := rand.New(rand.NewPCG(1, uint64(n))), bytes.NewBufferString(header+"\n")
	for i := range n {
		var cells []string
		for _, v := range point(r, float64(i)/float64(n-1)) {
			cells = append(cells, fmt.Sprintf("%.4f", v))
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	if err := os.WriteFile(name, text.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
