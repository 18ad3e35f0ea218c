package job

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"separate"
	"separate/audiofile"
	"separate/internal/filename"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/usage"
	"separate/sound"
)

// A track is an audio file to write.
type track struct {
	name        string
	components  []int
	resynthesis bool
}

// tracks lists the audio files of a result, the stems first. Only they lie at
// the top of the folder.
func (r *results) tracks() ([]track, error) {
	m, out := r.model, r.run.Output
	var tracks []track
	var minusFiles []string
	add := func(name string, components []int, resynthesis bool) {
		tracks = append(tracks, track{name, components, resynthesis})
	}
	for stem, s := range r.run.Stems {
		add(s.File, m.Components(stem), false)
	}
	digits := len(strconv.Itoa(m.Rank()))
	for _, number := range out.Components {
		if number > m.Rank() {
			return nil, errNoComponent(number, m)
		}
		add(fmt.Sprintf("%s/component%0*d%s", ComponentsDir, digits, number, r.encoding.Ext()), []int{number - 1}, false)
	}
	for _, list := range out.Minus {
		stems, err := stemsIn(m, list)
		if err != nil {
			return nil, usage.Mark(err)
		}
		name := "minus"
		for _, stem := range stems {
			name += "-" + strings.TrimSuffix(r.run.Stems[stem].File, r.encoding.Ext())
		}
		others := slices.DeleteFunc(matrix.Range(0, m.Rank()), func(c int) bool { return slices.Contains(stems, m.Stem[c]) })
		file := filename.Of([]string{name}, r.encoding.Ext(), minusFiles...)[0]
		add(MinusDir+"/"+file, others, false)
		minusFiles = append(minusFiles, file)
	}
	if out.Resynthesis {
		for stem, s := range r.run.Stems {
			add(ResynthesisDir+"/"+s.File, m.Components(stem), true)
		}
		add(ResynthesisDir+"/"+filename.Of([]string{"WH"}, r.encoding.Ext(), r.stemFiles()...)[0], matrix.Range(0, m.Rank()), true)
	}
	return tracks, nil
}

func errNoComponent(number int, m *separate.Model) error {
	return usage.Errorf("there is no component %d: they go from 1 to %d", number, m.Rank())
}

// writeAudio writes every track, and notes the stems' levels.
func (r *results) writeAudio(ctx context.Context) error {
	tracks, err := r.tracks()
	if err != nil {
		return err
	}
	names := make([]string, len(tracks))
	for i, t := range tracks {
		names[i] = t.name
	}
	r.otherFiles = names[len(r.run.Stems):]
	if !r.carryAudio(tracks) {
		err = r.render(ctx, tracks, names)
	}
	if gain := r.run.Output.GainDB; gain < 0 {
		r.notes = append(r.notes, fmt.Sprintf("all stems are lowered by %.2f dB, so that none clips at %d bits", -gain, r.encoding.Bits()))
	}
	return err
}

func (r *results) render(ctx context.Context, tracks []track, names []string) error {
	if err := r.checkRoom(len(tracks)); err != nil {
		return err
	}
	values := r.mix.Len() * int64(r.mix.Format().Channels)
	meters := make([]meter, len(tracks))
	gain, err := audiofile.WriteAll(r.encoding, r.mix, names, r.folder.Create, func(writers []sound.Writer) error {
		written := &tally{total: values * int64(len(tracks)), progress: r.progress}
		targets := make([]separate.Track, len(tracks))
		for i, t := range tracks {
			meters[i] = meter{Writer: writers[i], written: written}
			targets[i] = separate.Track{Components: t.components, Resynthesis: t.resynthesis, Writer: &meters[i]}
		}
		return r.model.RenderTracks(ctx, r.mix, targets)
	})
	if err != nil {
		return err
	}
	r.run.Output.GainDB = level(gain)
	for stem := range r.run.Stems {
		s, m := &r.run.Stems[stem], meters[stem]
		s.LevelDB, s.PeakDB = level(gain*math.Sqrt(m.energy/float64(values))), level(gain*float64(m.peak))
	}
	r.measureShares(meters)
	return nil
}

func decibels(amplitude float64) float64 { return 20 * math.Log10(amplitude) }

// SilenceDB stands for the level of silence, as JSON has no infinity. The least
// float32 is at -897 dB.
const SilenceDB = -999

// level returns an amplitude in whole hundredths of a decibel.
func level(amplitude float64) float64 {
	return float64(int(math.Round(100*max(decibels(amplitude), SilenceDB)))) / 100
}

// A tally counts the values that all tracks have written.
type tally struct {
	mu          sync.Mutex
	done, total int64
	progress    func(separate.Progress)
}

func (t *tally) add(values int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done += int64(values)
	t.progress(separate.Progress{Stage: "stems", Done: int(100 * t.done / t.total), Total: 100})
}

// A meter measures a track on its way to a file.
type meter struct {
	sound.Writer
	written *tally
	peak    float32
	energy  float64
}

func (m *meter) Write(samples []float32) error {
	var scratch [4096]float32
	for chunk := range slices.Chunk(samples, len(scratch)) {
		scaled := scratch[:len(chunk)]
		kernel.Scale(scaled, chunk, -1)
		peak := max(kernel.Largest(chunk), kernel.Largest(scaled))
		unit := max(peak, 1e-36) // squares of samples may leave the range of a float32
		kernel.Scale(scaled, chunk, 1/unit)
		m.peak, m.energy = max(m.peak, peak), m.energy+kernel.Dot64(scaled, scaled)*float64(unit)*float64(unit)
	}
	m.written.add(len(samples))
	return m.Writer.Write(samples)
}
