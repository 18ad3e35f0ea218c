package separate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

// complete fills in what is common to all recipes. A recipe sets W, H, Stem,
// MaskPower and Loss, and Names for the stems that a guide has named.
func (m *Model) complete(spec *stft.Spectrogram, o Options, gain float64, warnings []string) {
	m.STFT, m.Rate, m.Gain, m.Power = spec.Settings(), spec.Rate(), gain, o.Power
	m.Lags = max(m.Lags, 1)
	m.MaskPower = cmp.Or(o.MaskPower, m.MaskPower, 1)
	m.Recipe = o.recipe()
	m.Estimated = m.Recipe == Blind && o.Stems == 0
	m.Warnings = append(warnings, m.Warnings...)
	m.Names = append(m.Names, make([]string, max(slices.Max(m.Stem)+1-len(m.Names), 0))...)
	m.normalise()
	// A given start keeps its order, so that the user finds each component again.
	if o.Fit.W == nil && o.Fit.H == nil {
		m.sort()
	}
	nameStems(m.Names)
}

func (o Options) recipe() Recipe {
	switch {
	case o.Score != nil:
		return ByScore
	case len(o.Examples) > 0:
		return ByExample
	case o.textbook():
		return Textbook
	}
	return Blind
}

// normalise moves into H the level of any template that does not sum to 1, as
// one that was given may not.
func (m *Model) normalise() {
	for c := range m.Rank() {
		template := m.W.Col(c)
		if sum := kernel.Sum(template); sum > 1e-30 && max(sum-1, 1-sum) > 1e-5 {
			kernel.Scale(template, template, 1/sum)
			for t := range m.Frames() {
				m.H.Col(t)[c] *= sum
			}
		}
	}
}

// sort puts the named stems first and the others from low to high, and the
// components stem by stem, from low to high.
func (m *Model) sort() {
	components := m.Describe()
	moment, level := make([]float64, len(m.Names)), make([]float64, len(m.Names))
	for _, c := range components {
		moment[c.Stem] += c.Share * c.Pitch
		level[c.Stem] += c.Share
	}
	height := make([]float64, len(m.Names))
	for stem, name := range m.Names {
		switch {
		case name != "":
			height[stem] = math.Inf(-1)
		case level[stem] > 0:
			height[stem] = moment[stem] / level[stem]
		default:
			height[stem] = math.Inf(1)
		}
	}
	stems := matrix.Range(0, len(m.Names))
	slices.SortStableFunc(stems, func(a, b int) int { return cmp.Compare(height[a], height[b]) })
	m.Names = pick(m.Names, stems)
	for c, stem := range m.Stem {
		m.Stem[c] = slices.Index(stems, stem)
	}

	order := matrix.Range(0, m.Rank())
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(m.Stem[a], m.Stem[b]), cmp.Compare(components[a].Pitch, components[b].Pitch))
	})
	m.W, m.H, m.Stem = m.W.PickCols(order), m.H.PickRows(order), pick(m.Stem, order)
	if m.Gains != nil {
		m.Gains = m.Gains.PickCols(order)
	}
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// nameStems names each stem without a name after its place, or after the next
// number that is free.
func nameStems(names []string) {
	for stem := range names {
		for number := stem + 1; names[stem] == ""; number++ {
			if name := fmt.Sprint("stem", number); indexOfName(names, name) < 0 {
				names[stem] = name
			}
		}
	}
}

// indexOfName ignores letter case, as many file systems do.
func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// modelOfSilence has the stems that were asked for, and nothing active in them.
func modelOfSilence(spec *stft.Spectrogram, o Options) *Model {
	var names []string
	if o.Score != nil {
		names = o.Score.Names()
	}
	for _, name := range o.exampleNames() {
		if indexOfName(names, name) < 0 {
			names = append(names, name)
		}
	}
	if o.recipe() == ByExample && cmp.Or(o.Stems, 2) == len(names)+1 {
		names = append(names, nameOfRest(names))
	}
	stems := max(o.Stems, len(names), 1)
	rank, lags := max(o.Rank, stems), max(o.Fit.Lags, 1)
	m := &Model{
		W: nmf.NewMatrix(lags*spec.Bins(), rank), H: nmf.NewMatrix(rank, spec.Frames()), Lags: lags,
		Names: names, Warnings: []string{"the recording is silent, and so are its stems"},
	}
	for i := range m.W.Data {
		m.W.Data[i] = 1 / float32(m.W.Rows)
	}
	for c := range rank {
		m.Stem = append(m.Stem, c%stems)
	}
	return m
}
