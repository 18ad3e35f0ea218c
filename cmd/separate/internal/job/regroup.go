package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/usage"
	"separate/record"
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

	// These change how the audio is written, if they are not zero.
	Transpose *int // of the tracks of Minus
	Format    string
	Bits      int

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
	if err := cmp.Or(g.changeModel(r), g.changeAudio(r)); err != nil {
		return nil, usage.Mark(err)
	}
	if err := CheckFFmpeg(ctx, r.encoding, r.run.Output.Transpose); err != nil {
		return nil, err
	}
	if err := g.stage(ctx, r, earlier); err != nil {
		return nil, err
	}
	// With the earlier fingerprint, a run that skips what is done keeps the new stems.
	return r.commit(ctx, folder.Earlier().Settings)
}

// stage finds the mix, and stages the results that follow from the earlier ones.
func (g Regrouping) stage(ctx context.Context, r, earlier *results) error {
	mix, err := r.openMix(ctx, g.Mix, earlier)
	if err != nil {
		return err
	}
	defer mix.Close()
	earlier.name, earlier.mix, earlier.run.Input = r.name, r.mix, r.run.Input
	if earlier.run.Command != nil { // a Go program writes no tags
		earlier.tags = r.tags
	}
	if err := r.encoding.Check(r.mix.Format()); err != nil {
		return err
	}
	r.run.Version = g.Version
	r.describe()
	if err := g.changeMinus(r, earlier.run); err != nil {
		return err
	}
	if len(r.folder.Earlier().Files) > 0 {
		r.earlier = earlier
	} else if err := earlier.adopt(ctx); err != nil {
		return err
	}
	return r.restage(ctx)
}

// changeModel moves the components, and counts the beats again.
func (g Regrouping) changeModel(r *results) error {
	changes, err := g.changes(r.run, func(note string) { r.notes = append(r.notes, note) })
	if err != nil {
		return err
	}
	if g.Tempo != 0 || g.Metre != (score.Metre{}) {
		changes = append(changes, separate.Recount(g.Tempo, g.Metre))
		r.run.Model.Recounted = true
	}
	after, err := r.model.Regroup(changes...)
	if err != nil {
		return err
	}
	r.run.Model.Renamed = r.run.Model.Renamed || after.Origin == nil && !slices.Equal(r.model.Names, after.Names)
	r.model = after
	return nil
}

// changeAudio changes the format, and adds components and resyntheses to what is written.
func (g Regrouping) changeAudio(r *results) (err error) {
	out := &r.run.Output
	if g.Format != "" || g.Bits != 0 {
		if r.encoding, err = audiofile.ParseOutput(cmp.Or(g.Format, out.Format), g.Bits); err != nil {
			return err
		}
		out.Format, out.Bits, out.Amended = r.encoding.String(), r.encoding.Bits(), true
	}
	if g.Transpose != nil {
		if len(g.Minus)+len(out.Minus) == 0 {
			return ErrNothingToTranspose
		}
		out.Transpose, out.Amended = *g.Transpose, true
	}
	out.Resynthesis = out.Resynthesis || g.Resynthesis
	if g.Components == "" {
		return nil
	}
	numbers, err := ParseNumbers(g.Components, r.model.Rank())
	out.Components = slices.Compact(slices.Sorted(slices.Values(append(numbers, out.Components...))))
	return err
}

// changeMinus adds play-along tracks to those from before. The new stems must have been described.
func (g Regrouping) changeMinus(r *results, before *record.Run) error {
	r.run.Output.Minus, r.run.Output.Amended = nil, r.run.Output.Amended || len(g.Minus) > 0
	err := addMinus(r.run, g.Minus)
	r.notes = append(r.notes, keepMinus(r.run, before)...)
	return err
}
