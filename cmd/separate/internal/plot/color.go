package plot

import (
	"fmt"
	"image/color"
	"math"
)

// The colours of everything but data.
var (
	paper = rgb(0xffffff)
	ink   = rgb(0x1f2430)
	grid  = rgb(0xe4e7ec)
	// Gray is for what belongs to no series.
	Gray = rgb(0x6b7280)
)

// palette is Okabe and Ito's, less the yellow that vanishes on white, and then
// the darker colours of Paul Tol's "muted" scheme. Both were made to be told
// apart with any common colour blindness.
var palette = [...]uint32{
	0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x333333,
	0x882255, 0x999933, 0x332288, 0x44aa99, 0xaa4499,
}

// Colors is the number of colours in the palette.
const Colors = len(palette)

// Color returns colour i of the palette, which repeats.
func Color(i int) color.RGBA { return rgb(palette[i%Colors]) }

// Hex returns c as CSS writes it: #rrggbb.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func rgb(v uint32) color.RGBA { return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

// Blend returns a at t = 0, b at t = 1, and their mixtures between.
func Blend(a, b color.RGBA, t float64) color.RGBA {
	mix := func(x, y uint8) uint8 { return uint8(math.Round(float64(x) + t*(float64(y)-float64(x)))) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// A Ramp gives a colour to each level from lowest to highest.
type Ramp [256]color.RGBA

var (
	// Magma runs from black to pale yellow, brighter all the way. Its stops are
	// from the colour map of that name by Smith and van der Walt (CC0).
	Magma = NewRamp(rgb(0x000004), rgb(0x1d1147), rgb(0x51127c), rgb(0x822681), rgb(0xb63679),
		rgb(0xe65164), rgb(0xfb8861), rgb(0xfec287), rgb(0xfcfdbf))
	// Diverging runs from blue through white to red, for signed values.
	Diverging = NewRamp(rgb(0x053061), rgb(0x4393c3), paper, rgb(0xd6604d), rgb(0x67001f))
)

// NewRamp returns the ramp through two or more evenly spaced colours.
func NewRamp(stops ...color.RGBA) *Ramp {
	var r Ramp
	for i := range r {
		at := float64(i*(len(stops)-1)) / float64(len(r)-1)
		s := min(int(at), len(stops)-2)
		r[i] = Blend(stops[s], stops[s+1], at-float64(s))
	}
	return &r
}

// Tint returns the ramp from white through c to a dark shade of c.
func Tint(c color.RGBA) *Ramp {
	return NewRamp(paper, Blend(paper, c, 0.45), c, Blend(c, rgb(0), 0.55))
}

// At returns the colour at t, from 0 to 1. NaN is 0.
func (r *Ramp) At(t float64) color.RGBA {
	if !(t > 0) {
		return r[0]
	}
	return r[int(min(t, 1)*float64(len(r)-1)+0.5)]
}
