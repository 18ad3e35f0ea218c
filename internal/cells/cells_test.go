package cells

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"separate/audiofile"
	"separate/internal/nn"
	"separate/internal/pinned"
	_ "separate/internal/seeded"
	"separate/sound"
	"separate/stft"
)

type fataler interface{ Fatal(...any) }

// featuresOf reads a span, or with an empty one all of the recording.
func featuresOf(t fataler, mix sound.Source, span Span) *nn.Tensor {
	spec, err := stft.New(mix, stft.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	if span.Len() == 0 {
		span = Whole(spec)
	}
	x, err := Read(spec, span)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestNeitherTheCutNorTheLevelMatters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := sound.Format{Rate: rapid.SampledFrom([]int{300, 2000, 4000}).Draw(t, "rate"), Channels: rapid.IntRange(1, 3).Draw(t, "channels")}
		mix, louder := sound.NewBuffer(f, nil), sound.NewBuffer(f, nil)
		random, gain := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.Float32Range(0.001, 1000).Draw(t, "gain")
		for i := range 3 * f.Rate * f.Channels {
			x := float32(random.NormFloat64() * math.Sin(float64(i)/float64(f.Rate)))
			mix.Samples, louder.Samples = append(mix.Samples, x), append(louder.Samples, gain*x)
		}
		whole := featuresOf(t, mix, Span{})
		from := Step * rapid.IntRange(0, whole.Frames/Step-1).Draw(t, "step")
		part := featuresOf(t, louder, Span{from, from + Step})
		for i := range Step {
			if !slices.EqualFunc(part.Frame(i), whole.Frame(from+i), func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.02 }) {
				t.Fatalf("frame %d differs", from+i)
			}
		}
	})
}

// A steady tone turns by its distance from the bin's centre, a quarter turn for each bin, and does not bend.
func TestAToneShowsItsExactFrequencyAndPlace(t *testing.T) {
	const rate, bin, off = 22050, 40, 0.3
	mix := sound.NewBuffer(sound.Format{Rate: rate, Channels: 2}, nil)
	for i := range 2 * rate {
		mix.Samples = append(mix.Samples, float32(math.Sin(2*math.Pi*(bin+off)*float64(i)/2048)), 0)
	}
	cell := featuresOf(t, mix, Span{}).Frame(40)[bin*Features:]
	sin, cos := math.Sincos(off * math.Pi / 2)
	for feature, want := range map[int]float64{Turn: cos, Turn + 1: sin, Bend: 1, Bend + 1: 0, Slope: -1, Direction: 2} {
		if math.Abs(float64(cell[feature])-want) > 0.01 {
			t.Errorf("feature %d is %v, want %v", feature, cell[feature], want)
		}
	}
}

func TestSplitCoversTheSpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := Step * rapid.IntRange(0, 99).Draw(t, "from")
		span := Span{from, from + Step*rapid.IntRange(1, 300).Draw(t, "steps")}
		parts := span.Split(rapid.IntRange(Step, 900).Draw(t, "length"))
		if !slices.Equal(Frames(parts...), Frames(span)) || slices.ContainsFunc(parts, func(p Span) bool { return p.Len() == 0 || p.From%Step != 0 }) {
			t.Fatalf("%v became %v", span, parts)
		}
	})
}

// The namer and the refiner are trained on these features, so one that moves needs new networks.
func TestPinnedFeatures(t *testing.T) {
	mix, err := audiofile.Open(t.Context(), "../../testdata/mix.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	x, figures := featuresOf(t, mix, Span{}), make([]pinned.Figure, 2*Features)
	for i := range Features {
		figures[2*i].Name, figures[2*i+1].Name = fmt.Sprintf("%d/mean", i), fmt.Sprintf("%d/size", i)
	}
	for frame := range x.Frames {
		for i, v := range x.Frame(frame) {
			figures[i%Features*2].Value += float64(v) / float64(x.Frames*Rows)
			figures[i%Features*2+1].Value += math.Abs(float64(v)) / float64(x.Frames*Rows)
		}
	}
	pinned.Check(t, "testdata/pinned.txt", 0.005, figures)
}
