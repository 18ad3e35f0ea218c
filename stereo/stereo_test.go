package stereo_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/matrix"
	"separate/stereo"
)

const bins, frames, binHz = 200, 160, 20

// A place gives a sound's gain in each channel at a frequency.
type place func(hz float64) (left, right complex128)

// pan is a mixing desk's, from 0 for the left to 1 for the right.
func pan(where float64) place {
	return func(float64) (complex128, complex128) {
		sin, cos := math.Sincos(where * math.Pi / 2)
		return complex(cos, 0), complex(sin, 0)
	}
}

// late reaches the right microphone so many seconds after the left.
func late(seconds float64) place {
	return func(hz float64) (complex128, complex128) { return 1, cmplx.Rect(1, -2*math.Pi*hz*seconds) }
}

func direction(l, r complex128) [3]float64 {
	ll, rr, lr := real(l*cmplx.Conj(l)), real(r*cmplx.Conj(r)), l*cmplx.Conj(r)
	return [3]float64{(ll - rr) / (ll + rr), 2 * real(lr) / (ll + rr), 2 * imag(lr) / (ll + rr)}
}

// A scene is sparse random stems in their places, and masks that are off by
// about 6 dB in every bin.
type scene struct {
	stereo.Sample
	stems [][2][]complex64
}

func newScene(places ...place) scene {
	random := rand.New(rand.NewPCG(1, 2))
	s := scene{Sample: stereo.Sample{Left: make([]complex64, bins*frames), Right: make([]complex64, bins*frames), BinHz: binHz}}
	total := make([]float32, bins*frames)
	for _, at := range places {
		stem, mask := [2][]complex64{}, matrix.New(bins, frames)
		for i := range mask.Data {
			size := math.Pow(random.Float64(), 4)
			x := cmplx.Rect(size, 2*math.Pi*random.Float64())
			left, right := at(float64(i%bins) * binHz)
			stem[0], stem[1] = append(stem[0], complex64(left*x)), append(stem[1], complex64(right*x))
			s.Left[i] += stem[0][i]
			s.Right[i] += stem[1][i]
			mask.Data[i] = float32(math.Pow((size+0.02)*math.Exp(0.7*random.NormFloat64()), 1.5))
			total[i] += mask.Data[i]
		}
		s.stems, s.Masks = append(s.stems, stem), append(s.Masks, mask)
	}
	for _, mask := range s.Masks {
		for i := range mask.Data {
			mask.Data[i] /= total[i]
		}
	}
	return s
}

func (s scene) locate(t *testing.T) []stereo.Position {
	t.Helper()
	positions, err := stereo.Locate(t.Context(), s.Sample)
	if err != nil {
		t.Fatal(err)
	}
	return positions
}

func squared(x complex64) float64 { return float64(real(x)*real(x) + imag(x)*imag(x)) }

// gain returns how much less error the filter leaves than the masks, in dB.
func (s scene) gain(positions []stereo.Position) float64 {
	filter := stereo.NewFilter(positions)
	var masked, filtered float64
	for t := range frames {
		var masks [][]float32
		for _, mask := range s.Masks {
			masks = append(masks, mask.Col(t))
		}
		x := [2][]complex64{s.Left[t*bins:][:bins], s.Right[t*bins:][:bins]}
		for stem, image := range filter.Split(x[0], x[1], masks) {
			for c := range x {
				for bin, want := range s.stems[stem][c][t*bins:][:bins] {
					masked += squared(x[c][bin]*complex(masks[stem][bin], 0) - want)
					filtered += squared(image[c][bin] - want)
				}
			}
		}
	}
	return 10 * math.Log10(masked/filtered)
}

func TestLocateFindsThePlacesAndTheFilterGains(t *testing.T) {
	for name, c := range map[string]struct {
		places []place
		gain   float64
	}{
		"two pans":           {[]place{pan(0.1), pan(0.8)}, 10},
		"three pans":         {[]place{pan(0), pan(0.5), pan(1)}, 3},
		"spaced microphones": {[]place{late(-0.0011), late(0), late(0.0007)}, 3},
	} {
		s := newScene(c.places...)
		positions := s.locate(t)
		if len(positions) != len(c.places) {
			t.Fatalf("%s: %d positions", name, len(positions))
		}
		for stem, position := range positions {
			if err := position.Check(bins); err != nil {
				t.Error(err)
			}
			for bin := range bins {
				var dot, square float64
				for i, want := range direction(c.places[stem](float64(bin) * binHz)) {
					got := float64(position[i][bin])
					dot, square = dot+got*want, square+got*got
				}
				if !(dot > 0.98*math.Sqrt(square) && square > 0.4) {
					t.Fatalf("%s: stem %d in bin %d lies %.2f from the centre, and %.2f towards its place", name, stem, bin, math.Sqrt(square), dot)
				}
			}
		}
		if got := s.gain(positions); !(got > c.gain) {
			t.Errorf("%s: the filter gains %.1f dB on masks, not %v", name, got, c.gain)
		}
	}
}

