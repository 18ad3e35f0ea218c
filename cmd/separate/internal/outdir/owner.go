package outdir

import (
	"os"
	"path/filepath"

	"separate/internal/manifest"
)

// IsOutput reports whether the file at path is a result, edited, set aside or
// neither, or one that a run has staged.
func IsOutput(path string) bool {
	path, err := manifest.Resolve(path)
	if err != nil {
		return false
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	for range manifest.MaxDepth {
		if filepath.Base(dir) == stagingName {
			return true
		}
		if m, err := manifest.Read(dir); err == nil && (m.Files[name] != "" || isAside(name)) {
			return true
		}
		dir, name = filepath.Dir(dir), filepath.Base(dir)+"/"+name
	}
	return false
}

// succeeds reports whether in takes over dir from the input recorded there:
// it is the same file, whatever it now holds, or the same content that has
// moved. A copy whose original is still in place is another input.
func succeeds(in, earlier manifest.Input, dir string) bool {
	sameContent, gone := in.Hash == earlier.Hash, !exists(earlier.Path)
	switch {
	case sameFile(in.Path, earlier.Path):
		return true
	case sameFile(in.Path, earlier.Beside(dir)):
		return sameContent || gone
	}
	return sameContent && gone
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
