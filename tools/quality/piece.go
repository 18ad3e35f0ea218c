package main

import (
	"context"
	"encoding/json"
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
	flags, err := modes[t.mode](p, work)
	if err != nil {
		return nil, nil, err
	}
	truth := filepath.Join(work, "truth")
	if err := p.writeWithMix(ctx, truth, t.mono); err != nil {
		return nil, nil, err
	}
	if _, err := t.call(ctx, slices.Concat(t.command[1:], []string{"-o", work}, flags, []string{filepath.Join(truth, "mix.wav")})...); err != nil {
		return nil, nil, err
	}
	printed, err := t.call(ctx, "eval", "--json", "--truth", truth, filepath.Join(work, "mix"))
	if err != nil {
		return nil, nil, err
	}
	var report struct {
		Pairs []struct {
			Truth string
			Gain  float64 `json:"si_sdr_gain"`
		}
		Missing []string `json:"unpaired_truths"`
	}
	if err = json.Unmarshal(printed, &report); report.Missing != nil {
		return nil, nil, fmt.Errorf("the command wrote no stem for %s", filepath.Base(report.Missing[0]))
	}
	for _, pair := range report.Pairs {
		names = append(names, strings.ReplaceAll(filepath.Base(pair.Truth), ".wav", ""))
		gains = append(gains, min(max(pair.Gain, leastGain), mostGain))
	}
	return names, gains, err
}

// call runs the command's program, and returns what it prints.
func (t trial) call(ctx context.Context, args ...string) ([]byte, error) {
	printed, err := exec.CommandContext(ctx, t.command[0], args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w\n%s", err, exit.Stderr)
	}
	return printed, err
}

// writeWithMix writes the true stems into a new folder, and their sum as mix.wav.
func (p piece) writeWithMix(ctx context.Context, dir string, mono bool) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	var parts []sound.Source
	for _, name := range slices.Sorted(maps.Keys(p.stems)) {
		stem, err := load(ctx, p.stems[name], mono)
		if err != nil {
			return fmt.Errorf("%s: %w", p.stems[name], err)
		}
		if parts = append(parts, stem); stem.Format() != parts[0].Format() || stem.Len() != parts[0].Len() {
			return errors.New("the true stems differ in rate, channels or length")
		}
		if err := save(filepath.Join(dir, name+".wav"), stem); err != nil {
			return err
		}
	}
	mix, _ := sound.Load(sound.Sum(parts...)) // they are in memory
	return save(filepath.Join(dir, "mix.wav"), mix)
}

func load(ctx context.Context, path string, mono bool) (*sound.Buffer, error) {
	file, err := audiofile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b, err := sound.Load(file)
	format, merged := sound.Format{Rate: b.Format().Rate, Channels: b.Format().Channels}, 1
	if mono {
		format.Channels, merged = 1, format.Channels
	}
	samples := make([]float32, len(b.Samples)/merged)
	for i, x := range b.Samples {
		samples[i/merged] += x / float32(merged)
	}
	return sound.NewBuffer(format, samples), err
}

func save(path string, b *sound.Buffer) error {
	_, err := audiofile.WriteAll(audiofile.Output{}, b, []string{path}, os.Create, func(w []sound.Writer) error { return w[0].Write(b.Samples) })
	return err
}
