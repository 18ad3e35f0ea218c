package metric

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/matrix"
	"separate/sound"
)

func stem(name string, channels int, samples []float32) Stem {
	return Stem{name, sound.NewBuffer(sound.Format{Rate: 8000, Channels: channels}, samples)}
}

func noise(seed uint64, n int) []float32 {
	r, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

func blend(a float32, x []float32, b float32, y []float32) []float32 {
	sum := make([]float32, len(x))
	for i := range sum {
		sum[i] = a*x[i] + b*y[i]
	}
	return sum
}

func compare(t testing.TB, truths, stems []Stem) Table {
	t.Helper()
	table, err := Compare(t.Context(), truths, stems, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func near(a, b Scores, within float64) bool {
	return max(math.Abs(a.SISDR-b.SISDR), math.Abs(a.Gain-b.Gain), math.Abs(a.SDR-b.SDR), math.Abs(a.SIR-b.SIR), math.Abs(a.SAR-b.SAR)) <= within
}

// A reference is what testdata/reference.py wrote.
type reference struct {
	Medians  []float64
	Channels int
	Pairing  []int
	Scores   []Scores
}

func load(t *testing.T, name string, level float32) (want reference, truths, stems []Stem) {
	t.Helper()
	text, errText := os.ReadFile("testdata/" + name + ".json")
	raw, errRaw := os.ReadFile("testdata/" + name + ".s16")
	if err := errors.Join(errText, errRaw, json.Unmarshal(text, &want)); err != nil {
		t.Fatal(err)
	}
	samples := make([]float32, len(raw)/2)
	for i := range samples {
		samples[i] = level * float32(int16(binary.LittleEndian.Uint16(raw[2*i:])))
	}
	n := len(want.Scores)
	for part := range slices.Chunk(samples, len(samples)/(2*n)) {
		truths = append(truths, stem("", want.Channels, part))
	}
	return want, truths[:n], truths[n:]
}

func TestAgreesWithMirEval(t *testing.T) {
	for _, name := range []string{"mono", "stereo"} {
		for _, level := range []float32{1e-10, 1.0 / 32768, 1e6} {
			want, truths, stems := load(t, name, level)
			table := compare(t, truths, stems)
			pairing := table.Pair(func(s Scores) float64 { return s.SIR })
			if !slices.Equal(pairing, want.Pairing) {
				t.Fatalf("%s: pairing %v, want %v", name, pairing, want.Pairing)
			}
			for i, j := range pairing {
				if !near(table[i][j], want.Scores[i], 0.001) {
					t.Errorf("%s at level %g, stem %d: %+v, want %+v", name, level, i, table[i][j], want.Scores[i])
				}
			}
		}
	}
}

// Silence around the recordings changes no score. Here it puts them across the edge of two stretches.
func TestMedianSDRAgreesWithMirEvalsFrames(t *testing.T) {
	const second = 1500
	for _, name := range []string{"mono", "stereo"} {
		want, truths, stems := load(t, name, 1)
		all := slices.Concat(truths, matrix.Pick(stems, want.Pairing))
		for i, s := range all {
			all[i].Source = sound.NewBuffer(sound.Format{Rate: second, Channels: want.Channels}, s.Source.(*sound.Buffer).Samples)
		}
		clear(all[0].Source.(*sound.Buffer).Samples[second*want.Channels:][:second*want.Channels])
		got, err := MedianSDR(t.Context(), all[:len(truths)], all[len(truths):])
		if err != nil || !floats.EqualApprox(got, want.Medians, 1e-5) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want.Medians)
		}
	}
}

func TestAMeterGivesTheGainOfCompare(t *testing.T) {
	a, b := noise(1, 9000), noise(2, 9000)
	truths, estimate := []Stem{stem("a", 2, a), stem("b", 2, b)}, blend(2, a, 0.3, b)
	m, err := NewMeter(truths[0], Stem{"mix", sound.Sum(truths[0], truths[1])})
	for block := range slices.Chunk(estimate, 700) {
		err = errors.Join(err, m.Write(block))
	}
	if want := compare(t, truths, []Stem{stem("e", 2, estimate)})[0][0].Gain; err != nil || math.Abs(m.Gain()-want) > 1e-4 {
		t.Errorf("got %v, %v; want %v", m.Gain(), err, want)
	}
}

func TestMixturesAreFoundAmongTrueStems(t *testing.T) {
	a, b, c, hiss := noise(1, 9000), noise(2, 9000), noise(3, 9000), noise(4, 9000)
	backing := blend(1, a, 0.1, b) // a is nearly all of it
	for name, test := range map[string]struct {
		signals [][]float32
		want    []int
	}{
		"none":                {[][]float32{a, b, c}, nil},
		"leakage":             {[][]float32{a, b, blend(1, c, 0.5, blend(1, a, 1, b))}, nil},
		"louder, with noise":  {[][]float32{blend(2, blend(1, a, 1, b), 0.3, hiss), a, b}, []int{0}},
		"a mix and a backing": {[][]float32{a, backing, b, blend(1, backing, 0.1, c), c}, []int{1, 3}},
	} {
		var truths []Stem
		for _, samples := range test.signals {
			truths = append(truths, stem("", 1, samples))
		}
		if got, err := Mixtures(t.Context(), truths); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, test.want)
		}
	}
}

