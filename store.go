package separate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"separate/audiofile"
	"separate/internal/describe"
	"separate/internal/dump"
	"separate/internal/filename"
	"separate/internal/matrix"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// WriteStems writes each stem into the folder dir, as a 32-bit float WAV file
// that is named after it. It overwrites no file.
func (m *Model) WriteStems(ctx context.Context, mix sound.Source, dir string) error {
	return createIn(dir, func(create func(string) (*os.File, error)) error {
		_, err := audiofile.WriteAll(audiofile.Output{}, mix, filename.Of(m.Names, ".wav"), create,
			func(stems []sound.Writer) error { return m.Render(ctx, mix, stems) })
		return err
	})
}

// Save writes the model into the folder dir, as the tables and the run.json of an
// analysis folder (docs/output.md). It overwrites no file.
func (m *Model) Save(dir string) error {
	if err := m.Check(); err != nil {
		return err
	}
	return createIn(dir, func(create func(string) (*os.File, error)) error {
		for _, f := range m.Analysis(dump.Run{}).Files() {
			file, err := create(f.Name)
			if err != nil {
				return err
			}
			if err := errors.Join(f.Write(file), file.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}

// createIn lets write create new files in dir, and removes them if it fails.
func createIn(dir string, write func(create func(name string) (*os.File, error)) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var created []string
	err := write(func(name string) (*os.File, error) {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			created = append(created, file.Name())
		}
		return file, err
	})
	if err != nil {
		for _, path := range created {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// Load reads a model that [Model.Save] wrote, or that of a folder of the command's results.
func Load(dir string) (*Model, error) {
	a, err := dump.Load(dump.Find(dir))
	if err != nil {
		return nil, err
	}
	m, err := ModelOf(a)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return m, nil
}

// An Analysis is a model in the form in which it is stored. Its Run is the content
// of run.json, and its Files method gives the files. [Model.Save] and [Load] are
// all that most programs need of it.
type Analysis = dump.Analysis

// ModelOf returns the model that an analysis holds.
func ModelOf(a *Analysis) (*Model, error) {
	r, d := &a.Run, a.Run.Model
	m := &Model{
		STFT: stft.Settings{Size: d.FFT, Hop: d.Hop, Window: d.Window}, Rate: r.Input.Rate,
		Gain: d.Gain, Offset: d.Offset, Power: d.Power, MaskPower: d.MaskPower,
		W: a.W, H: a.H, Lags: d.Lags, Gains: a.Gains, Stereo: a.Stereo,
		Recipe: Recipe(d.Recipe), Estimated: d.Estimated, Loss: a.Loss, Warnings: r.Warnings,
	}
	if d.FollowsScore() {
		m.Score = a.Notes
	}
	m.Names, m.Stem = r.Grouping()
	if slices.ContainsFunc(r.Components, func(c dump.Component) bool { return c.Sound != "" }) {
		for _, c := range r.Components {
			m.Sounds = append(m.Sounds, c.Sound)
		}
	}
	m.Cuts = r.Cuts()
	for i := 0; d.Regrouped && i < len(r.Components); i++ {
		m.Origin = append(m.Origin, r.Components[i].LearnedIn-1)
	}
	return m, m.Check()
}

// Analysis returns the model's stored form. What a model does not know, such as
// the input's name, is taken from r; the stems' files and levels are left empty.
func (m *Model) Analysis(r dump.Run) *Analysis {
	r.Input.Rate = m.Rate
	r.Model = dump.Model{
		Recipe: string(m.Recipe), Estimated: m.Estimated, Regrouped: m.Origin != nil, Renamed: r.Model.Renamed, Rank: m.Rank(),
		FFT: m.STFT.Size, Hop: m.STFT.Hop, Window: cmp.Or(m.STFT.Window, stft.Hann),
		Gain: m.Gain, Offset: m.Offset, Power: m.Power, MaskPower: m.MaskPower, Lags: m.Lags,
		Tensor: m.Gains != nil, Stereo: m.Stereo != nil, Scored: m.Score != nil,
	}
	r.Format = dump.FormatOf(r.Model)
	r.Warnings, r.Fit.Stages, r.Stems, r.Components = m.Warnings, nil, nil, nil
	for _, s := range m.Loss {
		if last := len(s.Loss) - 1; last >= 0 {
			r.Fit.Stages = append(r.Fit.Stages, dump.Stage{Name: s.Name, Iterations: last, Loss: s.Loss[last], Restarts: s.Restarts})
		}
	}
	components := m.Describe()
	notes := m.notes(components)
	for c, d := range components {
		r.Components = append(r.Components, dump.Component{
			Number: c + 1, LearnedIn: m.origins()[c] + 1, Share: dump.Round(d.Share, 1e6), Note: d.Note, Sound: d.Sound, Centroid: dump.Round(d.Centroid, 10),
		})
	}
	r.SetCuts(m.Cuts)
	var everyNote []score.Note // after a regrouping, a score's parts need not be the stems
	for _, p := range notes.Parts {
		everyNote = append(everyNote, p.Notes...)
	}
	for stem, name := range m.Names {
		own, played := matrix.Pick(components, m.Components(stem)), everyNote
		if m.Score == nil {
			played = notes.Parts[stem].Notes
		}
		s := dump.Stem{Name: name, Instrument: describe.InstrumentOf(own), Components: []int{}, Holds: describe.Holds(own, played)}
		for _, c := range m.Components(stem) {
			s.Components, s.Share, r.Components[c].Stem = append(s.Components, c+1), s.Share+components[c].Share, name
		}
		s.Share = dump.Round(s.Share, 1e6)
		r.Stems = append(r.Stems, s)
	}
	return &Analysis{Run: r, W: m.W, H: m.H, Gains: m.Gains, Stereo: m.Stereo, Loss: m.Loss, Notes: notes}
}
