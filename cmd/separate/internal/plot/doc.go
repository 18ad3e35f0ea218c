// Package plot draws matrices and curves as PNG or SVG.
//
// A [Figure] is a grid of charts whose frames line up. A [Chart] is two axes
// and the layers drawn between them: a [Heat] map of a matrix, a [Line], a
// [Label], [Points], an [Arrow]. Zero values are useful: an axis without a range fits its layers, a
// line without a colour takes the next of the palette, and named lines get a
// legend.
//
// Layers are reduced to the pixels that they cover, keeping their peaks, so the
// size of a picture does not depend on the size of its data. Lengths are in
// pixels.
package plot
