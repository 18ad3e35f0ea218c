package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"separate/cmd/separate/internal/batch"
	"separate/internal/usage"
	"separate/metric"
	"separate/sound"
)

// The ways to pair stems with true stems.
const (
	ByName  = "name" // and by SI-SDR those whose names do not agree
	BySISDR = "si-sdr"
	BySIR   = "sir"
	InOrder = "order"
)

// Settings say how to score.
type Settings struct {
	Pair string
	Mix  string // what the gain is measured over; "" for the mix among the true stems, or else their sum
	Trim bool   // score only as much as the shortest file holds
	Warn func(text string)
}

// A piece is the open recordings of one mix.
type piece struct {
	Settings
	given, stems []recording // given as true stems, and to be scored
	mix          []recording // none, or the mix first
}

// Piece scores the stems of one mix. Both lists may hold files and folders.
func (s Settings) Piece(ctx context.Context, truths, stems []string) (_ *Report, err error) {
	files := Files{Warn: s.Warn}
	defer files.Close()
	p := piece{Settings: s}
	if p.given, err = files.open(ctx, truths...); err != nil {
		return nil, err
	}
	if p.stems, err = files.open(ctx, stems...); err != nil {
		return nil, err
	}
	if s.Mix != "" {
		if p.mix, err = files.open(ctx, s.Mix); err != nil {
			return nil, err
		}
	}
	if s.Trim {
		trim(p.given, p.stems, p.mix)
	}
	report, err := p.score(ctx, !slices.ContainsFunc(stems, func(path string) bool { return !batch.IsFolder(path) }))
	if errors.Is(err, metric.ErrLength) {
		return nil, fmt.Errorf("%w; if they start together, add --trim", err)
	}
	return report, err
}

// trim cuts every recording to the length of the shortest.
func trim(lists ...[]recording) {
	shortest := int64(math.MaxInt64)
	for _, r := range slices.Concat(lists...) {
		shortest = min(shortest, r.Len())
	}
	for _, list := range lists {
		for i := range list {
			list[i].Source = sound.Passage(list[i].Source, 0, shortest)
		}
	}
}

// score pairs and scores. complete says that the stems are all of a run.
func (p piece) score(ctx context.Context, complete bool) (*Report, error) {
	t, err := sortTruths(ctx, p.given)
	if err != nil {
		return nil, err
	}
	truths, stems := t.stems, p.stems
	if len(stems) > 1 {
		stems = slices.DeleteFunc(slices.Clone(stems), recording.isNamedMix)
	}
	if p.Pair == ByName {
		truths = t.joinRest(stems, complete)
		stems = slices.DeleteFunc(slices.Clone(stems), func(r recording) bool { return namesake(r, t.silent) >= 0 && namesake(r, truths) < 0 })
	}
	var mix *metric.Stem
	if len(p.mix) > 0 {
		mix = &p.mix[0].Stem
	} else if len(t.mixtures) > 0 && t.mixtures[0].isNamedMix() {
		mix = &t.mixtures[0].Stem
	}
	table, err := metric.Compare(ctx, stemsOf(truths), stemsOf(stems), mix)
	if err != nil {
		return nil, err
	}
	r := &Report{Silent: namesOf(t.silent), Mixtures: namesOf(t.mixtures)}
	var pairing []int
	if pairing, r.PairedBy, err = p.pair(table, truths, stems, without(p.given, t.mixtures...)); err != nil {
		return nil, err
	}
	var pairedTruths, pairedStems []recording
	for i, j := range pairing {
		if j >= 0 && j < len(stems) {
			pairedTruths, pairedStems = append(pairedTruths, truths[i]), append(pairedStems, stems[j])
			r.Pairs = append(r.Pairs, Pair{truths[i].Name, stems[j].Name, newScores(table[i][j]), truths[i].label})
		}
	}
	r.TruthsLeft, r.StemsLeft = namesOf(without(truths, pairedTruths...)), namesOf(without(p.stems, pairedStems...))
	medians, err := metric.MedianSDR(ctx, stemsOf(pairedTruths), stemsOf(pairedStems))
	var all []Scores
	for i, median := range medians {
		r.Pairs[i].Museval = Decibels(median)
		all = append(all, r.Pairs[i].Scores)
	}
	r.Mean = summarise(all, mean)
	return r, err
}

// pair returns the stem for each true stem, and how they were found. ordered is the true stems with the silent ones.
func (p piece) pair(table metric.Table, truths, stems, ordered []recording) (pairing []int, by string, _ error) {
	hasSIR := !math.IsNaN(table[0][0].SIR)
	if !hasSIR {
		text := fmt.Sprintf("SDR, SIR and SAR are computed for at most %d stems × channels", metric.MaxSignals)
		if p.Pair == BySIR {
			return nil, "", usage.Errorf("%s: leave out --pair sir", text)
		}
		p.Warn(text)
	}
	bySIR := func() []int { return table.Pair(func(s metric.Scores) float64 { return s.SIR }) }
	switch p.Pair {
	case BySIR:
		return bySIR(), BySIR, nil
	case InOrder:
		for _, truth := range truths {
			pairing = append(pairing, indexOf(ordered, truth))
		}
		return pairing, InOrder, nil
	}
	by, ranks := BySISDR, make(metric.Table, len(table))
	for i, truth := range truths {
		ranks[i] = slices.Clone(table[i])
		if j := namesake(truth, stems); p.Pair == ByName && j >= 0 && namesake(truth, truths) == i {
			by = ByName
			ranks[i][j].SISDR += 10 * metric.Ceiling // more than any other pairing can make up for
		}
	}
	pairing = ranks.Pair(func(s metric.Scores) float64 { return s.SISDR })
	if by == BySISDR && hasSIR && !slices.Equal(pairing, bySIR()) {
		p.Warn("the best SIR pairs these stems otherwise; --pair sir does that, as mir_eval would")
	}
	return pairing, by, nil
}