func TestLocateFindsNothingWhereThereIsNoCue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	diffuse := func(float64) (complex128, complex128) {
		return complex(random.NormFloat64(), random.NormFloat64()), complex(random.NormFloat64(), random.NormFloat64())
	}
	for name, at := range map[string]place{
		"identical channels": pan(0.5), "opposite channels": pan(-0.5), "a dead channel": pan(0), "one delay": late(0.0004),
		"diffuse sound": diffuse, "silence": func(float64) (complex128, complex128) { return 0, 0 },
	} {
		if newScene(at, at, at).locate(t) != nil {
			t.Errorf("%s: the stems have positions", name)
		}
	}
}

func anyPoint(t *rapid.T) stereo.Position {
	length := rapid.SampledFrom([]float64{0, 0.5, 0.998}).Draw(t, "length")
	up, round := rapid.Float64Range(0, math.Pi).Draw(t, "up"), rapid.Float64Range(0, 2*math.Pi).Draw(t, "round")
	z := cmplx.Rect(length*math.Sin(up), round)
	return stereo.Position{{float32(length * math.Cos(up))}, {float32(real(z))}, {float32(imag(z))}}
}

// anyBin draws one bin of a mix, and the masks of three stems in it.
func anyBin(t *rapid.T) (x [2][]complex64, masks [][]float32) {
	level := rapid.SampledFrom([]float64{1, 1e-12, 1e9}).Draw(t, "level")
	for c := range x {
		size := level * rapid.SampledFrom([]float64{1, 0.3, 1e-4, 0}).Draw(t, "size")
		x[c] = []complex64{complex64(cmplx.Rect(size, rapid.Float64Range(0, 2*math.Pi).Draw(t, "phase")))}
	}
	share := rapid.SampledFrom([]float32{0, 1e-12, 0.01, 0.5})
	a, b := share.Draw(t, "a"), share.Draw(t, "b")
	return x, [][]float32{{a}, {b}, {1 - a - b}}
}

func TestStemsAddUpToTheMix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, masks := anyBin(t)
		images := stereo.NewFilter([]stereo.Position{anyPoint(t), anyPoint(t), anyPoint(t)}).Split(x[0], x[1], masks)
		for c := range x {
			if sum := images[0][c][0] + images[1][c][0] + images[2][c][0]; !(squared(sum-x[c][0]) <= 1e-11*(squared(x[0][0])+squared(x[1][0]))) {
				t.Fatalf("channel %d adds up to %v, not %v", c, sum, x[c][0])
			}
		}
	})
}

func TestStemsInOnePositionGetTheirMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, masks := anyBin(t)
		p := anyPoint(t)
		for stem, image := range stereo.NewFilter([]stereo.Position{p, p, p}).Split(x[0], x[1], masks) {
			for c := range x {
				if want := x[c][0] * complex(masks[stem][0], 0); !(squared(image[c][0]-want) <= 1e-6*(squared(x[0][0])+squared(x[1][0]))) {
					t.Fatalf("stem %d, channel %d: got %v, want %v", stem, c, image[c][0], want)
				}
			}
		}
	})
}

// Two channels determine two sounds whose positions are known.
func TestTwoDryStemsAreUnmixedWhateverTheirMasks(t *testing.T) {
	s := newScene(pan(0.2), late(0.0003))
	var positions []stereo.Position
	for _, at := range []place{pan(0.2), late(0.0003)} {
		var p stereo.Position
		for bin := range bins {
			for i, v := range direction(at(float64(bin) * binHz)) {
				p[i] = append(p[i], float32(0.998*v))
			}
		}
		positions = append(positions, p)
	}
	if got := s.gain(positions); !(got > 20) {
		t.Errorf("the filter gains %.1f dB on masks", got)
	}
}

func TestCheck(t *testing.T) {
	for _, p := range []stereo.Position{{{1}, {0}, {0}}, {{0}, {float32(math.NaN())}, {0}}, {{0}, {0}, {}}} {
		if p.Check(1) == nil {
			t.Errorf("%v passes", p)
		}
	}
}
