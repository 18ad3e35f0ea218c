package recipe

import (
	"context"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// A task is what a step is to make, and how it is to fit.
type task struct {
	stems int  // with one for what the step leaves; 0 is estimated
	rank  int  // of the stems that it keeps; 0 is chosen
	last  bool // it keeps all of its stems

	power float64      // WH ≈ |X|^power
	fit   nmf.Settings // zero Iterations are the step's own
	reporter
}

// kept returns the number of stems that the step does not pass on.
func (t task) kept() int {
	if t.last {
		return t.stems
	}
	return t.stems - 1
}

// Run takes the steps, each on what those before it have left of the mix. progress may be nil.
func (p *Plan) Run(ctx context.Context, progress func(Progress)) (*Factors, error) {
	left, tasks := p.mix, p.tasks(progress)
	var all *Factors
	for i, s := range p.steps {
		f, err := s.learn(ctx, left, tasks[i])
		if err != nil {
			return nil, err
		}
		if f.left != nil {
			defer f.left.close()
			if left, err = stft.New(f.left, p.STFT()); err != nil {
				return nil, err
			}
		}
		all = join(all, f)
	}
	p.name(all)
	return all, nil
}

// tasks shares the stems and any given rank among the steps. The last gets all that the others leave.
func (p *Plan) tasks(progress func(Progress)) (tasks []task) {
	stems, rank, reporters := p.Stems, p.request.Rank, p.reporters(progress)
	for i, s := range p.steps {
		t := task{stems: stems, rank: rank, last: true, power: p.request.Power, fit: p.request.Fit, reporter: reporters[i]}
		if i < len(p.steps)-1 {
			own := len(s.outline().stems)
			t.stems, t.rank, t.last = own+1, rank*own/stems, false
			if _, isNoise := s.(denoising); isNoise {
				t.rank = min(t.rank, own)
			}
			stems, rank = stems-own, rank-t.rank
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// Silence returns the stems that were asked for, with nothing active in them.
func (p *Plan) Silence() *Factors {
	stems := max(p.Stems, 1)
	f := silence(p.mix, stems, max(p.request.Rank, stems), max(p.request.Fit.Lags, 1))
	f.warn("the recording is silent, and so are its stems")
	p.name(f)
	return f
}

// name names the stems. The instruments come first, in the order in which they were asked for.
func (p *Plan) name(f *Factors) {
	names, asked := slices.Clone(p.names), p.request.Instruments
	if f.Score != nil && f.stems() > len(names) { // the score has left some sound
		names = append(names, p.restName())
	}
	for _, name := range slices.Concat(asked, names) {
		if !slices.Contains(f.Names, name) {
			f.Names = append(f.Names, name)
		}
	}
	for c, stem := range f.Stem {
		if stem < len(names) {
			f.Stem[c] = slices.Index(f.Names, names[stem])
		}
	}
	f.warnOfAbsent(len(asked))
}

// warnOfAbsent names those of the first stems that hold next to nothing.
func (f *Factors) warnOfAbsent(stems int) {
	if stems == 0 {
		return
	}
	energy, total := make([]float64, f.stems()), 0.0
	rows := f.H.Transposed()
	for c, stem := range f.Stem {
		own := kernel.Dot64(f.W.Col(c), f.W.Col(c)) * kernel.Dot64(rows.Col(c), rows.Col(c))
		energy[stem] += own
		total += own
	}
	for stem, name := range f.Names[:stems] {
		least := absent
		if sound, _ := Instrument(name); sound == describe.Snare || sound == describe.Cymbals {
			least = absentDrum
		}
		if energy[stem] < least*total {
			f.warn("no %s found: that stem is nearly silent", name)
			for _, c := range matrix.Where(f.Stem, stem) {
				f.Sounds[c] = ""
			}
		}
	}
}
