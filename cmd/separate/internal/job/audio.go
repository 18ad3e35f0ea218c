package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/filename"
	"separate/internal/usage"
	"separate/matrix"
	"separate/sound"
)

// A track is an audio file to write.
type track struct {
	name        string
	what        string // it holds, for its title
	components  []int
	resynthesis bool
	semitones   int
}

// tracks lists the audio files of a result, the stems first. Only they lie at
// the top of the folder.
func (r *results) tracks() (tracks []track, _ error) {
	m, out := r.model, r.run.Output
	for stem, s := range r.run.Stems {
		tracks = append(tracks, track{name: s.File, what: s.Name, components: m.Components(stem)})
	}
	digits := len(strconv.Itoa(m.Rank()))
	for _, number := range out.Components {
		if number > m.Rank() {
			return nil, errNoComponent(number, m)
		}
		name := fmt.Sprintf("%s/component%0*d%s", ComponentsDir, digits, number, r.encoding.Ext())
		tracks = append(tracks, track{name: name, what: fmt.Sprint("component ", number), components: []int{number - 1}})
	}
	minus, err := r.minusTracks()
	tracks = append(tracks, minus...)
	if out.Resynthesis {
		whole := track{name: filename.Of([]string{"WH"}, r.encoding.Ext(), r.stemFiles()...)[0], what: "WH", components: matrix.Range(0, m.Rank())}
		for _, t := range append(slices.Clone(tracks[:len(r.run.Stems)]), whole) {
			t.name, t.what, t.resynthesis = ResynthesisDir+"/"+t.name, t.what+", resynthesised", true
			tracks = append(tracks, t)
		}
	}
	return tracks, err
}

// tagsOf returns the recording's tags, with a title that says what a track is. Without any, only files for a music player get that title.
func (r *results) tagsOf(t track) sound.Tags {
	tags := r.tags
	if tags.Title+tags.Artist+tags.Album != "" || r.encoding.Lossy() {
		tags.Title = fmt.Sprintf("%s (%s)", cmp.Or(tags.Title, outdir.BaseName(r.name)), t.what)
	}
	return tags
}

// CheckFFmpeg reports whether this machine can write a format, and transpose by so many semitones.
func CheckFFmpeg(ctx context.Context, encoding audiofile.Output, semitones int) error {
	return cmp.Or(encoding.CheckEncoder(ctx), audiofile.CheckTransposition(semitones))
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
	r.otherFiles = nil
	for _, t := range tracks[len(r.run.Stems):] {
		r.otherFiles = append(r.otherFiles, t.name)
	}
	if !r.carryAudio(tracks) {
		err = r.render(ctx, tracks)
	}
	if gain := r.run.Output.GainDB; gain < 0 {
		r.notes = append(r.notes, fmt.Sprintf("all stems are lowered by %.2f dB, so that none clips in %s", -gain, formatName(r.run.Output)))
	}
	return err
}

func (r *results) render(ctx context.Context, tracks []track) error {
	if err := r.checkRoom(len(tracks)); err != nil {
		return err
	}
	values := r.mix.Len() * int64(r.mix.Format().Channels)
	meters := make([]meter, len(tracks))
	var files []audiofile.Track
	for _, t := range tracks {
		files = append(files, audiofile.Track{Name: t.name, Tags: r.tagsOf(t), Semitones: t.semitones})
	}
	gain, err := audiofile.WriteTracks(ctx, r.encoding, r.mix, files, r.folder.Create, func(writers []sound.Writer) error {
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
