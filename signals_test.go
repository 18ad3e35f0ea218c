package separate_test

import (
	"context"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"separate"
	"separate/audiofile"
	"separate/sound"
)

const toneRate = 8000

// pulsedTone returns a tone of three harmonics that swells so many times a second.
func pulsedTone(length int, hz, pulses float64) []float32 {
	samples := make([]float32, length)
	for n := range samples {
		t := float64(n) / toneRate
		swell, phase := max(math.Cos(2*math.Pi*pulses*t), 0), 2*math.Pi*hz*t
		samples[n] = float32(0.2 * swell * swell * (math.Cos(phase) + 0.5*math.Cos(2*phase) + 0.3*math.Cos(3*phase)))
	}
	return samples
}

// panned returns a recording with the samples at a gain in each channel.
func panned(samples []float32, gains ...float32) *sound.Buffer {
	b := sound.NewBuffer(sound.Format{Rate: toneRate, Channels: len(gains)}, make([]float32, 0, len(samples)*len(gains)))
	for _, x := range samples {
		for _, gain := range gains {
			b.Samples = append(b.Samples, gain*x)
		}
	}
	return b
}

// threeTones returns A3, C#5 and G5, from low to high.
func threeTones(length int) []*sound.Buffer {
	return []*sound.Buffer{
		panned(pulsedTone(length, 220, 0.9), 1), panned(pulsedTone(length, 554.4, 1.4), 1), panned(pulsedTone(length, 784, 2.3), 1),
	}
}

func mixOf(parts ...*sound.Buffer) *sound.Buffer {
	mix := sound.NewBuffer(parts[0].Format(), make([]float32, len(parts[0].Samples)))
	for _, part := range parts {
		for i, x := range part.Samples {
			mix.Samples[i] += x
		}
	}
	return mix
}

func timesGain(b *sound.Buffer, gain float64) *sound.Buffer {
	scaled := sound.NewBuffer(b.Format(), make([]float32, len(b.Samples)))
	for i, x := range b.Samples {
		scaled.Samples[i] = float32(float64(x) * gain)
	}
	return scaled
}

// oddMix draws tones over noise in one of the odd states that recordings come in.
func oddMix(t *rapid.T) *sound.Buffer {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	length := rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(500, 6000)).Draw(t, "length")
	pans := rapid.SampledFrom([][2][]float32{
		{{1}, {1}}, {{1, 0.2}, {0.3, 1}}, {{1, 1}, {1, 1}}, {{1, -1}, {1, -1}}, {{0, 1}, {0, 1}}, {{1, 0, 0.5}, {0.1, 1, -1}},
	}).Draw(t, "pans")
	low, high := pulsedTone(length, 200, 3), pulsedTone(length, 930, 5)
	offset := rapid.SampledFrom([]float32{0, 0.3}).Draw(t, "offset")
	for n := range low {
		low[n] += offset + 0.01*float32(random.NormFloat64())
	}
	if rapid.Bool().Draw(t, "gap") {
		clear(low[length/3 : 2*length/3])
		clear(high[length/3 : 2*length/3])
	}
	return mixOf(panned(low, pans[0]...), panned(high, pans[1]...))
}

// errorDB returns the energy of got − want relative to that of ref: NaN if got
// is not finite or of another length.
func errorDB(got, want, ref *sound.Buffer) float64 {
	if len(got.Samples) != len(want.Samples) {
		return math.NaN()
	}
	var wrong, energy float64
	for i, x := range want.Samples {
		d := float64(got.Samples[i]) - float64(x)
		wrong += d * d
		energy += float64(ref.Samples[i]) * float64(ref.Samples[i])
	}
	return 10 * math.Log10(wrong/energy)
}

func wantClose(t rapid.TB, what string, got, want *sound.Buffer, dB float64) {
	t.Helper()
	if e := errorDB(got, want, want); !(e < dB) {
		t.Fatalf("%s: the error is %.1f dB, and should be under %v", what, e, dB)
	}
}

func mustLoad(t rapid.TB, path string) *sound.Buffer {
	t.Helper()
	file, err := audiofile.Open(context.Background(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	b, err := sound.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func mustLearn(t rapid.TB, mix sound.Source, o separate.Options) *separate.Model {
	t.Helper()
	m, err := separate.Learn(context.Background(), mix, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustRender(t rapid.TB, m *separate.Model, mix sound.Source) []*sound.Buffer {
	t.Helper()
	stems, writers := make([]*sound.Buffer, len(m.Names)), make([]sound.Writer, len(m.Names))
	for i := range stems {
		stems[i] = sound.NewBuffer(mix.Format(), nil)
		writers[i] = stems[i]
	}
	if err := m.Render(context.Background(), mix, writers); err != nil {
		t.Fatal(err)
	}
	return stems
}

func mustRenderTrack(t rapid.TB, m *separate.Model, mix sound.Source, track separate.Track) *sound.Buffer {
	t.Helper()
	out := sound.NewBuffer(mix.Format(), nil)
	track.Writer = out
	if err := m.RenderTracks(context.Background(), mix, []separate.Track{track}); err != nil {
		t.Fatal(err)
	}
	return out
}
