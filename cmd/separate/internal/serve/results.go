package serve

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"separate/audiofile"
	"separate/cmd/separate/internal/job"
	"separate/cmd/separate/internal/report"
	"separate/internal/dump"
	"separate/internal/manifest"
)

// A result is a folder of results, as page/results.js lists it.
type result struct {
	link
	Stems     []link
	Changed   time.Time
	HasReport bool
	Outdated  bool // it has a model, but no report that can apply corrections
}

type link struct{ Name, URL string }

// results lists the folders of results, the newest first.
func (s *Server) results() ([]result, error) {
	entries, err := s.entries(".")
	results := []result{}
	for _, entry := range entries {
		if r, ok := s.result(entry.Name()); ok {
			results = append(results, r)
		}
	}
	slices.SortStableFunc(results, func(a, b result) int { return b.Changed.Compare(a.Changed) })
	return results, err
}

// result describes a folder, if it holds results.
func (s *Server) result(name string) (_ result, ok bool) {
	r := result{link: link{name, folderURL(name)}, Stems: []link{}}
	has := func(path ...string) bool {
		info, err := s.root.Stat(filepath.Join(name, filepath.Join(path...)))
		if err == nil && info.ModTime().After(r.Changed) {
			r.Changed = info.ModTime()
		}
		return err == nil
	}
	r.HasReport = has(job.ReportFile)
	hasModel := has(dump.Dir, dump.RunFile) || has(dump.RunFile)
	if !has(manifest.Name) && !hasModel {
		return r, false
	}
	r.Outdated = hasModel && !s.canApply(name)
	entries, _ := s.entries(name) // a folder that cannot be listed shows no stems
	for _, entry := range entries {
		if file := entry.Name(); slices.Contains(audiofile.OutputFormats(), strings.TrimPrefix(filepath.Ext(file), ".")) {
			r.Stems = append(r.Stems, link{file, r.URL + url.PathEscape(file)})
		}
	}
	return r, true
}

func (s *Server) canApply(folder string) bool {
	page, err := s.root.Open(filepath.Join(folder, job.ReportFile))
	if err != nil {
		return false
	}
	defer page.Close()
	return report.CanApply(page)
}

// entries lists a folder by name, without what is hidden.
func (s *Server) entries(folder string) ([]fs.DirEntry, error) {
	dir, err := s.root.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(0)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }), err
}

// folderOf returns the name of the folder of results that a request names.
func (s *Server) folderOf(r *http.Request) (string, error) {
	name := r.PathValue("folder")
	if _, ok := s.result(name); !ok || filepath.Base(name) != name {
		return "", refusal{http.StatusNotFound, fmt.Sprintf("%s holds no results named %q", s.dir, name)}
	}
	return name, nil
}

func (s *Server) regroup(w http.ResponseWriter, r *http.Request) error {
	name, err := s.folderOf(r)
	if err != nil {
		return err
	}
	flags, err := flagsOf(r, "--stem", "--drop", "--minus", "--transpose")
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"regroup"}, flags, []string{"--", filepath.Join(s.dir, name)})
	return sendJSON(w, s.jobs.add(name, func(t *task) bool { return t.ctx.Err() == nil && t.run(args) }))
}

// playerChunk is the most bytes in an answer to a player. A browser opens only six connections to a server,
// and a player holds one for as long as its answer is unread, so longer answers would starve the seventh stem.
const playerChunk = 256 << 10

func (s *Server) sendResult(w http.ResponseWriter, r *http.Request) error {
	folder, err := s.folderOf(r)
	if err != nil {
		return err
	}
	name := r.PathValue("file")
	missing := refusal{http.StatusNotFound, fmt.Sprintf("%s holds no file %q", folder, name)}
	if !filepath.IsLocal(name) || strings.Contains("/"+filepath.ToSlash(name), "/.") {
		return missing
	}
	file, err := s.root.Open(filepath.Join(folder, name))
	if err != nil {
		return missing
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return missing
	}
	var from int64
	_, err = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-\n", &from)
	if err == nil && r.Header.Get("Sec-Fetch-Dest") == "audio" {
		r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, from+playerChunk-1))
	}
	http.ServeContent(w, r, name, info.ModTime(), file)
	return nil
}
