package main

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"

	algofft "github.com/cwbudde/algo-fft"

	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/sound"
)

// A studio records parts: it colours, places and reverberates them, all by chance.
type studio struct {
	dice
	format sound.Format
	length int // of each track, in samples
	room   *room
	spaced bool    // two microphones in a room, and no mixing desk
	width  float64 // of the stereo image, from 0 to 1
	wet    float64 // the room's level against the direct sound
	topHz  float64 // where the recording ends
}

func newStudio(d dice, l *library, length, channels int) *studio {
	s := &studio{
		dice: d, format: sound.Format{Rate: renderRate, Channels: channels}, length: length,
		room: pick(d, l.rooms...), spaced: d.chance(0.15), width: pick(d, 0.1, 0.3, 0.6, 1, 1),
		wet: pick(d, 0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.7), topHz: pick(d, 7900.0, 10500, 20000, 20000, 20000),
	}
	if d.chance(0.02) {
		s.topHz = d.between(3800, 6000)
	}
	if s.spaced && channels == 2 {
		s.wet = d.between(0.1, 1.2)
	}
	return s
}

// A cue is where in a piece to start, and how fast to play it, which changes tuning and timbre too.
type cue struct {
	at    int64
	speed float64
}

func (s *studio) cue(lowest, highest float64) cue {
	speed := min(math.Exp2(s.between(lowest, highest)/12), float64(partLength)/float64(s.length+tail))
	return cue{int64(s.Float64() * (partLength - speed*float64(s.length+tail))), speed}
}

// A track is a part as it was recorded, with a mean square of 1.
type track struct {
	part
	classes namer.Set
	*sound.Buffer
}

var plans sync.Pool

type plan struct {
	*algofft.PlanReal[float32, complex64]
	samples []float32
	dry     [2][]complex64
	wet     []complex64
}

func newPlan(size int) (*plan, error) {
	if p, ok := plans.Get().(*plan); ok && len(p.samples) == size {
		return p, nil
	}
	fft, err := algofft.NewPlanReal32(size)
	spectrum := func() []complex64 { return make([]complex64, size/2+1) }
	return &plan{fft, make([]float32, size), [2][]complex64{spectrum(), spectrum()}, spectrum()}, err
}

// record returns a part's track, or nil if it is all but silent there. pan is from −1 to 1.
func (s *studio) record(p part, c cue, pan float64) (*track, error) {
	size := 1 << bits.Len(uint(s.length+tail+1000))
	played, err := readSpan(p.path, c.at, int64(c.speed*float64(s.length+tail+1000)))
	if err != nil || rms(played.Samples[min(len(played.Samples)-1, tail*played.Format().Channels):]) < 0.008 {
		return nil, err
	}
	plan, err := newPlan(size)
	if err != nil {
		return nil, err
	}
	defer plans.Put(plan)
	dry, err := s.play(plan, p, played, c.speed)
	if err != nil {
		return nil, err
	}
	t := &track{p, kinds[p.kind], sound.NewBuffer(s.format, make([]float32, s.length*s.format.Channels))}
	if &dry[0][0] != &dry[1][0] {
		pan *= 0.2 // it has a stereo image of its own
	}
	return t, s.place(plan, t, dry, pan)
}

// play returns the spectra of a part's left and right, after a compressor. They are one slice if they are equal.
func (s *studio) play(plan *plan, p part, played *sound.Buffer, speed float64) ([][]complex64, error) {
	channels, stereo := played.Format().Channels, s.format.Channels == 2
	doubled := channels == 1 && !s.spaced && s.chance(map[string]float64{"chords": 0.3, "voice": 0.25}[p.role])
	strength, drive := pick(s.dice, 0, 0, 0.3, 0.6), pick(s.dice, 0, 0, 0, 0, 0.3, 0.7)
	if p.role == "line" {
		drive = 0
	}
	dry, samples := [][]complex64{plan.dry[0], plan.dry[0]}, plan.samples[:s.length+tail+1000]
	clear(plan.samples)
	for c := range 2 {
		switch {
		case c == 0:
			resample(samples, played, 0, speed, 0)
		case stereo && channels == 2:
			resample(samples, played, 1, speed, 0)
		case doubled && (stereo || p.role == "voice"): // played twice, or through a chorus
			resample(samples, played, 0, speed, s.between(30, 250))
		default:
			return dry, nil
		}
		if strength+drive > 0 && channels == 1 {
			kernel.Mul(samples, samples, compressor(samples, strength, drive))
		}
		dry[c] = plan.dry[c]
		if err := plan.Forward(dry[c], plan.samples); err != nil {
			return nil, err
		}
	}
	if left, right := kernel.Floats(dry[0]), kernel.Floats(dry[1]); doubled && (!stereo || s.chance(0.5)) {
		kernel.Axpy(float32(s.between(0.3, 1)), right, left)
		kernel.Axpy(0.6, left, right)
	}
	return dry, nil
}

