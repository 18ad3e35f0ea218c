package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/matrix"
	"separate/internal/usage"
	"separate/score"
)

// A Regrouping says how to change a folder of results. Its zero value writes
// the same results again.
type Regrouping struct {
	Stems []Assignment
	Mix   string // the recording, if it is no longer where it was

	// These settle the beats, if they are not zero.
	Tempo float64
	Metre score.Metre

	// These are written in addition to what the folder has.
	Minus       []string // lists of stems, by their new names
	Components  string   // a list, or "all"
	Resynthesis bool

	Version  string
	Progress func(separate.Progress) // must not be nil
}

// Regroup gives the model in a folder of results other stems, and writes the
// results again. If it fails, they are as they were.
func Regroup(ctx context.Context, dir string, g Regrouping) (_ *Result, err error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	folder, err := outdir.Reopen(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	earlier := &results{folder: folder, progress: paced(0, false, g.Progress)}
	if err := earlier.load(); err != nil {
		return nil, err
	}
	r := new(*earlier)
	r.run = new(*earlier.run)
	if err := g.apply(r); err != nil {
		return nil, usage.Mark(err)
	}
	if err := g.stage(ctx, r, earlier); err != nil {
		return nil, err
	}
	// With the earlier fingerprint, a run that skips what is done keeps the new stems.
	return r.commit(ctx, folder.Earlier().Settings)
}

// stage finds the mix, and stages the results that follow from the earlier ones.
func (g Regrouping) stage(ctx context.Context, r, earlier *results) error {
	mix, err := r.openMix(ctx, g.Mix, earlier.model)
	if err != nil {
		return err
	}
	defer mix.Close()
	earlier.name, earlier.mix, earlier.run.Input = r.name, r.mix, r.run.Input
	if err := earlier.setEncoding(); err != nil {
		return err
	}
	if len(r.folder.Earlier().Files) > 0 {
		r.earlier = earlier
	} else if err := earlier.adopt(ctx); err != nil {
		return err
	}
	r.run.Version = g.Version
	return r.restage(ctx)
}

// apply changes the model and the list of what is written.
func (g Regrouping) apply(r *results) error {
	before, out := r.model, &r.run.Output
	changes, err := g.changes(before, r.run.Input, func(note string) { r.notes = append(r.notes, note) })
	if err != nil {
		return err
	}
	if g.Tempo != 0 || g.Metre != (score.Metre{}) {
		changes = append(changes, separate.Recount(g.Tempo, g.Metre))
		r.run.Model.Recounted = true
	}
	if r.model, err = before.Regroup(changes...); err != nil {
		return err
	}
	r.run.Model.Renamed = r.run.Model.Renamed || r.model.Origin == nil && !slices.Equal(before.Names, r.model.Names)
	var minus []string
	for i, list := range slices.Concat(g.Minus, out.Minus) {
		stems, err := stemsIn(r.model, list)
		switch {
		case err != nil && i < len(g.Minus):
			return err
		case err != nil:
			stems = successors(before, r.model, list)
		}
		if names := strings.Join(matrix.Pick(r.model.Names, stems), ","); names == "" {
			r.notes = append(r.notes, fmt.Sprintf("the mix minus %s is removed, as no such stem is left", list))
		} else if !slices.Contains(minus, names) {
			minus = append(minus, names)
		}
	}
	out.Minus, out.Resynthesis = minus, out.Resynthesis || g.Resynthesis
	if g.Components == "" {
		return nil
	}
	numbers, err := ParseNumbers(g.Components, r.model.Rank())
	out.Components = slices.Compact(slices.Sorted(slices.Values(append(numbers, out.Components...))))
	return err
}

// successors returns the stems that hold what a list of stems held before a regrouping.
func successors(before, after *separate.Model, list string) (stems []int) {
	earlier, _ := stemsIn(before, list)
	for c, stem := range after.Stem[:before.Rank()] {
		if stem != separate.Dropped && slices.Contains(earlier, before.Stem[c]) && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}
