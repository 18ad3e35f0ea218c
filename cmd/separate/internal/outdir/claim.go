package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"separate/internal/manifest"
)

const (
	pollInterval = 20 * time.Millisecond
	// maxVanished is how often a folder may vanish under a claim, as it does when another run fails.
	maxVanished = 100
)

// errTaken says that a folder is another input's.
var errTaken = errors.New("the folder belongs to another input")

// Claim locks the folder in root for the results of in, and cleans up after a
// run that was killed there. It waits while another run has the same input.
// The caller must Close the folder.
func Claim(ctx context.Context, root string, in manifest.Input, naming Naming) (*Folder, error) {
	names, parent := folderNames(in), parentName(in)
	// A folder that the input already has comes before a better name that has become free.
	owned := slices.DeleteFunc(append(slices.Clone(names), parent), func(name string) bool {
		dir := filepath.Join(root, name)
		m, err := manifest.Read(dir)
		// Only the recorded name tells the folder of an input's stems from that of its mosaic.
		return err != nil || !succeeds(in, m.Input, dir) || !slices.Contains(names, name) && (name == "" || m.Input.Name != in.Name)
	})
	if naming != ByFile {
		names = names[1:]
	}
	// The input's own folder may hold true stems, which ours would push aside.
	if naming == ByParent && parent != "" && !sameFile(filepath.Join(root, parent), filepath.Dir(in.Path)) {
		names = slices.Insert(names, 0, parent)
	}
	for _, name := range append(owned, names...) {
		f, err := claim(ctx, filepath.Join(root, name), in)
		if errors.Is(err, errTaken) {
			continue
		}
		if err != nil {
			return nil, explain(root, err)
		}
		if name != names[0] && len(owned) == 0 {
			f.note("%s is taken by something else, so the results are in %s", filepath.Join(root, names[0]), f.dir)
		}
		return f, nil
	}
	return nil, fmt.Errorf("every name for its folder in %s is taken; choose another output folder", root)
}

// Reopen locks a folder that holds results, to change them. If it has lost its
// manifest, as a copy without hidden files has, see
// [Folder.Adopt]. The caller must Close it.
func Reopen(ctx context.Context, dir string) (*Folder, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	err := f.acquire(ctx, func() bool { return false })
	if err == nil {
		if f.earlier, err = manifest.Read(dir); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err == nil {
		f.input = f.earlier.Input
		err = f.begin()
	}
	if err != nil {
		_ = f.Close()
		return nil, explain(dir, err)
	}
	return f, nil
}

func claim(ctx context.Context, dir string, in manifest.Input) (*Folder, error) {
	if _, err := manifestFor(in, dir); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, input: in}
	err := f.acquire(ctx, func() bool {
		var holder manifest.Input
		return manifest.ReadJSON(f.staged(holderName), &holder) == nil && !succeeds(in, holder, dir)
	})
	if err == nil {
		f.earlier, err = manifestFor(in, dir)
	}
	if err == nil {
		err = f.begin()
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// manifestFor returns the manifest of dir, which may be empty, or errTaken.
// A folder whose manifest cannot be read may be anybody's.
func manifestFor(in manifest.Input, dir string) (manifest.Manifest, error) {
	if _, err := os.Lstat(dir); err != nil {
		return manifest.Manifest{}, nil //nolint:nilerr // making the folder will say what is wrong
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return manifest.Manifest{}, errTaken
	}
	m, err := manifest.Read(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && succeeds(in, m.Input, dir) {
		return m, nil
	}
	return manifest.Manifest{}, errTaken
}

// acquire makes and locks the folder. While it is busy, acquire waits, unless
// taken says that the holder has another input.
func (f *Folder) acquire(ctx context.Context, taken func() bool) error {
	for vanished := 0; ; {
		err := f.makeFolder()
		if err == nil {
			f.lock, err = tryLock(f.dir)
		}
		switch {
		case f.lock != nil:
			if f.lock.lacking != nil {
				f.note("%s cannot be locked (%v), so do not run the same recording into it twice at once", f.dir, f.lock.lacking)
			}
			return f.cleanUp()
		case (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist)) && vanished < maxVanished:
			vanished++
			continue
		case err != nil:
			return err
		case taken():
			return errTaken
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// makeFolder makes the folder and notes which of its parents it had to make too.
func (f *Folder) makeFolder() error {
	for dir := f.dir; !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		f.made = append(f.made, dir)
	}
	if len(f.made) == 0 && exists(f.path(stagingName)) && !exists(f.path(manifest.Name)) {
		f.made = []string{f.dir} // by a first run that was killed
	}
	return os.MkdirAll(f.dir, 0o777)
}

// begin makes the staging folder and tells other runs whose it is.
func (f *Folder) begin() error {
	f.files = map[string]*File{}
	f.kept = map[string]string{}
	if err := os.MkdirAll(f.path(stagingName), 0o777); err != nil {
		return err
	}
	return writeJSON(f.staged(holderName), f.input.SeenFrom(f.dir))
}
