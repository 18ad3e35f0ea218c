package separate_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"separate"
	"separate/nmf"
	"separate/sound"
	"separate/stereo"
	"separate/stft"
)

// randomModel returns a model of a mix whose stems a, b and c have every third component.
func randomModel(mix sound.Source, s stft.Settings, rank, lags int) *separate.Model {
	random := rand.New(rand.NewPCG(1, 2))
	m := &separate.Model{
		STFT: s, Rate: mix.Format().Rate, Gain: 1, Power: 1, MaskPower: 1.5, Lags: lags, Names: []string{"a", "b", "c"},
		W: nmf.NewMatrix(lags*s.Bins(), rank), H: nmf.NewMatrix(rank, s.Frames(mix.Len())),
	}
	for _, values := range [][]float32{m.W.Data, m.H.Data} {
		for i := range values {
			values[i] = max(random.Float32()-0.3, 0)
		}
	}
	for c := range rank {
		m.Stem = append(m.Stem, c%3)
	}
	return m
}

func threePositions(bins int) []stereo.Position {
	at := func(x, y, z float32) stereo.Position {
		return stereo.Position{slices.Repeat([]float32{x}, bins), slices.Repeat([]float32{y}, bins), slices.Repeat([]float32{z}, bins)}
	}
	return []stereo.Position{at(0.99, 0, 0), at(0, 0.9, 0.1), at(-0.6, 0.5, -0.3)}
}

// anyModel draws a model of seven components.
func anyModel(t *rapid.T, mix sound.Source) *separate.Model {
	m := randomModel(mix, stft.Settings{Size: 64, Hop: 16}, 7, rapid.IntRange(1, 3).Draw(t, "lags"))
	switch kind := rapid.SampledFrom([]string{"masks", "tensor", "stereo"}).Draw(t, "kind"); {
	case kind == "stereo" && mix.Format().Channels == 2:
		m.Stereo = threePositions(m.Bins())
	case kind == "tensor":
		m.Gains = nmf.NewMatrix(mix.Format().Channels, m.Rank())
		for i := range m.Gains.Data {
			m.Gains.Data[i] = float32(i % 4)
		}
	}
	return m
}

func TestMasksAndWHFollowTheirFormulas(t *testing.T) {
	m := randomModel(threeTones(500)[0], stft.Settings{Size: 32, Hop: 8}, 30, 3)
	frames := []int{40, 0, 1, 17}
	masks, wh := m.Masks(frames), m.WH(frames)
	for j, frame := range frames {
		for bin := range m.Bins() {
			var v [3]float64
			for c, stem := range m.Stem {
				for lag := range min(m.Lags, frame+1) {
					v[stem] += m.W.At(lag*m.Bins()+bin, c) * m.H.At(c, frame-lag)
				}
			}
			if got, want := wh.At(bin, j), v[0]+v[1]+v[2]; math.Abs(got-want) > 1e-5 {
				t.Fatalf("WH[%d, %d] is %v, not %v", bin, frame, got, want)
			}
			for stem, mask := range masks {
				want := math.Pow(v[stem], 1.5) / (math.Pow(v[0], 1.5) + math.Pow(v[1], 1.5) + math.Pow(v[2], 1.5))
				if got := mask.At(bin, j); math.Abs(got-want) > 1e-5 {
					t.Fatalf("mask %d at [%d, %d] is %v, not %v", stem, bin, frame, got, want)
				}
			}
		}
	}
}

func TestComponentsAddUpToTheirStem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mix := oddMix(t)
		m := anyModel(t, mix)
		for s, stem := range mustRender(t, m, mix) {
			var components []*sound.Buffer
			for _, c := range m.Components(s) {
				components = append(components, mustRenderTrack(t, m, mix, separate.Track{Components: []int{c}}))
			}
			if e := errorDB(mixOf(components...), stem, mix); !(e < -100) {
				t.Fatalf("the components miss stem %d by %.1f dB", s, e)
			}
			others := mustRenderTrack(t, m, mix, separate.Track{Components: slices.Concat(m.Components((s+1)%3), m.Components((s+2)%3))})
			wantClose(t, "a stem and the mix without it", mixOf(stem, others), mix, -100)
		}
	})
}

func TestASpanEqualsThatOfTheWhole(t *testing.T) {
	mix := mixOf(threeTones(300_000)...) // two blocks
	m := randomModel(mix, stft.Settings{Size: 256, Hop: 100}, 7, 2)
	whole := mustRenderTrack(t, m, mix, separate.Track{Components: []int{4}})
	for _, span := range [][2]int64{{0, 1}, {7, 7}, {255_555, 270_001}, {299_990, 300_000}} {
		got := sound.NewBuffer(mix.Format(), nil)
		if err := m.RenderSpan(t.Context(), mix, []separate.Track{{Components: []int{4}, Writer: got}}, span[0], span[1]); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Samples, whole.Samples[span[0]:span[1]]) {
			t.Errorf("samples %v differ", span)
		}
	}
}

