package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/dump"
)

// checkFolder says why dir has no stored model, if it has none.
func checkFolder(dir string) error {
	switch info, err := os.Stat(dir); {
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file: name the folder that holds the stems, such as separated/mix", dir)
	case exists(filepath.Join(dir, dump.Dir, dump.RunFile)):
		return nil
	case exists(filepath.Join(dir, outdir.ManifestName)):
		return fmt.Errorf("%s holds no model to regroup: separate the recording again, without --stems-only", dir)
	}
	return fmt.Errorf("%s is not a folder of results: it has no %s/%s; name the folder that holds the stems", dir, dump.Dir, dump.RunFile)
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

// rewrite writes the results of a stored model again.
func (r *results) rewrite(ctx context.Context) (*Result, error) {
	if err := r.setEncoding(); err != nil {
		return nil, err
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
