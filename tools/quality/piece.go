package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"separate/audiofile"
	"separate/metric"
	"separate/sound"
)

// A piece is a folder of true stems.
type piece struct {
	name, dir string
	stems     map[string]string // paths by name
}

// findPieces returns the folders in set, and set itself, that hold several true stems.
func findPieces(set string) (pieces []piece, _ error) {
	err := fs.WalkDir(os.DirFS(set), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || entry.Name() == examplesDir {
			return err
		}
		p := piece{name: name, dir: filepath.Join(set, name)}
		if p.stems = recordingsIn(p.dir); len(p.stems) > 1 {
			pieces = append(pieces, p)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", set, err)
	}
	return pieces, nil
}

// recordingsIn returns the WAV and FLAC files in a folder by their names in lower case, less any mix.
func recordingsIn(dir string) map[string]string {
	paths := map[string]string{}
	entries, _ := os.ReadDir(dir) // a missing folder has none
	for _, entry := range entries {
		file := strings.ToLower(entry.Name())
		ext := filepath.Ext(file)
		if name := strings.TrimSuffix(file, ext); (ext == ".wav" || ext == ".flac") && file[0] != '.' && name != "mix" && name != "mixture" {
			paths[name] = filepath.Join(dir, entry.Name())
		}
	}
	return paths
}

// A gain is held within these bounds, in dB, so that no one stem decides a mean.
const leastGain, mostGain = -10, 30

// score separates a piece, and returns the name and the gain of each true stem.
func (t trial) score(ctx context.Context, p piece) (names []string, gains []float64, _ error) {
	work, err := os.MkdirTemp("", "quality")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	r, err := modes[t.mode](p, work)
	if err != nil {
		return nil, nil, err
	}
	truths, err := loadStems(ctx, r.truths, t.mono)
	if err != nil {
		return nil, nil, err
	}
	mix, err := load(ctx, slices.Sorted(maps.Values(p.stems)), t.mono)
	if err != nil {
		return nil, nil, err
	}
	made, err := t.separate(ctx, mix, r.flags, work)
	if err != nil {
		return nil, nil, err
	}
	stems, err := loadStems(ctx, made, false)
	if err != nil {
		return nil, nil, err
	}
	table, err := metric.Compare(ctx, truths, stems, nil)
	if err != nil {
		return nil, nil, err
	}
	gain := func(s metric.Scores) float64 { return min(max(s.Gain, leastGain), mostGain) }
	for i, j := range table.Pair(gain) {
		if t.mode != "blind" {
			j = slices.IndexFunc(stems, func(s metric.Stem) bool { return s.Name == truths[i].Name })
		}
		if j < 0 {
			return nil, nil, fmt.Errorf("the command wrote no stem for %s", truths[i].Name)
		}
		names, gains = append(names, truths[i].Name), append(gains, gain(table[i][j]))
	}
	return names, gains, nil
}

// separate runs the command on a mix, and returns the file of each stem by its name.
func (t trial) separate(ctx context.Context, mix *sound.Buffer, flags []string, work string) (map[string][]string, error) {
	path := filepath.Join(work, "mix.wav")
	_, err := audiofile.WriteAll(audiofile.Output{}, mix, []string{path}, os.Create, func(w []sound.Writer) error { return w[0].Write(mix.Samples) })
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, t.command[0], slices.Concat(t.command[1:], []string{"-o", work}, flags, []string{path})...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	return each(recordingsIn(filepath.Join(work, "mix"))), nil
}

// loadStems returns the sum of each name's files, in the order of the names.
func loadStems(ctx context.Context, files map[string][]string, mono bool) (stems []metric.Stem, _ error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum, err := load(ctx, files[name], mono)
		if err != nil {
			return nil, err
		}
		stems = append(stems, metric.Stem{Name: name, Source: sum})
	}
	return stems, nil
}

// load returns the sum of some recordings.
func load(ctx context.Context, paths []string, mono bool) (sum *sound.Buffer, _ error) {
	for _, path := range paths {
		file, err := audiofile.Open(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		b, err := sound.Load(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		format, merged := sound.Format{Rate: b.Format().Rate, Channels: b.Format().Channels}, 1
		if mono {
			format.Channels, merged = 1, format.Channels
		}
		if sum == nil {
			sum = sound.NewBuffer(format, make([]float32, len(b.Samples)/merged))
		}
		if sum.Format() != format || sum.Len() != b.Len() {
			return nil, fmt.Errorf("%s and %s differ in rate, channels or length", paths[0], path)
		}
		for i, x := range b.Samples {
			sum.Samples[i/merged] += x / float32(merged)
		}
	}
	return sum, nil
}
