package main

import (
	"math"
	"math/rand/v2"
	"strings"

	"separate/sound"
)

// vowels are a singer's first five formants, in Hz.
var vowels = map[byte][5]float64{
	'a': {800, 1200, 2800, 3700, 4700}, 'e': {480, 2000, 2700, 3700, 4700}, 'i': {330, 2400, 3100, 3800, 4700}, 'o': {500, 880, 2700, 3600, 4700},
}

// sing returns a voice in the centre: harmonics under the formants of each syllable's vowel. It slides into
// its notes, lets a vibrato grow on them, and begins a syllable with a hiss or a dip for its consonant.
func sing(notes []note, lyrics string, channels int, seconds float64) *sound.Buffer {
	const ticksPerSecond = 2 * eighth * tempo / 60.0
	b := sound.NewBuffer(sound.Format{Rate: rate, Channels: channels}, nil)
	syllables, random := strings.Fields(lyrics), rand.New(rand.NewPCG(1, 1))
	pitch, formants := float64(notes[0].key), vowels['a']
	var phase, level, drift, noise float64
	for i, now := 0, 0; i < int(seconds*rate); i++ {
		t := float64(i) / rate
		if now+1 < len(notes) && t*ticksPerSecond >= float64(notes[now+1].from) {
			now++
		}
		n, syllable := notes[now], syllables[now]
		since, left := t-float64(n.from)/ticksPerSecond, float64(n.to)/ticksPerSecond-t
		loud, hiss := 1-0.25*since, 0.002
		switch consonant := len(syllable) > 1 && since < 0.06; {
		case since < 0 || left < 0.02:
			loud, hiss = 0, 0
		case consonant && strings.Contains("stfh", syllable[:1]):
			loud, hiss = 0.05, 0.08
		case consonant:
			loud = 0.3
		}

		drift += (20*random.NormFloat64() - drift) / (0.1 * rate) * 0.5
		pitch += (float64(n.key) - 0.8*math.Exp(-max(since, 0)/0.07) - pitch) / (0.03 * rate)
		level += (loud - level) / (0.02 * rate)
		for f, hz := range vowels[syllable[len(syllable)-1]] {
			formants[f] += (hz - formants[f]) / (0.035 * rate)
		}
		vibrato := 0.4 * min(1, max(0, 3*since-0.5)) * math.Sin(2*math.Pi*5.6*t)
		hz := 440 * math.Exp2((pitch+drift+vibrato-69)/12)
		phase += 2 * math.Pi * hz / rate

		before := noise
		noise = random.NormFloat64()
		x := level*vowel(hz, phase, formants) + hiss*(noise-before)
		for range channels {
			b.Samples = append(b.Samples, float32(x))
		}
	}
	return b
}

// vowel returns a sample of a fundamental's harmonics behind resonances at the formants. Its power is 1/2.
func vowel(hz, phase float64, formants [5]float64) (x float64) {
	var power float64
	for h := 1.0; h*hz < 7000; h++ {
		gain := 1 / h
		for f, centre := range formants {
			ratio := h * hz / centre
			gain /= math.Hypot(1-ratio*ratio, ratio*(130+60*float64(f))/centre)
		}
		x += gain * math.Sin(h*phase+h*h)
		power += gain * gain
	}
	return x / math.Sqrt(power)
}
