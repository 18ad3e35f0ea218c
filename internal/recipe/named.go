package recipe

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"separate/internal/cells"
	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/namer"
	"separate/internal/refiner"
	"separate/stft"
)

// Instruments are the stems that can be asked for by name.
var Instruments = []string{"voice", "drums", "bass"}

var classesOf = map[string]namer.Set{"voice": 1 << namer.Voice, "drums": namer.Drums, "bass": 1 << namer.Bass}

// Instrument returns a name as the Instruments have it, if it stands for one of them.
func Instrument(name string) string {
	word := strings.ToLower(strings.TrimSpace(name))
	word = cmp.Or(map[string]string{"vocals": "voice", "vocal": "voice", "voices": "voice", "drum": "drums"}[word], word)
	if slices.Contains(Instruments, word) {
		return word
	}
	return name
}

// ByName gives a stem to each of s.Names, and one to the rest. The namer and the refiner say who owns
// what, and each share gets an NMF, as in [Blind].
//
// With a score, examples or further stems, their recipe goes on with the rest as if it were the whole mix.
func ByName(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	var then Recipe
	switch {
	case s.Score != nil:
		then = ByScore
	case len(s.Examples) > 0:
		then = ByExample
	case s.Stems > len(s.Names)+1:
		then = Blind
	}
	d, err := newDivision(ctx, mix)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := s.name(ctx, d); err != nil {
		return nil, err
	}
	if d.isShort() {
		if err := secondOpinion(ctx, d); err != nil {
			return nil, err
		}
	}
	named := s
	if then != nil && s.Rank > 0 {
		named.Rank = s.Rank*len(s.Names)/s.Stems + 1 // the rest's components are replaced
	}
	f, err := named.fitStems(ctx, mix, d)
	if err != nil {
		return nil, err
	}
	f.Names = slices.Clone(s.Names)
	f.warnOfAbsent()
	if then == nil {
		f.Names = withRest(f.Names)
		return f, nil
	}
	if s.Rank > 0 {
		s.Rank -= slices.Index(f.Stem, len(s.Names))
	}
	s.Stems, s.Names = s.Stems-len(s.Names), nil
	return f, f.splitLast(ctx, mix, s, then, d.inBins(mix))
}

// name divides the mix among the named stems and the rest, window by window.
func (s Settings) name(ctx context.Context, d *division) error {
	if err := d.begin(len(s.Names) + 1); err != nil {
		return err
	}
	for stem, name := range s.Names {
		d.sounds[stem] = describe.Sound(name)
	}
	whole := cells.Whole(d.spec)
	windows := whole.Split(framesIn(d.spec, windowSeconds))
	return s.eachBlock(ctx, "names", len(windows), func(i int) error {
		e, err := namer.Read(d.spec, windows[i].Widened(refiner.Margin, whole), namer.Margin-refiner.Margin)
		if err != nil {
			return err
		}
		defer e.Free()
		masks, shares, makeup := make([]*matrix.Matrix, d.stems), make([]float32, d.stems), e.Makeup()
		for stem := range masks {
			masks[stem] = matrix.New(cells.Rows, e.Len())
		}
		for c, share := range e.Classes {
			stem := slices.IndexFunc(s.Names, func(name string) bool { return classesOf[name].Has(namer.Class(c)) })
			if stem < 0 {
				stem = len(s.Names)
			}
			kernel.Add(masks[stem].Data, masks[stem].Data, share.Data)
			shares[stem] += makeup[c]
		}
		refineHeard(e, masks, shares)
		return d.set(windows[i], masks, e.Classes, e.From)
	})
}

// refineHeard lets the refiner deal out anew what belongs to the stems that are heard, by their shares
// of an excerpt's energy. It would find something even for one that does not play.
func refineHeard(e *namer.Excerpt, masks []*matrix.Matrix, shares []float32) {
	var heard []*matrix.Matrix
	theirs := make([]float32, len(masks[0].Data))
	for stem, m := range masks {
		if shares[stem] > refinedShare {
			heard = append(heard, m)
			kernel.Add(theirs, theirs, m.Data)
		}
	}
	if len(heard) < 2 {
		return
	}
	mask.Share(values(heard), namerPower)
	refiner.NewProfile([]*namer.Excerpt{e}, heard).Refine(e, heard)
	for _, m := range heard {
		kernel.Mul(m.Data, m.Data, theirs)
	}
}

// warnOfAbsent names the stems that were asked for and hold next to nothing.
func (f *Factors) warnOfAbsent() {
	energy, total := make([]float64, slices.Max(f.Stem)+1), 0.0
	rows := f.H.Transposed()
	for c, stem := range f.Stem {
		own := kernel.Dot64(f.W.Col(c), f.W.Col(c)) * kernel.Dot64(rows.Col(c), rows.Col(c))
		energy[stem], total = energy[stem]+own, total+own
	}
	for stem, name := range f.Names {
		if energy[stem] < absent*total {
			f.warn("no %s found: that stem is nearly silent", name)
			for _, c := range matrix.Where(f.Stem, stem) {
				f.Sounds[c] = ""
			}
		}
	}
}
