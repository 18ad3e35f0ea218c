// Package eval scores files of stems against files of true stems, for one
// piece or for a whole set.
package eval

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"separate/audiofile"
	"separate/cmd/separate/internal/batch"
	"separate/metric"
)

// A recording is a file, or one track of it.
type recording struct {
	metric.Stem        // whose name is the path
	label       string // what it holds, by the file's name in lower case: "vocals"
}

func (r recording) isNamedMix() bool { return r.label == "mix" || r.label == "mixture" }

func stemsOf(recordings []recording) (stems []metric.Stem) {
	for _, r := range recordings {
		stems = append(stems, r.Stem)
	}
	return stems
}

// Files are recordings that are open.
type Files struct {
	Warn   func(text string)
	opened []*audiofile.File
}

// Close closes all of them.
func (f *Files) Close() {
	for _, file := range f.opened {
		_ = file.Close() // they were only read
	}
}

// open opens files and the recordings directly in folders, each with all its audio tracks.
func (f *Files) open(ctx context.Context, args ...string) (recordings []recording, _ error) {
	paths, err := listRecordings(args)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		tracks, err := audiofile.OpenTracks(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		f.opened = append(f.opened, tracks...)
		for i, track := range tracks {
			r := recording{metric.Stem{Name: path, Source: track}, labelOf(path, i, len(tracks))}
			if len(tracks) > 1 {
				r.Name += ":" + r.label
			}
			for _, warning := range track.Warnings {
				f.Warn(r.Name + ": " + warning)
			}
			recordings = append(recordings, r)
		}
	}
	return recordings, nil
}

// stemTracks are the tracks of a .stem.mp4 file of MUSDB18.
var stemTracks = []string{"mixture", "drums", "bass", "other", "vocals"}

func labelOf(path string, track, tracks int) string {
	switch {
	case tracks == 1:
		return strings.ToLower(withoutExt(filepath.Base(path)))
	case tracks == len(stemTracks):
		return stemTracks[track]
	}
	return fmt.Sprint("track", track+1)
}

func withoutExt(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func isStemFile(path string) bool { return strings.EqualFold(filepath.Ext(withoutExt(path)), ".stem") }

func listRecordings(args []string) (paths []string, _ error) {
	for _, arg := range args {
		if !batch.IsFolder(arg) {
			paths = append(paths, arg)
			continue
		}
		files, _, err := list(arg)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s: the folder holds no recordings: name the one that has the stems directly in it", arg)
		}
		paths = append(paths, files...)
	}
	if len(paths) > metric.MaxStems+1 {
		return nil, fmt.Errorf("%d recordings are more than the limit of %d stems: name those of one mix", len(paths), metric.MaxStems)
	}
	return paths, nil
}

// list returns the recordings and the folders directly in a folder, without videos and hidden files.
func list(dir string) (recordings, folders []string, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }) {
		if path := filepath.Join(dir, entry.Name()); batch.IsFolder(path) {
			folders = append(folders, path)
		} else if batch.IsRecording(path) && (!batch.IsVideo(path) || isStemFile(path)) {
			recordings = append(recordings, path)
		}
	}
	return recordings, folders, err
}