func TestMoreTracksThanOnePassHolds(t *testing.T) {
	mix := mixOf(threeTones(2000)...)
	m := randomModel(mix, stft.Settings{Size: 64, Hop: 16}, 70, 1)
	var tracks []separate.Track
	var components []*sound.Buffer
	for c := range m.Rank() {
		components = append(components, sound.NewBuffer(mix.Format(), nil))
		tracks = append(tracks, separate.Track{Components: []int{c}, Writer: components[c]})
	}
	if err := m.RenderTracks(t.Context(), mix, tracks); err != nil {
		t.Fatal(err)
	}
	wantClose(t, "the sum of the components", mixOf(components...), mix, -100)
}

// With W = 4Y and H = I, WH is exact but for its level.
func TestResynthesisTakesMagnitudesFromWH(t *testing.T) {
	mix := panned(pulsedTone(900, 500, 4), 1, -0.3)
	for power, gain := range map[float64]float64{1: 4, 2: 2} {
		s := stft.Settings{Size: 64, Hop: 16}
		frames := stft.Range(0, s.Frames(mix.Len()))
		m := randomModel(mix, s, len(frames), 1)
		m.Power = power
		y, err := m.Y(mix, frames)
		if err != nil {
			t.Fatal(err)
		}
		m.W, m.H = y, nmf.From(mat.NewDiagDense(len(frames), slices.Repeat([]float64{4}, len(frames))))
		got := mustRenderTrack(t, m, mix, separate.Track{Components: frames, Resynthesis: true})
		wantClose(t, "the resynthesis", got, timesGain(mix, gain), -100)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]float32) error { return errors.New("the disk is full") }

func TestRenderingRefuses(t *testing.T) {
	mix := threeTones(500)[0]
	m := randomModel(mix, stft.Settings{Size: 32, Hop: 8}, 4, 1)
	for want, err := range map[string]error{
		"the disk is full":  m.Render(t.Context(), mix, []sound.Writer{nil, fullDisk{}, nil}),
		"0 writers for 3":   m.Render(t.Context(), mix, nil),
		"another recording": m.RenderTracks(t.Context(), threeTones(900)[0], nil),
		"no such component": m.RenderTracks(t.Context(), mix, []separate.Track{{Components: []int{4}}}),
		"not within":        m.RenderSpan(t.Context(), mix, nil, 400, 501),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckFindsASpoiledModel(t *testing.T) {
	for want, spoil := range map[string]func(*separate.Model){
		"lacks templates":     func(m *separate.Model) { m.H = nil },
		"finite":              func(m *separate.Model) { m.H.Data[3] = float32(math.NaN()) },
		"stems for 3":         func(m *separate.Model) { m.Stem = m.Stem[1:] },
		"none of the model's": func(m *separate.Model) { m.Stem[0] = 3 },
		"learned in":          func(m *separate.Model) { m.Origin = []int{0, 0, 0, 1 << 30} },
		"17 rows":             func(m *separate.Model) { m.Lags = 2 },
		"gains for 1":         func(m *separate.Model) { m.Gains = nmf.NewMatrix(1, 1) },
		"not those of its":    func(m *separate.Model) { m.Stereo = threePositions(17)[1:] },
		"has 5 bins":          func(m *separate.Model) { m.Stereo = threePositions(5) },
		"mask power":          func(m *separate.Model) { m.MaskPower = 0 },
	} {
		m := randomModel(threeTones(500)[0], stft.Settings{Size: 32, Hop: 8}, 4, 1)
		spoil(m)
		if err := m.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type discard struct{}

func (discard) Write([]float32) error { return nil }

// fourMinutes returns stereo noise at 44.1 kHz.
func fourMinutes() *sound.Buffer {
	random := rand.New(rand.NewPCG(3, 4))
	mix := sound.NewBuffer(sound.Format{Rate: 44100, Channels: 2}, make([]float32, 2*240*44100))
	for i := range mix.Samples {
		mix.Samples[i] = random.Float32() - 0.5
	}
	return mix
}

// BenchmarkRender makes three stems of four minutes of stereo, at rank 64.
func BenchmarkRender(b *testing.B) {
	mix := fourMinutes()
	m := randomModel(mix, stft.Default(44100), 64, 1)
	for _, name := range []string{"masks", "stereo"} {
		if name == "stereo" {
			m.Stereo = threePositions(m.Bins())
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := m.Render(b.Context(), mix, []sound.Writer{discard{}, discard{}, discard{}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
