package figures

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/plot"
	"separate/nmf"
	"separate/record"
	"separate/sound"
	"separate/stft"
)

// The melody's notes, each a third of its length: A3, E4 and C5.
var melodyHz = []float64{220, 329.63, 523.25}

func melody(seconds, gain float64) *sound.Buffer {
	const rate = 8000
	n := int(seconds * rate / 3)
	mix := sound.NewBuffer(sound.Format{Rate: rate, Channels: 2}, nil)
	for _, hz := range melodyHz {
		for i := range n {
			phase := 2 * math.Pi * hz * float64(i) / rate
			v := float32(gain * math.Sin(math.Pi*float64(i)/float64(n)) * (math.Sin(phase) + math.Sin(2*phase)/2 + math.Sin(3*phase)/4))
			mix.Samples = append(mix.Samples, v, v/2)
		}
	}
	return mix
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func overviewOf(t testing.TB, mix sound.Source, options separate.Options) *Overview {
	t.Helper()
	options.Fit.Iterations = 25
	m, err := separate.Learn(t.Context(), mix, options)
	check(t, err)
	o, err := NewOverview(t.Context(), mix, m, new(m.Record(record.Run{})))
	check(t, err)
	return o
}

func argmax(values []float32) int { return slices.Index(values, peak(values)) }

func TestNotesAreWhereTheAxesSay(t *testing.T) {
	for name, test := range map[string]struct {
		seconds float64
		options separate.Options
	}{
		"short":                    {2, separate.Options{Rank: 3}},
		"more frames than columns": {12, separate.Options{Rank: 3, STFT: stft.Settings{Size: 512, Hop: 12}}},
		"power":                    {2, separate.Options{Rank: 3, Power: 2}},
		"tensor":                   {2, separate.Options{Rank: 3, Tensor: true}},
	} {
		t.Run(name, func(t *testing.T) {
			o := overviewOf(t, melody(test.seconds, 0.3), test.options)
			for note, c := range o.Components {
				column := o.Y.Cols * (2*note + 1) / 6
				for what, spectrum := range map[string][]float32{
					"Y": o.Y.Col(column), "WH": o.wh.Col(column), "stem": o.Stems[note].Spectrogram.Col(column), "template": c.Template,
				} {
					if hz := o.bands.centres()[argmax(spectrum)]; math.Abs(hz-melodyHz[note]) > o.Model.Hz(1) {
						t.Errorf("note %d: %s peaks at %.0f Hz, want %.0f", note, what, hz, melodyHz[note])
					}
				}
				band := argmax(o.Y.Col(column))
				if y, wh, share := o.Y.At(band, column), o.wh.At(band, column), o.Stems[note].Mask.At(band, column); math.Abs(wh/y-1) > 0.1 || share < 0.95 {
					t.Errorf("note %d: Y is %.3f, WH %.3f and its mask %.3f", note, y, wh, share)
				}
				want := test.seconds * float64(2*note+1) / 6
				if got := o.columnTimes(len(c.Activation))[argmax(c.Activation)]; math.Abs(got-want) > 0.02*test.seconds {
					t.Errorf("note %d: its activation peaks at %.2f s, want %.2f", note, got, want)
				}
			}
		})
	}
}

func TestMasksAddUpToOne(t *testing.T) {
	for _, rank := range []int{1, 3, 2*detailedStems + 1} {
		o := overviewOf(t, melody(2, 0.3), separate.Options{Rank: rank})
		for i := range o.Stems[0].Mask.Data {
			var sum float32
			for _, s := range o.Stems {
				sum += s.Mask.Data[i]
			}
			if math.Abs(float64(sum)-1) > 1e-3 {
				t.Fatalf("rank %d: the masks of cell %d add up to %v", rank, i, sum)
			}
		}
	}
}

func TestPianoRollShowsTheMelody(t *testing.T) {
	o := overviewOf(t, melody(2, 0.3), separate.Options{Rank: 3})
	const low = 48
	pitched, _ := o.strokes()
	levels, ramps := o.roll(pitched, low, 84, isBlack)
	for note, key := range []int{57, 64, 72} {
		column := levels.Cols * (2*note + 1) / 6
		row := argmax(levels.Col(column))
		if low+row != key || *ramps[column*levels.Rows+row] != *plot.Tint(plot.Color(note)) {
			t.Errorf("note %d is at key %d, want %d in its stem's colour", note, low+row, key)
		}
	}
}

func TestWhichPicturesAModelGets(t *testing.T) {
	tones := melody(1, 0.3)
	for name, test := range map[string]struct {
		mix     sound.Source
		options separate.Options
		extra   []string
	}{
		"rank 100":        {tones, separate.Options{Rank: 100}, []string{"piano-roll"}},
		"tensor and lags": {tones, separate.Options{Rank: 3, Tensor: true, Fit: nmf.Settings{Lags: 4}}, []string{"piano-roll", "gains"}},
		"silence":         {melody(1, 0), separate.Options{Rank: 2}, nil},
		"one sample":      {sound.Passage(tones, 500, 501), separate.Options{Rank: 1}, nil},
		"three bins":      {tones, separate.Options{Rank: 1, STFT: stft.Settings{Size: 4}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var extra []string
			for _, p := range overviewOf(t, test.mix, test.options).Pictures() {
				if !slices.Contains([]string{"factorisation", "templates", "activations", "approximation", "stems", "loss"}, p.Name) {
					extra = append(extra, p.Name)
				}
				var file bytes.Buffer
				check(t, p.Figure.Write(&file, plot.SVG))
				if bytes.Contains(file.Bytes(), []byte("NaN,")) || bytes.Contains(file.Bytes(), []byte(`"NaN"`)) {
					t.Errorf("%s has a coordinate that is NaN", p.Name)
				}
			}
			if !slices.Equal(extra, test.extra) {
				t.Errorf("the optional pictures are %q, want %q", extra, test.extra)
			}
		})
	}
}

func TestDroppedComponentsComeLastInGray(t *testing.T) {
	o := overviewOf(t, melody(1, 0.3), separate.Options{Rank: 3})
	m, err := o.Model.Regroup(separate.Drop([]int{0}))
	check(t, err)
	o, err = NewOverview(t.Context(), o.Mix, m, new(m.Record(record.Run{})))
	check(t, err)
	want := []plot.Key{{Name: "stem2", Color: plot.Color(0)}, {Name: "stem3", Color: plot.Color(1)}, {Name: "dropped", Color: plot.Gray}}
	if o.Components[2].Number != 1 || !slices.Equal(o.keys(), want) {
		t.Errorf("the last component is %d and the legend %v", o.Components[2].Number, o.keys())
	}
}

func TestOverviewIgnoresLevelAndThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	loud := overviewOf(t, melody(2, 0.25), separate.Options{Rank: 3})
	runtime.GOMAXPROCS(4)
	quiet := overviewOf(t, melody(2, 0x1p-20), separate.Options{Rank: 3})
	if !slices.Equal(loud.Y.Data, quiet.Y.Data) {
		t.Error("Y differs")
	}
	for i, v := range loud.wh.Data {
		if math.Abs(float64(v-quiet.wh.Data[i])) > 1e-4 {
			t.Fatalf("WH is %v when loud and %v when quiet", v, quiet.wh.Data[i])
		}
	}
}

