package separate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"separate/internal/beat"
	"separate/internal/describe"
	"separate/internal/dump"
	"separate/internal/recipe"
	"separate/internal/tonality"
	"separate/internal/transcribe"
	"separate/matrix"
	"separate/score"
	"separate/sound"
)

// The limits of a tempo that is given, in beats a minute.
const (
	MinTempo = 20
	MaxTempo = 400
)

// Notes returns the model's notes with a part for each stem, and with its beats and key.
func (m *Model) Notes() *score.Score {
	notes := &score.Score{Beats: m.Beats, Key: m.Key}
	components := m.described().Components()
	for stem, name := range m.Names {
		notes.Parts = append(notes.Parts, score.Part{Name: name, Notes: m.notesOf(stem), Program: m.program(components, stem)})
	}
	return notes
}

func (m *Model) notesOf(stem int) (notes []score.Note) {
	for _, n := range m.Played {
		if m.Stem[n.Component] == stem {
			notes = append(notes, n.Note)
		}
	}
	return notes
}

// Players returns, for each note of Played, the components to move with it: its own, and then those
// that hold its other partials.
func (m *Model) Players() [][]int { return transcribe.New(m.described()).Players(m.Played) }

// Recount finds the beats and the bars again, near a tempo in beats a minute, and in a metre.
// If one of them is zero, the model keeps its own.
func Recount(tempo float64, metre score.Metre) Change {
	return func(m *Model) error {
		if err := checkCount(tempo, metre); err != nil {
			return err
		}
		own := score.MetreOf(m.Beats)
		metre := cmp.Or(metre, own)
		if tempo == 0 && metre.Compound() == own.Compound() && m.Beats != nil {
			m.setBeats(beat.Count(m.music(), m.Beats, metre))
		} else {
			m.setBeats(beat.Find(m.music(), tempo, metre))
		}
		return nil
	}
}

func checkCount(tempo float64, metre score.Metre) (err error) {
	if tempo != 0 {
		err = within("the tempo", tempo, MinTempo, MaxTempo)
	}
	if metre != (score.Metre{}) {
		err = cmp.Or(err, metre.Check())
	}
	return err
}

// transcribe finds the notes, the beats and the key. A score keeps its own, as far as it states them.
func (m *Model) transcribe(ctx context.Context, mix sound.Source, tempo float64, metre score.Metre) error {
	from := transcribe.New(m.described())
	switch {
	case m.Score != nil:
		m.follow(from, m.Score)
		m.Beats, m.Key = m.Score.Beats, m.Score.Key
	case m.Recipe == Textbook || m.Recipe == Supervised:
		m.read(from)
	default:
		spec, err := m.Spectrogram(mix)
		if err != nil {
			return err
		}
		heard, err := from.Hear(ctx, spec.Source(), len(m.Names), m.MaskPower)
		if err != nil {
			return err
		}
		m.setPlayed(heard)
	}
	return m.sign(tempo, metre)
}

// read takes the notes off the activations. The textbook's components are one instrument's, so they are read together.
func (m *Model) read(from *transcribe.Model) {
	if m.Recipe == Textbook {
		m.setPlayed(from.Read(matrix.Range(0, m.Rank())))
		return
	}
	var notes []score.Played
	for stem := range slices.Max(m.origins()) + 1 {
		notes = append(notes, from.Read(matrix.Where(m.origins(), stem))...)
	}
	m.setPlayed(notes)
}

// follow takes the notes of each part of a score for the stem of that name, or else for any stem.
func (m *Model) follow(from *transcribe.Model, s *score.Score) {
	var notes []score.Played
	for _, p := range s.Parts {
		components := matrix.Range(0, m.Rank())
		if stem := recipe.IndexOfName(m.Names, p.Name); stem >= 0 {
			components = m.Components(stem)
		}
		notes = append(notes, from.Attach(components, p.Notes)...)
		if p.Program > 0 && len(components) > 0 {
			if m.Programs == nil {
				m.Programs = make([]int, slices.Max(m.origins())+1)
			}
			m.Programs[m.origins()[components[0]]] = p.Program
		}
	}
	m.setPlayed(notes)
}

// setPlayed keeps notes in order, and at the times that their stored table will give back.
func (m *Model) setPlayed(notes []score.Played) {
	m.Played = make([]score.Played, len(notes))
	for i, n := range notes {
		n.Start, n.End = dump.RoundTime(n.Start), dump.RoundTime(n.End)
		m.Played[i] = n
	}
	score.SortPlayed(m.Played)
}

// sign finds the key and the beats, where the model lacks them. A tempo and a metre count if they are not zero.
func (m *Model) sign(tempo float64, metre score.Metre) error {
	if m.Key == (score.Key{}) {
		m.Key = tonality.Find(m.music().Notes)
	}
	if m.Beats != nil && tempo == 0 && metre == (score.Metre{}) {
		m.setBeats(m.Beats)
		return nil
	}
	return Recount(tempo, metre)(m)
}

// setBeats keeps beats at the times that their stored table will give back.
func (m *Model) setBeats(beats []score.Beat) {
	m.Beats = nil
	for _, b := range beats {
		b.Seconds = dump.RoundTime(b.Seconds)
		m.Beats = append(m.Beats, b)
	}
}

func (m *Model) music() beat.Music {
	music := beat.Music{Model: m.described()}
	for _, n := range m.Played {
		music.Notes = append(music.Notes, n.Note)
	}
	return music
}

// program returns the General MIDI program of a stem: the score's for most of its sound, or else that of its instrument.
func (m *Model) program(components []describe.Component, stem int) int {
	own := m.Components(stem)
	if m.Programs != nil && own != nil {
		shares := make([]float64, len(m.Programs))
		for _, c := range own {
			shares[m.origins()[c]] += components[c].Share
		}
		if program := m.Programs[floats.MaxIdx(shares)]; program > 0 {
			return program
		}
	}
	return describe.InstrumentOf(matrix.Pick(components, own)).Program()
}

// checkNotes reports whether the notes, the beats and the programs fit the model.
func (m *Model) checkNotes() error {
	const programs = 128
	for _, n := range m.Played {
		if err := cmp.Or(m.checkComponents([]int{n.Component}), within("a note's pitch", n.Pitch, 0, 127)); err != nil {
			return err
		}
	}
	for _, b := range m.Beats {
		if err := b.Metre.Check(); err != nil {
			return err
		}
	}
	if m.Programs != nil && (len(m.Programs) != slices.Max(m.origins())+1 || slices.Min(m.Programs) < 0 || slices.Max(m.Programs) > programs) {
		return errors.New("the model's programs are not those of its stems")
	}
	return nil
}
