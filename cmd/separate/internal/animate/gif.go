package animate

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/internal/parallel"
)

// A shot is a picture of a GIF.
type shot struct {
	figure *plot.Figure
	delay  int // hundredths of a second
}

// unchanged is the palette's transparent entry, for a pixel that stays as it was.
const unchanged = 0

// writeGIF writes shots of one size as a GIF that loops.
func writeGIF(ctx context.Context, w io.Writer, shots []shot) error {
	last := len(shots) - 1
	q := newQuantiser(shots[0].figure.Image(), shots[last/3].figure.Image(), shots[last].figure.Image())
	film := &gif.GIF{Image: make([]*image.Paletted, len(shots))}
	err := parallel.For(len(shots), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		film.Image[i] = q.paletted(shots[i].figure.Image())
		return nil
	})
	if err != nil {
		return err
	}
	for i := last; i > 0; i-- {
		for at, before := range film.Image[i-1].Pix {
			if film.Image[i].Pix[at] == before {
				film.Image[i].Pix[at] = unchanged
			}
		}
	}
	for _, s := range shots {
		film.Delay, film.Disposal = append(film.Delay, s.delay), append(film.Disposal, gif.DisposalNone)
	}
	size := film.Image[0].Rect.Size()
	film.Config = image.Config{ColorModel: q.palette, Width: size.X, Height: size.Y}
	return gif.EncodeAll(w, film)
}

// A quantiser maps colours to a palette, through cells of 5 bits a channel.
type quantiser struct {
	palette color.Palette
	nearest [1 << 15]uint8
}

func cellOf(pixel []byte) int { return int(pixel[0]>>3)<<10 | int(pixel[1]>>3)<<5 | int(pixel[2]>>3) }

// colorOf returns a cell's colour. The first is black and the last white.
func colorOf(cell int) color.RGBA {
	level := func(bits int) uint8 { return uint8(bits & 31 * 255 / 31) }
	return color.RGBA{level(cell >> 10), level(cell >> 5), level(cell), 255}
}

// distance returns the square of the distance between two cells.
func distance(a, b int) int {
	red, green, blue := a>>10-b>>10, a>>5&31-b>>5&31, a&31-b&31
	return red*red + green*green + blue*blue
}

func newQuantiser(samples ...*image.RGBA) *quantiser {
	cells := commonCells(samples)
	q := &quantiser{palette: color.Palette{unchanged: color.RGBA{}}}
	for _, cell := range cells {
		q.palette = append(q.palette, colorOf(cell))
	}
	for cell := range q.nearest {
		best, least := 0, distance(cell, cells[0])
		for i, other := range cells {
			if d := distance(cell, other); d < least {
				best, least = i, d
			}
		}
		q.nearest[cell] = uint8(best + 1)
	}
	return q
}

// commonCells returns at most 255 cells, the commonest first, spaced as closely
// as still leaves room for the rare ones.
func commonCells(samples []*image.RGBA) []int {
	var counts [1 << 15]int
	for _, img := range samples {
		for pixel := range slices.Chunk(img.Pix, 4) {
			counts[cellOf(pixel)]++
		}
	}
	var used []int
	for cell, n := range &counts {
		if n > 0 {
			used = append(used, cell)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	for spacing := 2; ; spacing += 1 + spacing/2 {
		var kept []int
		for _, cell := range used {
			if !slices.ContainsFunc(kept, func(other int) bool { return distance(cell, other) < spacing }) {
				kept = append(kept, cell)
			}
		}
		if len(kept) < 256 {
			return kept
		}
	}
}

func (q *quantiser) paletted(img *image.RGBA) *image.Paletted {
	out := image.NewPaletted(img.Rect, q.palette)
	for i := range out.Pix {
		out.Pix[i] = q.nearest[cellOf(img.Pix[4*i:])]
	}
	return out
}
