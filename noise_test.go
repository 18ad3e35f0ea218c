package separate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"separate"
	"separate/sound"
)

// signal returns so many seconds of one channel.
func signal(f sound.Format, seconds float64, at func(t float64) float64) *sound.Buffer {
	b := sound.NewBuffer(sound.Format{Rate: f.Rate, Channels: 1}, nil)
	for i := range int(seconds * float64(f.Rate)) {
		b.Samples = append(b.Samples, float32(at(float64(i)/float64(f.Rate))))
	}
	return b
}

func hiss(f sound.Format, seconds, level float64, seed uint64) *sound.Buffer {
	random := rand.New(rand.NewPCG(seed, 2))
	return signal(f, seconds, func(float64) float64 { return level * random.NormFloat64() })
}

func hum(f sound.Format, seconds, level float64) *sound.Buffer {
	return signal(f, seconds, func(t float64) float64 { return level * (math.Sin(2*math.Pi*50*t) + math.Sin(2*math.Pi*150*t)) })
}

// rumble returns noise that falls by 6 dB an octave from about 100 Hz on, at a level that may change.
func rumble(f sound.Format, seconds float64, level func(t float64) float64) *sound.Buffer {
	random, last := rand.New(rand.NewPCG(3, 4)), 0.0
	return signal(f, seconds, func(t float64) float64 {
		last = 0.97*last + 0.25*random.NormFloat64()
		return level(t) * last
	})
}

// cleaned returns the model under an example of noise, and the dB by which the rest is nearer to the clean sound than the mix is.
func cleaned(t *testing.T, mix, clean *sound.Buffer, name string, example sound.Source) (*separate.Model, float64) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs many fits")
	}
	m := mustLearn(t, mix, separate.Options{Examples: []separate.Example{{Name: name, Source: example}}})
	return m, errorDB(mix, clean, clean) - errorDB(mustRender(t, m, mix)[1], clean, clean)
}

func TestSteadyNoiseIsTakenOutWhateverItsNameAndLevel(t *testing.T) {
	_, _, load := trio(t)
	clean := replayed(load("stems/flute"), 6, 0, 1)
	f := clean.Format()
	for name, noise := range map[string][2]*sound.Buffer{
		"tape":  {hiss(f, 6, 0.03, 1), hiss(f, 2, 0.03, 2)},
		"mains": {hum(f, 6, 0.03), hum(f, 2, 0.03)},
	} {
		for _, level := range []float64{1, 30, 0.03} { // an example may have been normalised, or the mix
			m, gain := cleaned(t, mixOf(clean, noise[0]), clean, name, timesGain(noise[1], level))
			if m.Instrument(0) != "noise" || len(m.Components(0)) != 1 || gain < 8 {
				t.Errorf("the %s at %v times its level is called %q, has %d components and gains %.1f dB", name, level, m.Instrument(0), len(m.Components(0)), gain)
			}
		}
	}
}

func TestANoiseExampleIsWhatMostOfItIs(t *testing.T) {
	stereo, _, _ := trio(t)
	clean := replayed(stereo, 6, 0, 1)
	f := clean.Format()
	mix := mixOf(clean, hiss(f, 6, 0.03, 1))
	_, best := cleaned(t, mix, clean, "noise", hiss(f, 1, 0.03, 2))
	quarter := f.Rate / 4
	for flaw, spoil := range map[string]func(x []float32){
		"zeros":   func(x []float32) { clear(x[:quarter]) },
		"a click": func(x []float32) { x[2*quarter], x[2*quarter+1] = 3, 3 },
		"a fade-in": func(x []float32) {
			for i := range 2 * quarter {
				x[i] *= float32(i) / float32(2*quarter)
			}
		},
		"the music's start": func(x []float32) { copy(x[len(x)-f.Rate*3/10:], mix.Samples) },
	} {
		for _, name := range []string{"noise", "room"} {
			example := hiss(f, 1, 0.03, 2)
			spoil(example.Samples)
			if _, gain := cleaned(t, mix, clean, name, example); gain < best-1 || best < 4 {
				t.Errorf("%q with %s gains %.1f dB, and without %.1f", name, flaw, gain, best)
			}
		}
	}
}

func TestTheFloorOfAnExampleAtALowerRateIsContinued(t *testing.T) {
	_, _, load := trio(t)
	clean := replayed(load("stems/flute"), 6, 0, 1)
	f := clean.Format()
	mix := mixOf(clean, hiss(f, 6, 0.03, 1))
	_, best := cleaned(t, mix, clean, "hiss", hiss(f, 2, 0.03, 2))
	if _, gain := cleaned(t, mix, clean, "hiss", hiss(sound.Format{Rate: 8000}, 2, 0.03*math.Sqrt(8000/float64(f.Rate)), 2)); gain < best-1 {
		t.Errorf("it gains %.1f dB, and at the mix's rate %.1f", gain, best)
	}
}

func TestWhatIsCalledNoiseTakesOutNoInstrument(t *testing.T) {
	stereo, _, load := trio(t)
	mix := replayed(stereo, 8, 0, 1)
	for _, name := range trioNames {
		m, _ := cleaned(t, mix, timesGain(mix, 0.5), "Tape Hiss", load("examples/"+name))
		wantClose(t, "the trio without the "+name+" as hiss", mustRender(t, m, mix)[1], mix, -18)
	}
}

func TestNoiseThatTheMusicCoversDoesNoHarm(t *testing.T) {
	clean := replayed(mustLoad(t, "testdata/song.wav"), 8, 0, 1)
	noise := rumble(clean.Format(), 10, func(float64) float64 { return 0.004 })
	mix := mixOf(clean, sound.NewBuffer(clean.Format(), noise.Samples[:len(clean.Samples)]))
	if _, gain := cleaned(t, mix, clean, "noise", sound.Passage(noise, clean.Len(), noise.Len())); gain < 0 {
		t.Errorf("it loses %.1f dB", -gain)
	}
}

func TestPassingTrafficIsFollowed(t *testing.T) {
	f := sound.Format{Rate: 22050, Channels: 1}
	birds := signal(f, 14, func(t float64) float64 {
		_, since := math.Modf(t * 2.3)
		if t < 2 || since > 0.3 {
			return 0
		}
		return 0.1 * math.Sin(math.Pi*since/0.3) * math.Sin(2*math.Pi*(1300+(500+300*math.Floor(math.Mod(t*2.3, 3)))*since)*since)
	})
	traffic := rumble(f, 14, func(t float64) float64 { return 0.01 + 0.08*math.Exp(-(t-5)*(t-5)/3) + 0.05*math.Exp(-(t-11)*(t-11)/2) })
	mix := mixOf(birds, traffic)
	m, gain := cleaned(t, mix, birds, "noise", sound.Passage(mix, 0, int64(2*f.Rate)))
	_, blind := nearestStem(mustRender(t, mustLearn(t, mix, separate.Options{Stems: 2}), mix), birds)
	if blind = errorDB(mix, birds, birds) - blind; gain < max(blind-2, 15) || slices.Contains(m.Sounds[:len(m.Components(0))], "") {
		t.Errorf("it gains %.1f dB, and a blind run %.1f", gain, blind)
	}
}
