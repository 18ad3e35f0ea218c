package main

import (
	"math"
	"math/cmplx"

	algofft "github.com/cwbudde/algo-fft"

	"separate/internal/kernel"
	"separate/sound"
)

// A studio records instruments: it colours, places and reverberates them, all by chance.
type studio struct {
	dice
	// format's rate is seldom renderRate, which changes tempo, tuning and timbre at no cost.
	format   sound.Format
	spaced   bool    // two microphones in a room, and no mixing desk
	width    float64 // of the stereo image, from 0 to 1
	decay    float64 // seconds in which the room falls by 60 dB
	wet      float64 // the room's level against the direct sound
	topHz    float64 // where the recording ends
	spreadDB float64 // of the instruments' levels
	fft      *algofft.Plan[complex64]
}

const responseLength = 1 << 15 // samples of a room's response; transforms are twice as long

func newStudio(d dice, channels int) (*studio, error) {
	s := &studio{
		dice:   d,
		format: sound.Format{Rate: int(renderRate * math.Exp2(d.between(-0.12, 0.2))), Channels: channels},
		spaced: d.chance(0.4), width: pick(d, 0.1, 0.3, 0.6, 1, 1, 1),
		decay: d.between(0.15, 1.4), wet: pick(d, 0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8),
		topHz: pick(d, 7800.0, 10800, 20000, 20000), spreadDB: pick(d, 1.5, 3, 3, 4.5),
	}
	if s.spaced && channels == 2 {
		s.wet = d.between(0.1, 1.3)
	}
	var err error
	s.fft, err = algofft.NewPlan32(2 * responseLength)
	return s, err
}

// record returns an instrument's true stem.
func (s *studio) record(parts instrument) (*sound.Buffer, error) {
	channels, length := s.format.Channels, len(parts[0].samples)
	stem := make([]float32, channels*length)
	position, scatter := s.between(-1, 1), pick(s.dice, 0, 0.3, 0.8)
	if s.chance(0.25) {
		position = 0
	}
	gains, pans := make([]float64, len(parts)), make([]float64, len(parts))
	for i, p := range parts {
		gains[i], pans[i] = s.gain(4), position
		if p.role == "drum" {
			gains[i] *= 0.5
		}
		if len(parts) > 1 {
			pans[i] = max(-1, min(1, position+scatter*s.between(-1, 1)))
		}
	}
	colour, wet := s.curve(3.5), s.wet*s.gain(3)
	wide := !s.spaced && s.chance(0.15) // a piano under two microphones
	for c := range channels {
		side, dry := float64(2*c-1), make([]float32, length)
		for i, p := range parts {
			kernel.Axpy(float32(gains[i]*s.panGain(side*pans[i])), p.samples, dry)
		}
		delay, uneven := 40.0, 0.0
		if channels == 2 && s.spaced {
			delay += side * position * s.width * 16 // up to a millisecond between the channels
			uneven = 1
		} else if channels == 2 && wide {
			uneven = 4
		}
		response, err := s.response(delay, wet, colour, s.curve(uneven))
		if err != nil {
			return nil, err
		}
		if err := s.convolve(dry, response, stem[c:], channels); err != nil {
			return nil, err
		}
	}
	setLevel(stem, 0.05*s.gain(s.spreadDB))
	return sound.NewBuffer(s.format, stem), nil
}

// panGain is a channel's gain for a sound that is so far towards it, from -1 to 1.
func (s *studio) panGain(towards float64) float64 {
	if s.format.Channels == 1 {
		return 1
	}
	if s.spaced {
		towards *= 0.15
	}
	return math.Sin(math.Pi / 4 * (1 + s.width*towards))
}

// curve returns an equaliser's gains, one for each octave from 31 Hz on.
func (s *studio) curve(spreadDB float64) []float64 {
	gains, tilt := make([]float64, 11), s.gain(spreadDB/3.5)
	for i := range gains {
		gains[i] = s.gain(spreadDB) * math.Pow(tilt, float64(i))
	}
	return gains
}