func TestTimeTicks(t *testing.T) {
	for span, want := range map[plot.Span][]string{
		{Min: 0, Max: 2}:       {"0", "0.5", "1", "1.5", "2"},
		{Min: 30.5, Max: 45}:   {"35", "40", "45"},
		{Min: 0, Max: 60 * 60}: {"0:00", "20:00", "40:00", "1:00:00"},
		{Min: 150, Max: 151}:   {"2:30", "2:30.2", "2:30.4", "2:30.6", "2:30.8", "2:31"},
	} {
		var got []string
		for _, tick := range TimeAxis(span, 5).Ticks {
			got = append(got, tick.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %q, want %q", span, got, want)
		}
	}
}

func TestOverviewCanBeCancelled(t *testing.T) {
	o := overviewOf(t, melody(1, 0.3), separate.Options{Rank: 1})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := NewOverview(ctx, o.Mix, o.Model, new(o.Model.Record(record.Run{}))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPictures(b *testing.B) {
	o := overviewOf(b, melody(60, 0.3), separate.Options{Rank: 8})
	for b.Loop() {
		for _, p := range o.Pictures() {
			check(b, p.Figure.Write(io.Discard, plot.PNG))
		}
	}
}

func TestCombsThatAreNotPlayedStayLow(t *testing.T) {
	mix, err := audiofile.Open(t.Context(), "../../../../testdata/melody.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	m, err := separate.Learn(t.Context(), mix, separate.Options{Pitches: []int{60, 61, 64, 65, 67}})
	if err != nil {
		t.Fatal(err)
	}
	o, err := NewOverview(t.Context(), mix, m, new(m.Record(record.Run{})))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range o.Components {
		if played := c.Note != "C#4" && c.Note != "F4"; played != (peak(c.Activation) > 0.25) {
			t.Errorf("the row of %s reaches %.2f", c.Note, peak(c.Activation))
		}
	}
}
