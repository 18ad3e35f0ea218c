package pitch_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"

	"separate/internal/pitch"
	"separate/matrix"
)

const rate, size, binHz = 22050, 2048, 22050.0 / 2048

// spectrumOf returns the magnitudes of one Hann frame of a signal.
func spectrumOf(signal func(seconds float64) float64) []float32 {
	x := make([]float64, size)
	for i := range x {
		x[i] = signal(float64(i) / rate)
	}
	var spectrum []float32
	for _, c := range fourier.NewFFT(size).Coefficients(nil, window.Hann(x)) {
		spectrum = append(spectrum, float32(cmplx.Abs(c)))
	}
	return spectrum
}

func tone(midi float64, harmonics ...float64) []float32 {
	return spectrumOf(func(t float64) (x float64) {
		for h, a := range harmonics {
			x += a * math.Sin(2*math.Pi*float64(h+1)*pitch.Hz(midi)*t)
		}
		return x
	})
}

func TestOfNamesTones(t *testing.T) {
	timbres := map[string][]float64{
		"sine":             {1},
		"sawtooth":         {1, 0.5, 0.33, 0.25, 0.2, 0.17},
		"odd harmonics":    {1, 0, 0.7, 0, 0.4},
		"weak fundamental": {0.15, 1, 0.8, 0.4, 0.3},
	}
	for name, harmonics := range timbres {
		for midi := 36.0; midi <= 90; midi++ {
			if got, pitched := pitch.Of(tone(midi, harmonics...), binHz); !pitched || math.Abs(got-midi) > 0.3 {
				t.Errorf("%s at %v: got %.2f, pitched %v", name, midi, got, pitched)
			}
		}
	}
}

func TestNoiseAndSilenceHaveNoPitch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := spectrumOf(func(float64) float64 { return random.NormFloat64() })
	for _, spectrum := range [][]float32{noise, make([]float32, 100), nil} {
		if midi, pitched := pitch.Of(spectrum, binHz); pitched {
			t.Errorf("heard %v", midi)
		}
	}
}

func TestTuning(t *testing.T) {
	for _, want := range []float64{-0.4, -0.15, 0, 0.3} {
		var data []float32
		for _, midi := range []float64{55, 60, 64, 69, 74} {
			data = append(data, tone(midi+want, 1, 0.5, 0.3)...)
		}
		if got := pitch.Tuning(data, size/2+1, binHz); math.Abs(got-want) > 0.03 {
			t.Errorf("got %.3f, want %v", got, want)
		}
	}
}

func TestCombHasItsPitch(t *testing.T) {
	for midi := 40.0; midi < 96; midi += 5 {
		if got, _ := pitch.Of(pitch.Generic(pitch.Hz(midi), binHz, 1025), binHz); math.Abs(got-midi) > 0.2 {
			t.Errorf("the comb of %v sounds like %.2f", midi, got)
		}
	}
}

func ExampleName() {
	fmt.Println(pitch.Name(pitch.MIDI(261.6)), pitch.Name(42), pitch.Name(0))
	// Output: C4 F#2 C-1
}

func TestAPeakKeepsItsFrequencyInOtherBins(t *testing.T) {
	peak, hz := matrix.New(101, 1), make([]float64, 101)
	for row := range hz {
		hz[row] = 10 * float64(row)
	}
	peak.Data[43] = 1
	for _, binHz := range []float64{2.5, 10, 21.5, 80} {
		var moment, mass float64
		for bin, v := range pitch.Resample(peak, hz, binHz, int(1000/binHz)+1).Data {
			moment, mass = moment+float64(v)*float64(bin)*binHz, mass+float64(v)
		}
		if !(math.Abs(moment/mass-430) < 0.1) {
			t.Errorf("in bins of %v Hz the peak is at %v", binHz, moment/mass)
		}
	}
}
