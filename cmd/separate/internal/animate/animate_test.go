package animate

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"separate"
	"separate/cmd/separate/internal/plot"
	_ "separate/internal/seeded"
	"separate/internal/table"
	"separate/matrix"
	"separate/nmf"
	"separate/sound"
)

func random(rows, cols int) *nmf.Matrix {
	m, r := nmf.NewMatrix(rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		m.Data[i] = r.Float32()
	}
	return m
}

func shoot(t *testing.T, view func(*table.Table) View, y *nmf.Matrix, s nmf.Settings) (*Film, *nmf.Result) {
	t.Helper()
	film := NewFilm(view(&table.Table{Values: y}))
	s.Progress = func(step nmf.Step) { film.Record("", step) }
	fit, err := nmf.Fit(t.Context(), y, s)
	if err != nil {
		t.Fatal(err)
	}
	return film, fit
}

func titles(shots []shot) (all []string) {
	for _, s := range shots {
		all = append(all, s.figure.Title)
	}
	return all
}

func TestGIFShowsItsFigures(t *testing.T) {
	for name, view := range map[string]func(*table.Table) View{"points": Points, "matrices": Matrices} {
		film, fit := shoot(t, view, random(50, 2), nmf.Settings{Rank: 2, Init: nmf.Random, Iterations: 3})
		var file bytes.Buffer
		if err := film.Write(t.Context(), &file, fit); err != nil {
			t.Fatal(err)
		}
		got, err := gif.DecodeAll(&file)
		if err != nil || len(got.Image) != 4 {
			t.Fatalf("%s: %v, or not the start and three iterations", name, err)
		}
		screen := image.NewRGBA(got.Image[0].Rect)
		for i, s := range film.shots(ending(film.view, fit)) {
			draw.Draw(screen, screen.Rect, got.Image[i], image.Point{}, draw.Over)
			wrong := 0
			for at, want := range s.figure.Image().Pix {
				if math.Abs(float64(want)-float64(screen.Pix[at])) > 48 {
					wrong++
				}
			}
			if wrong > 100 {
				t.Errorf("%s, frame %d: %d values are far from the figure's", name, i, wrong)
			}
		}
	}
}

func TestFilmIsOfTheBestRestart(t *testing.T) {
	film, fit := shoot(t, Matrices, random(30, 20), nmf.Settings{Rank: 4, Init: nmf.Random, Iterations: 5, Restarts: 12})
	if fit.Best == 0 || fit.Best == 11 {
		t.Fatalf("restart %d won, which tests no choice", fit.Best)
	}
	var want []string
	for i, loss := range fit.Loss {
		want = append(want, title("", i, loss))
	}
	if got := titles(film.shots(ending(film.view, fit))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilmIsBounded(t *testing.T) {
	film, fit := shoot(t, Points, random(5, 3), nmf.Settings{Rank: 2, Iterations: 5000})
	if n := len(film.shots(ending(film.view, fit))) - orbitFrames; n < 20 || n > takeFrames+2 {
		t.Errorf("%d frames of 5000 iterations", n)
	}
	for _, c := range []struct {
		view func(*table.Table) View
		y    *nmf.Matrix
		most int
	}{{Points, random(9000, 2), 2 * mostPoints}, {Matrices, random(500, 900), mostRows * mostCols}} {
		film, _ := shoot(t, c.view, c.y, nmf.Settings{Rank: 2, Iterations: 1})
		if n := len(film.current.frames[0].wh.Data); n != c.most {
			t.Errorf("a frame keeps %d values, want %d", n, c.most)
		}
	}
}

func TestPoolingCommutesWithTheProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string, most int) int { return rapid.IntRange(1, most).Draw(t, name) }
		rows, cols, rank, lags := size("rows", 20), size("columns", 20), size("rank", 4), size("lags", 3)
		model := nmf.Factors{W: random(lags*rows, rank), H: random(rank, cols), Lags: lags}
		rowRuns, colRuns := evenRuns(rows, size("row runs", 8)), evenRuns(cols, size("column runs", 8))
		want := poolCols(poolRows(model.Approximation(), rowRuns, 0), colRuns, 0)
		if got := pool(model, rowRuns, colRuns).wh; !mat.EqualApprox(got, want, 1e-5) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestArrowsAndColours(t *testing.T) {
	// Three points: on the first arrow, on the second, and their sum.
	w := nmf.From(mat.NewDense(3, 2, []float64{10, 0, 0, 0.5, 10, 0.5}))
	h := nmf.From(mat.NewDense(2, 2, []float64{0.3, 0.1, 2, 6}))
	view := Points(&table.Table{Values: matrix.Product(w, h)}).(plane)
	f := view.reduce(nmf.Factors{W: w, H: h})
	for k, want := range []vector{{3, 1}, {1, 3}} {
		if got := arrows(f)[k]; !floats.EqualApprox(got[:], want[:], 1e-6) {
			t.Errorf("arrow %d is %v, want %v", k, got, want)
		}
	}
	colors, half := view.mixtures(f), plot.Blend(plot.Color(0), plot.Color(1), 0.5)
	if colors[0] != plot.Color(0) || colors[1] != plot.Color(1) || distance(cellOf([]byte{colors[2].R, colors[2].G, colors[2].B}), cellOf([]byte{half.R, half.G, half.B})) > 1 {
		t.Errorf("colours %v", colors)
	}
}

func TestNearerIsLarger(t *testing.T) {
	height := func(x float64) float64 {
		return perspective(vector{x, 0, 1}, 0)[1] - perspective(vector{x, 0, 0}, 0)[1]
	}
	if near, far := height(1), height(0); far <= 0 || near < 1.2*far {
		t.Errorf("the near edge is %v high, the far one %v", near, far)
	}
}

func TestAudio(t *testing.T) {
	samples := make([]float32, 8000)
	for i := range samples {
		samples[i] = float32(math.Sin(0.2 * float64(i*(1+i/4000))))
	}
	for name, c := range map[string]struct {
		samples []float32
		lags    int
		frames  int
	}{"two notes": {samples, 1, 4}, "lags": {samples, 2, 4}, "one sample": {[]float32{1}, 1, 4}, "silence": {make([]float32, 100), 1, 1}} {
		mix := sound.NewBuffer(sound.Format{Rate: 8000, Channels: 1}, c.samples)
		o := separate.Options{Rank: 2, Fit: nmf.Settings{Iterations: 2, Lags: c.lags}}
		film := NewAudio(mix, o)
		if o.Progress = film.Record; c.lags > 1 {
			o.STFT.Size = 256 // as a recipe does that chooses its own
		}
		model, err := separate.Learn(t.Context(), mix, o)
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		if err := film.Write(t.Context(), &file, model, 0); err != nil {
			t.Fatal(err)
		}
		if got, err := gif.DecodeAll(&file); err != nil || len(got.Image) != c.frames {
			t.Errorf("%s: %v, or not %d frames", name, err, c.frames)
		}
	}
}

func TestWritingStopsWithItsContext(t *testing.T) {
	film, fit := shoot(t, Points, random(5, 2), nmf.Settings{Rank: 1, Iterations: 2})
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := film.Write(ctx, io.Discard, fit); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