// place fills a track with the dry sound behind an equaliser, a panner and the room.
func (s *studio) place(plan *plan, t *track, dry [][]complex64, pan float64) error {
	size, channels, room := len(plan.samples), s.format.Channels, s.room
	colour, wet, lowHz := s.equaliser(3), s.wet*s.gain(4), pick(s.dice, 20.0, 30, 30, 60)
	echo, echoAt := 0.0, s.between(1500, 12000)
	switch {
	case s.spaced:
	case t.role == "voice":
		wet, lowHz, echo = wet+pick(s.dice, 0, 0, 0.1, 0.3), s.between(60, 220), pick(s.dice, 0, 0, 0, 0, 0.15, 0.3)
	case t.kind == "bass" || t.kind == "kick":
		wet *= 0.3
	case t.kind == "guitar":
		lowHz = s.between(50, 180)
	}
	response, err := room.response(plan.PlanReal, size)
	if err != nil {
		return err
	}
	for c := range channels {
		towards, delay := float64(2*c-1)*pan*s.width*float64(channels-1), 0.0
		if s.spaced {
			towards, delay = 0.15*towards, -11*towards // up to a millisecond between the channels
		}
		turn := func(bins int, samples float64) complex128 {
			return cmplx.Rect(1, -2*math.Pi*float64(bins)*samples/float64(size))
		}
		direct, repeat, repeatTurn := 0.0+0i, complex(echo, 0), turn(1, echoAt*float64(c+2)/2)
		var gain float32
		for bin, reverb := range response[c] {
			if bin%32 == 0 {
				hz := float64(bin) * renderRate / float64(size)
				low := hz * hz / (lowHz * lowHz)
				gain = float32(colour.at(hz) * max(0, min(1, (s.topHz-hz)/400)) * low / math.Sqrt(1+low*low))
				direct = turn(bin, delay) * complex(math.Sin(math.Pi/4*(1+towards)), 0)
			}
			re := gain * (float32(real(direct)+real(repeat)) + float32(0.7*wet)*real(reverb))
			im := gain * (float32(imag(direct)+imag(repeat)) + float32(0.7*wet)*imag(reverb))
			z := dry[c][bin]
			plan.wet[bin], repeat = complex(re*real(z)-im*imag(z), re*imag(z)+im*real(z)), repeat*repeatTurn
		}
		plan.wet[0], plan.wet[size/2] = 0, 0
		if err := plan.Inverse(plan.samples, plan.wet); err != nil {
			return err
		}
		for i, v := range plan.samples[tail:][:s.length] {
			t.Samples[i*channels+c] = v
		}
	}
	setLevel(t.Samples, 1)
	return nil
}

// master returns the mix of the tracks. At times it compresses the mix, or makes a passage
// quieter, and then changes the tracks to match.
func (s *studio) master(tracks []*sound.Buffer) *sound.Buffer {
	mix := sum(tracks)
	all := append([]*sound.Buffer{mix}, tracks...)
	if s.chance(0.25) {
		gains := compressor(mix.Samples, s.between(0.2, 0.8), pick(s.dice, 0, 0.2, 0.4))
		for _, t := range all {
			kernel.Mul(t.Samples, t.Samples, gains)
		}
	}
	if from, gain := s.IntN(s.length), float32(s.between(0, 0.4)); s.chance(0.05) {
		for _, t := range all {
			fade(t, from-s.length/2, from, gain)
		}
	}
	return mix
}

func sum(tracks []*sound.Buffer) *sound.Buffer {
	total := make([]float32, len(tracks[0].Samples))
	for _, t := range tracks {
		kernel.Add(total, total, t.Samples)
	}
	return sound.NewBuffer(tracks[0].Format(), total)
}
