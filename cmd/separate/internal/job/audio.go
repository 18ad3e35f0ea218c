package job

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"separate"
	"separate/audiofile"
	"separate/internal/filename"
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
	r.run.Output.GainDB = levelDB(gain)
	for stem := range r.run.Stems {
		s, m := &r.run.Stems[stem], meters[stem]
		s.LevelDB, s.PeakDB = levelDB(gain*math.Sqrt(m.energy/float64(values))), levelDB(gain*float64(m.peak))
	}
	r.measureShares(meters)
	return nil
}
