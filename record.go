package separate

import (
	"cmp"
	"slices"

	"separate/internal/describe"
	"separate/internal/dump"
	"separate/internal/transcribe"
	"separate/matrix"
	"separate/record"
	"separate/score"
	"separate/stft"
)

// modelOf returns the model that an analysis holds.
func modelOf(a *dump.Analysis) *Model {
	r, d := &a.Run, a.Run.Model
	m := &Model{
		STFT: stft.Settings{Size: d.FFT, Hop: d.Hop, Window: d.Window}, Rate: r.Input.Rate,
		Gain: d.Gain, Offset: d.Offset, Power: d.Power, MaskPower: d.MaskPower,
		W: a.W, H: a.H, Lags: d.Lags, Gains: a.Gains, Stereo: a.Stereo,
		Recipe: Recipe(d.Recipe), Combs: d.Combs, Estimated: d.Estimated, Warnings: r.Warnings,
	}
	m.Played, m.Beats, m.Programs = a.Played, a.Notes.Beats, d.Programs
	m.Key, _ = score.ParseKey(r.Key) // a name that is no key leaves none
	m.Names, m.Stem = r.Grouping()
	if slices.ContainsFunc(r.Components, func(c record.Component) bool { return c.Sound != "" }) {
		for _, c := range r.Components {
			m.Sounds = append(m.Sounds, Sound(c.Sound))
		}
	}
	for _, s := range r.Fit.Stages {
		if s.Losses != nil {
			m.Loss = append(m.Loss, Stage{Name: s.Name, Loss: s.Losses, Restarts: s.Restarts})
		}
	}
	for _, c := range r.Components[r.Learned():] {
		m.Cuts = append(m.Cuts, Cut(*c.SplitOff).shifted(-1, -r.Input.Start()))
	}
	for i := 0; d.Regrouped && i < len(r.Components); i++ {
		m.Origin = append(m.Origin, r.Components[i].LearnedIn-1)
	}
	return m
}

// restoreNotes finds what a stored model lacks of its notes, beats and key. Notes that were stored
// without their components get them, and lost ones are read off the activations.
func (m *Model) restoreNotes(a *dump.Analysis) (err error) {
	switch {
	case a.Run.Model.NoNotes:
		return nil
	case m.Played != nil:
	case a.Notes.Parts != nil:
		m.follow(transcribe.New(m.described()), a.Notes)
	default:
		m.read(transcribe.New(m.described()))
	}
	if m.Beats == nil && (a.Played == nil || a.Run.Tempo > 0) {
		metre, _ := score.ParseMetre(a.Run.Metre) // a text that is no metre leaves it to be found
		err = m.sign(a.Run.Tempo, metre)
	}
	if a.Run.Model.Scored {
		m.Score = m.Notes()
	}
	return err
}

// Record returns the content of the model's run.json. What a model does not know, such
// as the command, is taken from r; the stems' files and levels are left empty.
func (m *Model) Record(r record.Run) record.Run {
	r.HideFolders()
	r.Input.Rate = m.Rate
	r.Model = record.Model{
		Recipe: string(m.Recipe), Combs: m.Combs, Estimated: m.Estimated, Regrouped: m.Origin != nil, Rank: m.Rank(),
		Renamed: r.Model.Renamed, Recounted: r.Model.Recounted, Programs: m.Programs, NoNotes: m.Played == nil,
		FFT: m.STFT.Size, Hop: m.STFT.Hop, Window: cmp.Or(m.STFT.Window, stft.Hann),
		Gain: m.Gain, Offset: m.Offset, Power: m.Power, MaskPower: m.MaskPower, Lags: m.Lags,
		Tensor: m.Gains != nil, Stereo: m.Stereo != nil, Scored: m.Score != nil,
	}
	r.Format = record.Format
	r.Warnings, r.Fit.Stages, r.Stems, r.Components = m.Warnings, nil, nil, nil
	for _, s := range m.Loss {
		if last := len(s.Loss) - 1; last >= 0 {
			r.Fit.Stages = append(r.Fit.Stages, record.Stage{Name: s.Name, Iterations: last, Loss: s.Loss[last], Restarts: s.Restarts, Losses: s.Loss})
		}
	}
	r.Tempo, r.Metre, r.Key = dump.Round(score.Tempo(m.Beats), 10), score.MetreOf(m.Beats).String(), m.Key.String()
	components := m.descriptions()
	for c, d := range components {
		r.Components = append(r.Components, record.Component{
			Number: c + 1, LearnedIn: m.origins()[c] + 1, Share: dump.Round(d.Share, 1e6), Note: d.Note, Sound: string(d.Sound), Centroid: dump.Round(d.Centroid, 10),
		})
	}
	for i, cut := range m.Cuts {
		r.Components[m.learned()+i].SplitOff = new(record.Cut(cut.shifted(1, r.Input.Start())))
	}
	for stem, name := range m.Names {
		own, notes := matrix.Pick(components, m.Components(stem)), m.notesOf(stem)
		holds := describe.Holds(own, notes, m.Played != nil && m.Score == nil)
		s := record.Stem{Name: name, Instrument: string(describe.InstrumentOf(own)), Components: []int{}, Holds: holds}
		for _, c := range m.Components(stem) {
			s.Components, s.Share, r.Components[c].Stem = append(s.Components, c+1), s.Share+components[c].Share, name
		}
		s.Share = dump.Round(s.Share, 1e6)
		r.Stems = append(r.Stems, s)
	}
	return r
}

// shifted converts between a model's cuts and a record's, which count from 1 and have the times of the file.
func (c Cut) shifted(components int, seconds float64) Cut {
	return Cut{c.Component + components, max(dump.Round(c.From+seconds, 1e6), 0), dump.Round(c.To+seconds, 1e6)}
}
