package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"
	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/nmf"
)

var red = rgb(0xff0000)

// painted draws one layer over a whole image of the given size.
func painted(l Layer, x, y Axis, width, height int) *image.RGBA {
	c := raster{vgimg.NewWith(vgimg.UseWH(vg.Length(width), vg.Length(height)), vgimg.UseDPI(72))}
	l.draw(view{draw.New(c), newStyles(18), x, y})
	return c.Image().(*image.RGBA)
}

// where returns the bounds of the pixels of a colour.
func where(img *image.RGBA, c color.RGBA) (r image.Rectangle) {
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if img.RGBAAt(x, y) == c {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func TestHeatShowsOneCellAtItsPlaceAtAnyScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := nmf.NewMatrix(rapid.IntRange(1, 300).Draw(t, "rows"), rapid.IntRange(1, 300).Draw(t, "cols"))
		i, j := rapid.IntRange(0, m.Rows-1).Draw(t, "i"), rapid.IntRange(0, m.Cols-1).Draw(t, "j")
		m.Col(j)[i] = 1e-30
		const size = 64
		unit, span := Axis{Min: 0, Max: 1}, Span{0, 1}
		img := painted(Heat{Data: m, X: span, Y: span, Ramp: NewRamp(paper, red)}.settled(), unit, unit, size, size)
		got := where(img, red)
		if got.Empty() {
			t.Fatal("the cell is lost")
		}
		x, y := size*(float64(j)+0.5)/float64(m.Cols), size-size*(float64(i)+0.5)/float64(m.Rows)
		if math.Abs(float64(got.Min.X+got.Max.X)/2-x) > 1 || math.Abs(float64(got.Min.Y+got.Max.Y)/2-y) > 1 {
			t.Fatalf("the cell is at %v, want it around (%.1f, %.1f)", got, x, y)
		}
	})
}

func TestHeatOnOtherAxes(t *testing.T) {
	m := &nmf.Matrix{Rows: 2, Cols: 1, Data: []float32{1, 0}}
	for name, test := range map[string]struct {
		logRows bool
		y       Axis
		want    image.Rectangle
	}{
		"turned round":           {false, Axis{Min: 100, Max: 1}, image.Rect(0, 0, 4, 50)},
		"log axis":               {false, Axis{Min: 1, Max: 100, Log: true}, image.Rect(0, 15, 4, 100)}, // log10(50.5) / 2 = 0.85
		"log rows on a log axis": {true, Axis{Min: 1, Max: 100, Log: true}, image.Rect(0, 50, 4, 100)},
	} {
		heat := Heat{Data: m, Y: Span{1, 100}, LogRows: test.logRows, Ramp: NewRamp(paper, red)}.settled()
		if got := where(painted(heat, Axis{Min: 0.5, Max: 1.5}, test.y, 4, 100), red); got != test.want {
			t.Errorf("%s: the first row is at %v, want %v", name, got, test.want)
		}
	}
}

func TestHeatInDecibels(t *testing.T) {
	m := &nmf.Matrix{Rows: 1, Cols: 3, Data: []float32{1, 0.1, 0}}
	heat := Heat{Data: m, Decibels: 20, Levels: Span{-80, 0}}.settled()
	img := painted(heat, Axis{Min: 0.5, Max: 3.5}, Axis{Min: 0.5, Max: 1.5}, 3, 1)
	for x, level := range []float64{1, 0.75, 0} {
		if got := img.RGBAAt(x, 0); got != Magma.At(level) {
			t.Errorf("cell %d is %v, want %v", x, got, Magma.At(level))
		}
	}
}

func TestHeatMean(t *testing.T) {
	m := &nmf.Matrix{Rows: 2, Cols: 2, Data: []float32{1, 0, 0, 0}}
	all := Axis{Min: 0.5, Max: 2.5}
	if got := painted(Heat{Data: m, Mean: true}.settled(), all, all, 1, 1).RGBAAt(0, 0); got != Magma.At(0.25) {
		t.Errorf("got %v, want %v", got, Magma.At(0.25))
	}
}

func TestLongLineKeepsItsSpike(t *testing.T) {
	y := make([]float64, 200_000)
	y[50_000] = 0.9
	img := painted(Line{Y: y, Color: red, Width: 3}.settled(0), Axis{Min: 0, Max: 200_000}, Axis{Min: -1, Max: 1}, 200, 200)
	spike := where(img.SubImage(image.Rect(0, 0, 200, 30)).(*image.RGBA), red)
	if spike.Empty() || spike.Min.X < 47 || spike.Max.X > 53 || spike.Min.Y > 12 {
		t.Errorf("the spike is at %v, want it to reach (50, 10)", spike)
	}
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		axis Axis
		want []string
	}{
		{Axis{Min: -0.25, Max: 0.35}, []string{"−0.2", "−0.1", "0", "0.1", "0.2", "0.3"}},
		{Axis{Min: 2.5, Max: 0.5, Whole: true}, []string{"1", "2"}},
		{Axis{Min: 9, Max: 150, Log: true}, []string{"10", "100", "20", "50"}},
		{Axis{Min: 1e-7, Max: 2e-2, Log: true}, []string{"1e−7", "1e−6", "1e−5", "0.0001", "0.001", "0.01"}},
	} {
		var got []string
		for _, tick := range test.axis.ticks(7) {
			got = append(got, tick.Label)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%v to %v: got %v, want %v", test.axis.Min, test.axis.Max, got, test.want)
		}
	}
}

