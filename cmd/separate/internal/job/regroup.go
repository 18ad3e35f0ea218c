package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/dump"
	"separate/internal/matrix"
	"separate/internal/tempfile"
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
	Minus       []string // lists of stems, by their new names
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
	analysis := filepath.Join(dir, dump.Dir)
	switch {
	case exists(filepath.Join(analysis, dump.RunFile)):
	case exists(filepath.Join(dir, outdir.ManifestName)):
		return nil, fmt.Errorf("%s holds no model to regroup: separate the recording again, without --stems-only", dir)
	default:
		return nil, fmt.Errorf("%s is not a folder of results: it has no %s/%s; name the folder that holds the stems", dir, dump.Dir, dump.RunFile)
	}
	folder, err := outdir.Reopen(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	r := &results{folder: folder, progress: paced(nil, false, g.Progress)}
	if err := r.load(); err != nil {
		return nil, err
	}
	before, beforeRun := r.model, *r.run
	if err := g.apply(r); err != nil {
		return nil, usage.Mark(err)
	}
	unlisted := folder.Earlier().Version == 0
	if unlisted {
		folder.Remember(r.run.Input.Path, r.run.Input.SHA256)
	}
	file, err := findMix(ctx, folder, g.Mix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := &r.run.Input
	if in.SHA256 != file.input.Hash {
		return nil, fmt.Errorf("%s is not the analysis of this folder's recording: separate the recording again", analysis)
	}
	if r.name, r.mix = file.input.Name, sound.Passage(file, in.From, in.From+in.Samples); !r.linesUp(file) {
		why := fmt.Sprintf("%s now decodes to %.3f s, and did to %.3f s when it was separated", r.name, sound.Seconds(file), in.Start()+in.Seconds())
		sum, err := tempfile.New()
		if err != nil {
			return nil, err
		}
		defer sum.Close()
		if err := r.recoverMix(ctx, before, sum); err != nil {
			return nil, fmt.Errorf("%s, and %w: separate it again", why, err)
		}
		r.notes = append(r.notes, why+", so the sum of the stems stands in for it")
	}
	earlier := &results{folder: folder, name: r.name, mix: r.mix, model: before, run: &beforeRun, stored: true, progress: r.progress}
	if err := earlier.setEncoding(); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(analysis, dump.RunFile), err)
	}
	if unlisted { // what the stored model makes tells the folder's results from the user's files
		if err := cmp.Or(earlier.stage(ctx), folder.Adopt(dump.Dir+"/"+dump.RunFile)); err != nil {
			return nil, err
		}
	} else {
		r.earlier = earlier
	}
	in.Path, r.run.Version = file.input.Path, g.Version
	return r.rewrite(ctx)
}

// rewrite writes the results of a stored model again.
func (r *results) rewrite(ctx context.Context) (*Result, error) {
	if err := r.setEncoding(); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(r.folder.Path(), dump.Dir, dump.RunFile), err)
	}
	r.folder.Keep(func(name string) bool { return name == dump.Dir+"/"+filmFile })
	// With the earlier fingerprint, a run that skips what is done keeps the new stems.
	return r.commit(ctx, r.folder.Earlier().Settings)
}

// regrouped reports whether a folder holds the user's work: moves, names or tracks to play along with.
func regrouped(dir string) bool {
	run, err := dump.ReadRun(filepath.Join(dir, dump.Dir, dump.RunFile))
	if err != nil {
		return false
	}
	// The first release did not record a renaming, but its unguided stems are named by their place.
	numbered := run.Model.Recipe == string(separate.Blind) || run.Model.Recipe == string(separate.Textbook)
	for i, s := range run.Stems {
		if numbered && s.Name != fmt.Sprint("stem", i+1) {
			return true
		}
	}
	return run.Model.Regrouped || run.Model.Renamed || len(run.Output.Minus) > 0
}

// apply changes the model and the list of what is written.
func (g Regrouping) apply(r *results) error {
	before, out := r.model, &r.run.Output
	changes, err := g.changes(before, r.run.Input, func(note string) { r.notes = append(r.notes, note) })
	if err != nil {
		return err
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
	r.run, r.stored = &a.Run, true
	return nil
}
