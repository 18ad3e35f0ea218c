package serve

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"separate/cmd/separate/internal/outdir"
	"separate/internal/filename"
	"separate/internal/manifest"
)

// recordingsDir holds a copy of each recording that was dropped, since a regrouping reads it again.
const recordingsDir = "recordings"

// maxUpload is in bytes. It is over six hours of WAV at the quality of a CD.
const maxUpload = 4 << 30

var errTooLarge = refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the page takes files of up to %d GiB: give a larger one to the command", maxUpload>>30)}

// An upload is a recording that waits for its turn in a hidden file.
type upload struct{ name, part, hash string }

func (s *Server) separate(w http.ResponseWriter, r *http.Request) error {
	s.uploading.RLock()
	defer s.uploading.RUnlock()
	flags, err := flagsOf(r, "--stems", "-k", "--rank", "--divergence")
	if err != nil {
		return err
	}
	name := r.PathValue("name")
	if r.ContentLength > maxUpload {
		return errTooLarge
	}
	u, err := s.receive(name, http.MaxBytesReader(w, r.Body, maxUpload))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return sendJSON(w, s.jobs.add(name, func(t *task) bool { return s.separateUpload(t, u, flags) }))
}

// receive streams a recording to the disk.
func (s *Server) receive(name string, body io.Reader) (upload, error) {
	u := upload{name: name, part: filepath.Join(recordingsDir, "."+rand.Text()+".part")}
	if err := s.root.MkdirAll(recordingsDir, 0o777); err != nil {
		return u, err
	}
	file, err := s.root.Create(u.part)
	if err != nil {
		return u, err
	}
	u.hash, err = manifest.Hash(io.TeeReader(body, file))
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = s.root.Remove(u.part)
	}
	return u, err
}

// separateUpload runs the job. A new copy of a recording is kept only if there are results that need it.
func (s *Server) separateUpload(t *task, u upload, flags []string) bool {
	defer func() { _ = s.root.Remove(u.part) }()
	if t.ctx.Err() != nil {
		return false
	}
	path, isNew, err := s.place(u)
	if err != nil {
		_, _ = fmt.Fprintf(t, "separate: %s: %v\n", u.name, err)
		return false
	}
	ok := t.run(slices.Concat(flags, []string{"-o", s.dir, "--", filepath.Join(s.dir, path)}))
	if isNew && !ok {
		_ = s.root.Remove(path)
	}
	return ok
}

// place gives an upload its name, with a number if that is another recording's, and returns its path.
// Where the same recording has the name already, that copy is used.
func (s *Server) place(u upload) (path string, isNew bool, _ error) {
	base := cmp.Or(filename.Portable(outdir.BaseName(u.name)), "recording")
	ext := strings.TrimSuffix("."+filename.Portable(filepath.Ext(u.name)), ".")
	for taken := []string{}; ; {
		name := filename.Of([]string{base}, ext, taken...)[0]
		path, taken = filepath.Join(recordingsDir, name), append(taken, name)
		if _, err := s.root.Stat(outdir.BaseName(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", false, err // its folder of results is a link that leads out
		}
		file, err := s.root.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, true, s.root.Rename(u.part, path)
		}
		if err != nil {
			return "", false, err
		}
		hash, err := manifest.Hash(file)
		if cmp.Or(err, file.Close()) == nil && hash == u.hash {
			return path, false, nil
		}
	}
}