// response returns the spectrum of a delay, a room and two equalisers in a row.
func (s *studio) response(delay, wet float64, colour, balance []float64) ([]complex64, error) {
	impulse := make([]complex64, 2*responseLength)
	room := kernel.Floats(impulse)
	fall, envelope, dull := math.Pow(1e-3, 1/(s.decay*renderRate)), 1.0, 0.0
	for i := 150 + s.IntN(500); i < responseLength; i++ {
		dull += (s.between(-1, 1) - dull) * (0.15 + 0.6*envelope) // the treble dies first
		room[2*i], envelope = float32(envelope*dull), envelope*fall
	}
	setLevel(room, wet/math.Sqrt(float64(len(room))))
	spectrum := make([]complex64, len(impulse))
	if err := s.fft.Forward(spectrum, impulse); err != nil {
		return nil, err
	}
	direct, turn := complex(1, 0), cmplx.Rect(1, -math.Pi*delay/responseLength)
	for bin, reverb := range spectrum[:responseLength] {
		hz := float64(bin) * float64(s.format.Rate) / (2 * responseLength)
		octave, rest := math.Modf(math.Log2(max(1, hz/31)))
		low := int(octave)
		gain := colour[low]*balance[low]*(1-rest) + colour[low+1]*balance[low+1]*rest
		gain *= max(0, min(1, (s.topHz-hz)/400))
		spectrum[bin], direct = complex64((direct+complex128(reverb))*complex(gain, 0)), direct*turn
		spectrum[(len(spectrum)-bin)%len(spectrum)] = complex(real(spectrum[bin]), -imag(spectrum[bin]))
	}
	spectrum[0], spectrum[responseLength] = 0, 0
	return spectrum, nil
}

// convolve adds dry, filtered by the response, to every stride-th sample of out.
// One complex transform carries two blocks.
func (s *studio) convolve(dry []float32, response []complex64, out []float32, stride int) error {
	const lead = 1024 // the equalisers ring a little before each sound
	const step = responseLength - lead
	block, spectrum := make([]complex64, len(response)), make([]complex64, len(response))
	halves := kernel.Floats(block)
	for from := 0; from < len(dry); from += 2 * step {
		clear(block)
		for half := range 2 {
			for i, v := range dry[min(len(dry), from+half*step):min(len(dry), from+(half+1)*step)] {
				halves[2*(lead+i)+half] = v
			}
		}
		if err := s.fft.Forward(spectrum, block); err != nil {
			return err
		}
		for i, r := range response {
			spectrum[i] *= r
		}
		if err := s.fft.Inverse(block, spectrum); err != nil {
			return err
		}
		for half := range 2 {
			first := from + half*step - lead
			for i := max(0, first); i < min(len(dry), first+len(block)); i++ {
				out[i*stride] += halves[2*(i-first)+half]
			}
		}
	}
	return nil
}

// rest silences a stem between two positions, with short fades.
func rest(stem *sound.Buffer, from, to int) {
	const fade = 3000
	channels := stem.Format().Channels
	for i := from * channels; i < to*channels; i++ {
		stem.Samples[i] *= max(0, 1-float32(min(i/channels-from, to-i/channels))/fade)
	}
}

// mix adds up the stems, over a little noise.
func (s *studio) mix(stems []*sound.Buffer) *sound.Buffer {
	mix, noise := make([]float32, len(stems[0].Samples)), pick[float32](s.dice, 0, 0.0001, 0.0004, 0.0015)
	for i := range mix {
		mix[i] = noise * (s.Float32() - 0.5)
	}
	for _, stem := range stems {
		kernel.Axpy(1, stem.Samples, mix)
	}
	return sound.NewBuffer(s.format, mix)
}

// session records a random choice of a piece's parts.
type session struct {
	*studio
	family string
	stems  []*sound.Buffer
}

func newSession(d dice, parts []part, count, channels int) (*session, error) {
	studio, err := newStudio(d, channels)
	if err != nil {
		return nil, err
	}
	s := &session{studio: studio}
	var instruments []instrument
	s.family, instruments = cast(d, parts, count)
	for _, parts := range instruments {
		stem, err := studio.record(parts)
		if err != nil {
			return nil, err
		}
		s.stems = append(s.stems, stem)
	}
	return s, nil
}
