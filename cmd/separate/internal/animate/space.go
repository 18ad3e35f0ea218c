package animate

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
)

// The camera looks at the centre of a unit cube that holds the points.
const (
	azimuth        = -55 * math.Pi / 180 // from the first axis towards the second
	elevation      = 20 * math.Pi / 180
	cameraDistance = 3.5
)

// A space is a cloud of three columns, in perspective.
type space struct{ *cloud }

func (s space) figure(f factors) *plot.Figure { return s.turned(f, 0) }

// turned returns the figure with the camera so many turns around the third axis.
func (s space) turned(f factors, turns float64) *plot.Figure {
	angle := azimuth + 2*math.Pi*turns
	project := func(v vector) vector {
		return perspective(vector{v[0] / s.top[0], v[1] / s.top[1], v[2] / s.top[2]}, angle)
	}
	extent := fmt.Sprintf("The box is %.3g by %.3g, and %.3g high", s.top[0], s.top[1], s.top[2])
	return s.pair(f, func(m marks) *plot.Chart {
		dots, arrows := m.layers(project)
		return &plot.Chart{
			X:      plot.Axis{Label: extent, Min: -0.9, Max: 0.9, Ticks: []plot.Tick{}},
			Y:      plot.Axis{Min: -0.92, Max: 0.75, Ticks: []plot.Tick{}},
			Layers: slices.Concat(walls(angle), []plot.Layer{dots}, arrows, s.labels(angle)),
		}
	})
}

// perspective returns where a point of the cube appears, and how near it is.
func perspective(v vector, angle float64) vector {
	sin, cos := math.Sincos(angle)
	rise, level := math.Sincos(elevation)
	x, y, z := v[0]-0.5, v[1]-0.5, v[2]-0.5
	across, forward := cos*y-sin*x, cos*x+sin*y
	up, near := level*z-rise*forward, level*forward+rise*z
	scale := cameraDistance / max(cameraDistance-near, 0.1) // a wild start may lie behind the camera
	return vector{scale * across, scale * up, near}
}

// walls returns grids on the floor and the two far sides of the cube, and the
// axes from the origin.
func walls(angle float64) (layers []plot.Layer) {
	line := func(from vector, along int, c color.RGBA) {
		to := from
		to[along] = 1
		a, b := perspective(from, angle), perspective(to, angle)
		layers = append(layers, plot.Line{X: []float64{a[0], b[0]}, Y: []float64{a[1], b[1]}, Color: c, Width: 1.2})
	}
	faint := plot.Blend(plot.Gray, color.RGBA{255, 255, 255, 255}, 0.78)
	for side, facing := range [3]float64{math.Cos(angle), math.Sin(angle), 1} {
		for _, along := range []int{(side + 1) % 3, (side + 2) % 3} {
			for step := range 5 {
				var from vector
				if facing < 0 {
					from[side] = 1
				}
				from[3-side-along] = float64(step) / 4
				line(from, along, faint)
			}
		}
	}
	for along := range 3 {
		line(vector{}, along, plot.Gray)
	}
	return layers
}

// labels name each axis at its end.
func (s space) labels(angle float64) (layers []plot.Layer) {
	for j, name := range s.names {
		var end vector
		end[j] = 1.06
		at := perspective(end, angle)
		layers = append(layers, plot.Label{Text: name, X: at[0], Y: at[1]})
	}
	return layers
}
