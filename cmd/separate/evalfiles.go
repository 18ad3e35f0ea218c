package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"separate/audiofile"
	"separate/cmd/separate/internal/batch"
	"separate/internal/level"
	"separate/internal/matrix"
	"separate/metric"
	"separate/sound"
)

// evalFiles are the open recordings of separate eval.
type evalFiles struct {
	truths, stems []metric.Stem
	mix           *metric.Stem // nil for the sum of the true stems
	places        []int        // of the true stems, before the silent ones were dropped

	console *console
	opened  []*audiofile.File
}

// open opens files, and the recordings directly in folders. Without a mix, a
// true stem named mix or mixture is taken for it, as data sets have them.
func (f *evalFiles) open(ctx context.Context, truths, stems []string, mix string) (err error) {
	if truths, err = listRecordings(truths); err != nil {
		return err
	}
	if stems, err = listRecordings(stems); err != nil {
		return err
	}
	if i := slices.IndexFunc(truths, isNamedMix); i >= 0 && len(truths) > 1 && len(truths) != len(stems) {
		mix = cmp.Or(mix, truths[i])
		truths = slices.Delete(truths, i, i+1)
	}
	if f.truths, err = f.openAll(ctx, truths...); err != nil {
		return err
	}
	if f.stems, err = f.openAll(ctx, stems...); err != nil || mix == "" {
		return err
	}
	mixes, err := f.openAll(ctx, mix)
	if err == nil {
		f.mix = &mixes[0]
	}
	return err
}

func isNamedMix(path string) bool {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return name == "mix" || name == "mixture"
}

func listRecordings(args []string) (paths []string, err error) {
	for _, arg := range batch.Expand(args) {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			paths = append(paths, arg)
			continue
		}
		entries, err := os.ReadDir(arg)
		if err != nil {
			return nil, err
		}
		before := len(paths)
		for _, entry := range entries {
			if path := filepath.Join(arg, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && batch.IsRecording(path) {
				paths = append(paths, path)
			}
		}
		if len(paths) == before {
			return nil, fmt.Errorf("%s: the folder holds no recordings: name the one that has the stems directly in it", arg)
		}
	}
	if len(paths) > metric.MaxStems+1 {
		return nil, fmt.Errorf("%d recordings are more than the limit of %d stems: name those of one mix", len(paths), metric.MaxStems)
	}
	return paths, nil
}

func (f *evalFiles) openAll(ctx context.Context, paths ...string) (stems []metric.Stem, err error) {
	for _, path := range paths {
		file, err := audiofile.Open(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, warning := range file.Warnings {
			f.console.warn(path, warning)
		}
		f.opened, stems = append(f.opened, file), append(stems, metric.Stem{Name: path, Source: file})
	}
	return stems, nil
}

// dropSilent leaves out the true stems against which nothing can be scored, and returns their names.
func (f *evalFiles) dropSilent(ctx context.Context) (names []string, _ error) {
	for i, truth := range f.truths {
		switch peak, err := level.Peak(ctx, truth); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", truth.Name, err)
		case peak == 0:
			names = append(names, truth.Name)
		default:
			f.places = append(f.places, i)
		}
	}
	if f.truths = matrix.Pick(f.truths, f.places); len(f.truths) == 0 {
		return nil, fmt.Errorf("%s: every true stem is silent, so nothing can be scored", strings.Join(names, ", "))
	}
	return names, nil
}

// trim cuts every recording to the length of the shortest.
func (f *evalFiles) trim() {
	shortest := f.opened[0].Len()
	for _, file := range f.opened {
		shortest = min(shortest, file.Len())
	}
	for _, stems := range [][]metric.Stem{f.truths, f.stems} {
		for i, s := range stems {
			stems[i].Source = sound.Passage(s.Source, 0, shortest)
		}
	}
	if f.mix != nil {
		f.mix.Source = sound.Passage(f.mix.Source, 0, shortest)
	}
}

func (f *evalFiles) close() {
	for _, file := range f.opened {
		_ = file.Close() // they were only read
	}
}
