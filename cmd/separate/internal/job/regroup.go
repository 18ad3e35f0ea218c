package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/dump"
	"separate/internal/usage"
	"separate/sound"
)

// A Regrouping says how to change a folder of results. Its zero value writes
// the same results again.
type Regrouping struct {
	Stems []Assignment
	Drop  []string // lists, as an Assignment has one
	Mix   string   // the recording, if it is no longer where it was

	// These are written in addition to what the folder has.
	Minus       []string // stems, by their new names
	Components  string   // a list, or "all"
	Resynthesis bool

	Version  string
	Progress func(separate.Progress) // must not be nil
}

// Regroup gives the model in a folder of results other stems, and writes the
// results again. If it fails, they are as they were.
func Regroup(ctx context.Context, dir string, g Regrouping) (_ *Result, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the folder that holds the stems, such as separated/mix", dir)
	}
	folder, err := outdir.Reopen(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	analysis := filepath.Join(dir, dump.Dir)
	if !exists(filepath.Join(analysis, dump.RunFile)) {
		return nil, fmt.Errorf("%s holds no model to regroup: separate the recording again, without --stems-only", dir)
	}
	r := &results{folder: folder, progress: g.Progress}
	if err := r.load(); err != nil {
		return nil, err
	}
	if err := g.apply(r); err != nil {
		return nil, usage.Mark(err)
	}
	file, err := findMix(ctx, folder, g.Mix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := &r.run.Input
	if in.SHA256 != file.input.Hash || in.From > file.Len() || in.Samples > file.Len()-in.From {
		return nil, fmt.Errorf("%s is not the analysis of this folder's recording: separate the recording again", analysis)
	}
	r.name, r.mix = file.input.Name, sound.Passage(file, in.From, in.From+in.Samples)
	in.Path, r.run.Version = file.input.Path, g.Version
	if err := r.setEncoding(); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(analysis, dump.RunFile), err)
	}
	folder.Keep(func(name string) bool { return name == dump.Dir+"/"+filmFile })
	// With the earlier fingerprint, a run that skips what is done keeps the new stems.
	return r.commit(ctx, folder.Earlier().Settings)
}

// apply changes the model and the list of what is written.
func (g Regrouping) apply(r *results) error {
	before, out := r.model, &r.run.Output
	changes, err := g.changes(before)
	if err != nil {
		return err
	}
	if r.model, err = before.Regroup(changes...); err != nil {
		return err
	}
	var minus []string
	for i, name := range slices.Concat(g.Minus, out.Minus) {
		stem, err := r.model.StemNamed(name)
		switch {
		case err != nil && i < len(g.Minus):
			return err
		case err == nil && !slices.Contains(minus, r.model.Names[stem]):
			minus = append(minus, r.model.Names[stem])
		}
	}
	out.Minus, out.Resynthesis = minus, out.Resynthesis || g.Resynthesis
	if g.Components == "" {
		return nil
	}
	numbers, err := ParseNumbers(g.Components, before.Rank())
	out.Components = slices.Compact(slices.Sorted(slices.Values(append(numbers, out.Components...))))
	return err
}

// findMix opens the recording from which a folder was made: at path, or if
// that is empty, where the folder remembers it.
func findMix(ctx context.Context, folder *outdir.Folder, path string) (*recording, error) {
	if path == "" {
		var found bool
		if path, found = folder.FindInput(); !found {
			return nil, fmt.Errorf("%s: the mix is no longer there: say where it is with --mix FILE", cmp.Or(path, "standard input"))
		}
	}
	file, err := openRecording(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := folder.SetInput(file.input); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w: name the original with --mix FILE, or separate this one anew", path, err), file.Close())
	}
	return file, nil
}

// load reads the model and the run that the folder holds.
func (r *results) load() error {
	dir := filepath.Join(r.folder.Path(), dump.Dir)
	a, err := dump.Load(dir)
	if err != nil {
		return err
	}
	if r.model, err = separate.ModelOf(a); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	r.run = &a.Run
	return nil
}
