package plot

import (
	"image"
	"slices"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/draw"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// A PDF picture fits the text of LaTeX's article class, which is narrower than that of most documents.
const (
	textWidth, textHeight = 343, 500 // in points, with room for a caption
	labelSize             = 8.1      // in points
	pixel                 = 1.0 / 3  // in points
)

// onPage returns the figure as it is laid out for a PDF file: as wide as a text, and taller than
// on a screen, as its letters are larger. Only a figure of very many rows is taller than a page.
func (f Figure) onPage() *Figure {
	const stretch, headingLines, leastRowLines, goodRowLines, leastWidth = 1.4, 8, 3.5, 6, 0.5
	width, height := f.size()
	withRowsOf := func(lines float64) float64 { return labelSize * (headingLines + lines*float64(len(f.Charts))) }
	points := max(stretch*textWidth*float64(height/width), withRowsOf(goodRowLines))
	points = max(min(points, textHeight), withRowsOf(leastRowLines))
	f.Widths = slices.Clone(f.Widths)
	for i, share := range f.Widths { // a narrow chart needs room for its title
		f.Widths[i] = max(share, leastWidth*slices.Max(f.Widths))
	}
	f.Width, f.Height, f.FontSize, f.inPrint = textWidth/pixel, round(points/pixel), labelSize/pixel, true
	return &f
}

// A pdf is gonum's PDF canvas, measured in pixels, with its text and its images mended.
type pdf struct {
	*vgpdf.Canvas
	widths map[int]bool // of the images so far
}

// repeatable makes one figure give the same bytes each time. vgpdf hides these settings of a document.
var repeatable = sync.OnceFunc(func() {
	fpdf.SetDefaultCatalogSort(true)
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
})

func newPDF(width, height vg.Length) pdf {
	repeatable()
	c := pdf{vgpdf.New(width*pixel, height*pixel), map[int]bool{}}
	c.Scale(pixel, pixel)
	return c
}

func (c pdf) Size() (width, height vg.Length) {
	width, height = c.Canvas.Size()
	return width / pixel, height / pixel
}

// DrawImage turns the image over, as vgpdf draws it upside down. It also gives
// each a width of its own, since images of one width are stored in random order.
func (c pdf) DrawImage(place vg.Rectangle, img image.Image) {
	bounds := img.Bounds()
	for c.widths[bounds.Dx()] {
		bounds.Max.X++
	}
	c.widths[bounds.Dx()] = true
	stretched := image.NewRGBA(bounds)
	draw.NearestNeighbor.Scale(stretched, bounds, img, img.Bounds(), draw.Src, nil)
	c.Push()
	c.Translate(vg.Point{Y: place.Min.Y + place.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(place, stretched)
	c.Pop()
}

// FillString draws letters as shapes, since vgpdf garbles all but ASCII, such as − and ≈.
func (c pdf) FillString(face font.Face, at vg.Point, text string) {
	const ppem = 1 << 12
	var path vg.Path
	var pen vg.Point
	point := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / ppem))
	}
	for _, letter := range text {
		glyph, _ := face.Face.GlyphIndex(nil, letter) // only a corrupt font fails, and ours is embedded
		segments, _ := face.Face.LoadGlyph(nil, glyph, ppem, nil)
		for _, s := range segments {
			from := pen
			switch pen = point(s.Args[0]); s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(pen)
			case sfnt.SegmentOpLineTo:
				path.Line(pen)
			default: // quadratic, which PDF has only as a cubic
				control := pen.Scale(2)
				pen = point(s.Args[1])
				path.CubeTo(from.Add(control).Scale(1.0/3), pen.Add(control).Scale(1.0/3), pen)
			}
		}
		at.X += face.Width(string(letter))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