// svgTexts parses an SVG file and returns its pieces of text.
func svgTexts(file []byte) (texts []string, err error) {
	for d := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestAnyDataMakesAWellFormedPicture(t *testing.T) {
	values := rapid.OneOf(rapid.Float64Range(-1e30, 1e30), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	const title = `</text><script>"a" & 'b'`
	rapid.Check(t, func(t *rapid.T) {
		line := Line{Name: "a\x00\nline\xff", Y: rapid.SliceOfN(values, 0, 8).Draw(t, "y"), Fill: true, Dots: true}
		m := nmf.NewMatrix(1, len(line.Y))
		for i, v := range line.Y {
			m.Data[i] = float32(v)
		}
		figure := Figure{Title: title, Width: 320, Height: rapid.IntRange(1, 160).Draw(t, "height"), FontSize: 8, Charts: [][]*Chart{
			{{Y: Axis{Log: rapid.Bool().Draw(t, "log")}, Layers: []Layer{line}}, nil, {Layers: []Layer{Heat{Data: m, Bar: "v"}}}},
		}}
		if !figure.Image().Opaque() {
			t.Fatal("the image has holes")
		}
		var file bytes.Buffer
		if err := figure.Write(&file, SVG); err != nil {
			t.Fatal(err)
		}
		texts, err := svgTexts(file.Bytes())
		if err != nil || !slices.Contains(texts, title) {
			t.Fatalf("texts %q, error %v", texts, err)
		}
		if bytes.Contains(file.Bytes(), []byte("NaN,")) {
			t.Fatal("a coordinate is NaN")
		}
	})
}

func TestFramesLineUpWhateverTheirLabels(t *testing.T) {
	m := &nmf.Matrix{Rows: 1, Cols: 1, Data: []float32{1}}
	blue := rgb(0x0000ff)
	figure := Figure{Width: 500, Height: 400, Charts: [][]*Chart{
		{{Y: Axis{Label: "label", Ticks: []Tick{{Value: 1, Label: "a long name"}}}, Layers: []Layer{Heat{Data: m, Ramp: NewRamp(paper, red)}}}},
		{{Y: Axis{Bare: true}, Layers: []Layer{Heat{Data: m, Ramp: NewRamp(paper, blue)}}}},
	}}
	img := figure.Image()
	upper, lower := where(img, red), where(img, blue)
	if upper.Empty() || upper.Min.X != lower.Min.X || upper.Max.X != lower.Max.X || upper.Max.Y >= lower.Min.Y {
		t.Errorf("the frames are %v and %v", upper, lower)
	}
}

// A recording is a canvas of a figure's size that lists what is drawn.
type recording struct {
	*recorder.Canvas
	figure *Figure
}

func (r recording) Size() (width, height vg.Length) { return r.figure.size() }

func TestPDFLettersAreOfEightPointsOrMore(t *testing.T) {
	chart := &Chart{Title: "a", X: Axis{Label: "x"}, Layers: []Layer{Line{Name: "b", X: []float64{0, 1}, Y: []float64{0, 1}}}}
	page := (&Figure{Title: "c", Subtitle: "d", FontSize: 14, Charts: [][]*Chart{{chart}}}).onPage()
	var drawn recorder.Canvas
	page.draw(recording{&drawn, page})
	var sizes []vg.Length
	for _, action := range drawn.Actions {
		if text, ok := action.(*recorder.FillString); ok && strings.TrimSpace(text.String) != "" {
			sizes = append(sizes, text.Font.Size*343/vg.Length(page.Width))
		}
	}
	if len(sizes) < 8 || slices.Min(sizes) < 8 {
		t.Errorf("the letters have %v points", sizes)
	}
}

func TestPDFLooksLikeThePNGAndRepeats(t *testing.T) {
	chart := func(data ...float32) []*Chart {
		return []*Chart{{Title: "Y ≈ WH − é", Layers: []Layer{Heat{Data: &nmf.Matrix{Rows: 2, Cols: 2, Data: data}, Bar: "v"}}}}
	}
	figure := Figure{Width: 400, Height: 600, Charts: [][]*Chart{chart(0, 1, 2, 3), chart(3, 0, 2, 1), chart(1, 3, 0, 0)}}
	var file, again bytes.Buffer
	for range 4 {
		file, again = bytes.Buffer{}, file
		if err := figure.Write(&file, PDF); err != nil || again.Len() > 0 && !bytes.Equal(file.Bytes(), again.Bytes()) {
			t.Fatal("two files differ, or ", err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "pdftoppm", "-png", "-r", "216")
	if cmd.Err != nil {
		t.Skip("pdftoppm is not installed")
	}
	cmd.Stdin = &file
	out, err := cmd.Output()
	got, errPNG := png.Decode(bytes.NewReader(out))
	if err := errors.Join(err, errPNG); err != nil {
		t.Fatal(err)
	}
	want, wrong := figure.onPage().Image(), 0
	if got.Bounds().Dx() != 3*343 {
		t.Fatalf("the page is %d thirds of a point wide, want 343 points", got.Bounds().Dx())
	}
	for y := range want.Bounds().Dy() {
		for x := range want.Bounds().Dx() {
			if r, _, _, _ := got.At(x, y).RGBA(); math.Abs(float64(r>>8)-float64(want.RGBAAt(x, y).R)) > 128 {
				wrong++
			}
		}
	}
	if wrong > 2000 {
		t.Errorf("%d pixels differ", wrong)
	}
}
