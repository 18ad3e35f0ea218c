package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file. The zero value is PNG.
type Format int

// The formats.
const (
	PNG Format = iota
	SVG
	PDF
)

var extensions = []string{"png", "svg", "pdf"}

// String returns the format's file extension, without the dot.
func (f Format) String() string { return extensions[f] }

// ParseFormat returns the format of the given name.
func ParseFormat(name string) (Format, error) {
	if f := slices.Index(extensions, strings.ToLower(name)); f >= 0 {
		return Format(f), nil
	}
	return 0, fmt.Errorf("unknown picture format %q: use png, svg or pdf", name)
}

// Write writes the figure as a file. In SVG and PDF, heat maps are embedded
// images and all else is vectors.
func (f *Figure) Write(w io.Writer, format Format) (err error) {
	switch format {
	case SVG:
		var file bytes.Buffer
		c := vgsvg.New(f.size())
		c.SetColor(paper)
		c.Fill(vgdraw.New(c).Path())
		f.draw(c)
		if _, err = c.WriteTo(&file); err == nil {
			_, err = mendSVG.WriteString(w, file.String())
		}
	case PDF:
		page := f.onPage()
		c := newPDF(page.size())
		page.draw(c)
		_, err = c.WriteTo(w)
	default:
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, f.Image())
	}
	return err
}

// vgsvg calls its PNG images JPEG, and names one font only. The others have the same widths.
var mendSVG = strings.NewReplacer(`"data:image/jpg`, `"data:image/png`, `"font-family:Liberation Sans`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif`)

// Image draws the figure.
func (f *Figure) Image() *image.RGBA {
	c := raster{vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(72))}
	f.draw(c)
	return c.Image().(*image.RGBA)
}

// A raster copies images, which have the size of their place. vgimg would resample them, slowly.
type raster struct{ *vgimg.Canvas }

func (r raster) DrawImage(place vg.Rectangle, img image.Image) {
	corner := image.Pt(round(place.Min.X), r.Image().Bounds().Dy()-round(place.Max.Y))
	draw.Draw(r.Image(), img.Bounds().Add(corner), img, image.Point{}, draw.Src)
}
