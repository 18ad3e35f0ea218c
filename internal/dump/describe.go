package dump

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"separate"
	"separate/internal/pitch"
	"separate/stft"
)

// Describe sets what the run says of its model. The stems' files and levels
// are left to the caller.
func (r *Run) Describe(m *separate.Model) {
	r.Format = Format
	r.Model = Model{
		Recipe: m.Recipe, Estimated: m.Estimated, Regrouped: m.Origin != nil, Rank: m.Rank(),
		FFT: m.STFT.Size, Hop: m.STFT.Hop, Window: cmp.Or(m.STFT.Window, stft.Hann),
		Gain: m.Gain, Power: m.Power, MaskPower: m.MaskPower, Lags: m.Lags,
		Tensor: m.Gains != nil, Stereo: m.Stereo != nil,
	}
	r.Warnings, r.Fit.Stages, r.Stems, r.Components = m.Warnings, nil, nil, nil
	for _, s := range m.Loss {
		if last := len(s.Loss) - 1; last >= 0 {
			r.Fit.Stages = append(r.Fit.Stages, Stage{s.Name, last, s.Loss[last], s.Restarts})
		}
	}
	components := m.Describe()
	for c, d := range components {
		r.Components = append(r.Components, describeComponent(m, c, d))
	}
	for stem, name := range m.Names {
		s := Stem{Name: name, Components: []int{}}
		var members []separate.Component
		for _, c := range m.Components(stem) {
			s.Components = append(s.Components, c+1)
			s.Share += components[c].Share
			members = append(members, components[c])
		}
		s.Share, s.Holds = round(s.Share, 1e6), holds(members)
		r.Stems = append(r.Stems, s)
	}
}

func describeComponent(m *separate.Model, c int, d separate.Component) Component {
	out := Component{
		Number: c + 1, LearnedIn: d.Stem + 1,
		Share: round(d.Share, 1e6), Note: d.Note, Centroid: round(d.Centroid, 10),
	}
	if d.Stem != separate.Dropped {
		out.Stem = m.Names[d.Stem]
	}
	if m.Origin != nil {
		out.LearnedIn = m.Origin[c] + 1
	}
	return out
}

func round(x, steps float64) float64 { return math.Round(x*steps) / steps }

// The shares of a stem's energy from which holds mentions a note, and its
// unpitched sound.
const (
	noteShare      = 0.005
	unpitchedShare = 0.2
)

// holds says in a few words what a stem's components are.
func holds(components []separate.Component) string {
	var total, unpitched, moment float64
	notes := map[float64]float64{}
	for _, c := range components {
		total += c.Share
		if c.Pitched {
			notes[math.Round(c.Pitch)] += c.Share
		} else {
			unpitched += c.Share
			moment += c.Share * c.Centroid
		}
	}
	var pitches []float64
	for note, share := range notes {
		if share >= noteShare*total {
			pitches = append(pitches, note)
		}
	}
	var words []string
	if total > 0 && len(pitches) > 0 {
		words = append(words, nameNotes(pitches))
	}
	if unpitched > unpitchedShare*total || (unpitched > 0 && len(words) == 0) {
		words = append(words, fmt.Sprintf("unpitched, around %.0f Hz", round(moment/unpitched, 0.1)))
	}
	return cmp.Or(strings.Join(words, "; "), "nothing")
}

// nameNotes names up to four notes, and the range of more.
func nameNotes(pitches []float64) string {
	slices.Sort(pitches)
	var names []string
	for _, p := range pitches {
		names = append(names, pitch.Name(p))
	}
	if len(names) > 4 {
		return fmt.Sprintf("%d notes from %s to %s", len(names), names[0], names[len(names)-1])
	}
	return strings.Join(names, " ")
}
