package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/dump"
	"separate/internal/manifest"
	"separate/sound"
)

// checkFolder says why dir has no stored model, if it has none.
func checkFolder(dir string) error {
	switch info, err := os.Stat(dir); {
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file: name the folder that holds the stems, such as separated/mix", dir)
	case filepath.Base(dir) == dump.Dir:
		return fmt.Errorf("%s is only the analysis: name the folder that holds it, %s", dir, filepath.Dir(filepath.Clean(dir)))
	case exists(filepath.Join(dump.Find(dir), dump.RunFile)):
		return nil
	case exists(filepath.Join(dir, manifest.Name)):
		return fmt.Errorf("%s holds no model to regroup: separate the recording again, without --stems-only", dir)
	}
	return fmt.Errorf("%s is not a folder of results: it has no %s/%s; name the folder that holds the stems", dir, dump.Dir, dump.RunFile)
}

// load reads the model and the run that the folder holds.
func (r *results) load() (err error) {
	dir := r.folder.Path()
	if r.model, err = separate.Load(dir); err != nil {
		return err
	}
	path := filepath.Join(dump.Find(dir), dump.RunFile)
	if r.run, err = dump.ReadRun(path); err != nil {
		return err
	}
	r.stored = true
	if r.encoding, err = audiofile.ParseOutput(r.run.Output.Format, r.run.Output.Bits); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// openMix makes the stored run's passage of its recording the mix. The recording
// is at path, or if that is empty, where the folder remembers it. The caller must close it.
func (r *results) openMix(ctx context.Context, path string, before *results) (io.Closer, error) {
	in, dir, listed := &r.run.Input, r.folder.Path(), r.folder.Earlier()
	if listed.Version == 0 {
		listed.Input = manifest.Input{Path: in.Path, Hash: in.SHA256}
	}
	if listed.Input.Hash != in.SHA256 {
		return nil, fmt.Errorf("%s is not the analysis of this folder's recording: separate the recording again", dump.Find(dir))
	}
	if path != "" {
		in.Path = path
	} else if path = listed.Input.Find(dir); path == "" {
		return nil, fmt.Errorf("%s: the mix is no longer there: say where it is with --mix FILE", cmp.Or(listed.Input.Path, dir))
	}
	file, err := openRecording(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if in.SHA256 == "" { // a Go program learned the model from samples in memory
		in.SHA256, in.Channels, in.Samples = file.input.Hash, file.Format().Channels, cmp.Or(in.Samples, file.Len())
	}
	if in.SHA256 != file.input.Hash {
		return nil, errors.Join(file.Close(), fmt.Errorf(
			"%s: it is not the recording from which %s was made, or has changed since: name the original with --mix FILE, or separate this one anew", path, dir))
	}
	r.folder.SetInput(file.input)
	r.name, r.tags, r.mix = file.input.Name, file.Tags(ctx), sound.Passage(file, in.From, in.From+in.Samples)
	if r.linesUp(file) {
		return file, nil
	}
	defer file.Close()
	return r.recoverMix(ctx, file, before)
}

// adopt stages what the stored model makes, to tell the results in a folder that lists none from the user's files.
func (r *results) adopt(ctx context.Context) error {
	prefix := ""
	if dir := r.folder.Path(); dump.Find(dir) == dir { // a Go program saves the analysis beside the stems
		prefix = dump.Dir + "/"
	}
	r.describe()
	return cmp.Or(r.write(ctx), r.folder.Adopt(prefix, runName))
}

// restage stages the results of a stored model that has been described. The film of its fit cannot be made again, so it stays.
func (r *results) restage(ctx context.Context) error {
	r.folder.Keep(func(name string) bool { return name == dump.Dir+"/"+filmFile })
	return r.write(ctx)
}

// usersWork says why the folder's results hold the user's work, such as moves, names or tracks
// to play along with. It returns "" only if they can be shown to be as they were learned.
func usersWork(folder *outdir.Folder) string {
	if folder.Earlier().Files[runName] == "" {
		return "" // without an analysis there was nothing to regroup
	}
	run, err := dump.ReadRun(filepath.Join(folder.Path(), runName))
	switch {
	case err != nil || !folder.Untouched([]string{runName}):
		return "may have been regrouped, as their " + runName + " is missing or changed"
	case run.Model.Regrouped || run.Model.Renamed || run.Model.Recounted || run.Output.Amended:
		return "were regrouped"
	}
	return ""
}