func TestStretchesJoin(t *testing.T) {
	want, truths, stems := load(t, "mono", 1)
	for _, side := range [][]Stem{truths, stems} {
		for i, s := range side {
			samples, long := s.Source.(*sound.Buffer).Samples, make([]float32, 150*block)
			copy(long[(len(long)-len(samples))/2:], samples)
			side[i] = stem("", 1, long)
		}
	}
	table := compare(t, truths, stems)
	for i, j := range want.Pairing {
		if !near(table[i][j], want.Scores[i], 0.001) {
			t.Errorf("stem %d: %+v, want %+v", i, table[i][j], want.Scores[i])
		}
	}
}

func TestThreadsDoNotMatter(t *testing.T) {
	_, truths, stems := load(t, "mono", 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := compare(t, truths, stems)
	runtime.GOMAXPROCS(4)
	if four := compare(t, truths, stems); !reflect.DeepEqual(one, four) {
		t.Errorf("one thread: %v, four: %v", one, four)
	}
}

func TestPerfectAndSilentStems(t *testing.T) {
	for _, n := range []int{2000, block, block + 1} {
		a, b := stem("a", 1, noise(1, n)), stem("b", 1, noise(2, n))
		table := compare(t, []Stem{a, b}, []Stem{a, stem("silent", 1, make([]float32, n))})
		for i, want := range []float64{Ceiling, -Ceiling} {
			if s := table[i][i]; s.SISDR != want || s.SDR != want || s.SIR != want || s.SAR != want {
				t.Errorf("%d samples: %+v, want %v throughout", n, s, want)
			}
		}
	}
}

// A panned stem has channels that are multiples of each other, or a dead one.
// They span what its mono signal spans, so the leak is known.
func TestPannedStems(t *testing.T) {
	const n = 40000
	pan := func(x []float32, left, right float32) (out []float32) {
		for _, v := range x {
			out = append(out, left*v, right*v)
		}
		return out
	}
	a, b := pan(noise(1, n), 1, 0), pan(noise(2, n), math.Sqrt2/2, math.Sqrt2/2)
	table := compare(t, []Stem{stem("a", 2, a), stem("b", 2, b)}, []Stem{stem("", 2, blend(1, a, 0.1, b)), stem("", 2, blend(0.1, a, 1, b))})
	for i := range table {
		if s := table[i][i]; math.Abs(s.SIR-20) > 0.2 || math.Abs(s.SDR-20) > 0.2 || s.SAR != Ceiling {
			t.Errorf("stem %d: %+v, want SDR and SIR of 20 dB and no artefacts", i, s)
		}
	}
}

func TestDegenerateStemsHaveScores(t *testing.T) {
	tone := make([]float32, 5000)
	for i := range tone {
		tone[i] = float32(math.Sin(0.1*float64(i)) * math.Pow(math.Sin(math.Pi*float64(i)/5000), 4))
	}
	for name, x := range map[string][]float32{"one sample": {1}, "a smooth tone": tone, "constant": slices.Repeat([]float32{1}, 5000)} {
		twins := []Stem{stem("a", 1, x), stem("b", 1, x)}
		if s := compare(t, twins, twins)[0][0]; !(s.SDR > 80 && s.SAR > 80) {
			t.Errorf("%s against itself: %+v", name, s)
		}
	}
}

func TestGainIsOverTheGivenMix(t *testing.T) {
	a, b := noise(1, 9000), noise(2, 9000)
	mix := stem("mix", 1, blend(1, a, 0.5, b))
	table, err := Compare(t.Context(), []Stem{stem("a", 1, a)}, []Stem{stem("", 1, blend(1, a, 0.05, b))}, &mix)
	if err != nil || math.Abs(table[0][0].Gain-20) > 0.1 {
		t.Errorf("got %+v, %v; want a gain of 20 dB", table, err)
	}
}

func TestManyStemsHaveOnlySISDR(t *testing.T) {
	var truths []Stem
	for i := range MaxSignals + 1 {
		truths = append(truths, stem("", 1, noise(uint64(i), 100)))
	}
	if s := compare(t, truths, truths)[3][3]; s.SISDR != Ceiling || !math.IsNaN(s.SDR) {
		t.Errorf("got %+v", s)
	}
}

func TestRefusals(t *testing.T) {
	x := noise(1, 100)
	good := stem("good.wav", 1, x)
	fast := Stem{"fast.wav", sound.NewBuffer(sound.Format{Rate: 16000, Channels: 1}, x)}
	for want, c := range map[string][2][]Stem{
		"no stems to score": {{good}},
		"fast.wav has 16000 Hz but good.wav has 8000 Hz":          {{good}, {fast}},
		"wide.wav has 2 but good.wav has 1":                       {{good}, {stem("wide.wav", 2, x)}},
		"short.wav has 80 samples (0.010 s) but good.wav has 100": {{good}, {stem("short.wav", 1, x[:80])}},
		"rest.wav is silent":                                      {{stem("rest.wav", 1, make([]float32, 100))}, {good}},
		"bad.wav has samples that are not finite":                 {{good}, {stem("bad.wav", 1, append(x[:99:99], float32(math.NaN())))}},
		"no true stems": {},
	} {
		if _, err := Compare(t.Context(), c[0], c[1], nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Compare(ctx, []Stem{good}, []Stem{good}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestAStemsScoresDoNotDependOnTheOtherStems(t *testing.T) {
	a, b := noise(1, 9000), noise(2, 9000)
	truths := []Stem{stem("a", 1, a), stem("b", 1, b)}
	stems := []Stem{stem("", 1, noise(3, 9000)), stem("", 1, blend(0.1, a, 1, b)), stem("", 1, blend(1, a, 0.2, b))}
	more, equal, fewer := compare(t, truths, stems), compare(t, truths, stems[1:]), compare(t, truths, stems[1:2])
	if more[1][1] != equal[1][0] || fewer[1][0] != equal[1][0] {
		t.Errorf("got %+v, %+v and %+v", more[1][1], equal[1][0], fewer[1][0])
	}
	by := func(s Scores) float64 { return s.SISDR }
	if !slices.Equal(more.Pair(by), []int{2, 1}) || !slices.Equal(fewer.Pair(by), []int{-1, 0}) {
		t.Errorf("paired as %v and %v", more.Pair(by), fewer.Pair(by))
	}
}

func TestPairIsTheBestPermutation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 6).Draw(t, "stems")
		table := Table(grid[Scores](n, n))
		for i := range n * n {
			table[i/n][i%n].SISDR = float64(rapid.IntRange(-Ceiling, Ceiling).Draw(t, "score"))
		}
		sum := func(stems []int) (total float64) {
			for i, j := range stems {
				total += table[i][j].SISDR
			}
			return total
		}
		got := table.Pair(func(s Scores) float64 { return s.SISDR })
		if len(slices.Compact(slices.Sorted(slices.Values(got)))) != n {
			t.Fatalf("%v uses a stem twice", got)
		}
		for _, other := range combin.Permutations(n, n) {
			if sum(other) > sum(got) {
				t.Fatalf("%v beats %v", other, got)
			}
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, n := range []int{4, 16} {
		b.Run(fmt.Sprintf("%d stems", n), func(b *testing.B) {
			var stems []Stem
			for i := range 2 * n {
				stems = append(stems, stem("", 1, noise(uint64(i), 441000)))
			}
			b.ReportAllocs()
			for b.Loop() {
				compare(b, stems[:n], stems[n:])
			}
		})
	}
}
