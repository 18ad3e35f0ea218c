package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A door is a command to time, in a folder that holds the recording as mix.wav and in other formats,
// and its blind results in made/mix.
type door struct {
	words  string
	less   string // an earlier door, whose time is taken off
	target target // in units
}

const byName = "--stems voice --stems-only mix.wav"

var doors = []door{
	{words: blindFlags + " mix.wav"},
	{words: "-k 3 mix.wav"},
	{words: byName, target: target{most: 0.6}},
	{"--stems voice --stems-only mix.mp3", byName, target{most: 0.23}},
	{"--stems voice --stems-only mix.flac", byName, target{most: 0.11}},
	{words: "--stems voice --stems-only mix.ogg", less: byName},
	{"--format flac " + byName, byName, target{most: 0.19}},
	{words: "--example a=made/mix/stem1.wav --example b=made/mix/stem2.wav -k 3 --stems-only mix.wav"},
	{words: "--example a=made/mix/stem1.wav --example b=made/mix/stem2.wav --fix W --stems-only mix.wav"},
	{words: "--score made/mix/analysis/notes.csv --stems-only mix.wav"},
	{words: "--rank 3 --stems-only mix.wav"},
	{words: "--rank 20 --stems-only mix.wav"},
	{words: "compare --rank 2-4 mix.wav"},
	{words: "mosaic --source mix.wav@0-5 mix.wav"},
	{words: "matrix --rank 3 made/mix/analysis/activations.csv"},
	{words: "eval --truth made/mix made/mix", target: target{most: 0.46}},
	{words: "regroup made/mix --stem x=1"},
	{words: "regroup made/mix --stem y=stem3", target: target{most: 0.11}},
}

// everyDoor times each command on ten seconds of the input and on all of it.
func (b *bench) everyDoor(ctx context.Context) error {
	var times [2]map[string]process
	for i, input := range []string{b.clip, b.input} {
		var err error
		if times[i], err = b.throughDoors(ctx, input); err != nil {
			return err
		}
	}
	unit := times[1][doors[0].words]
	fmt.Println("| the first command is the unit | | on 10 s | units | |")
	for _, d := range doors {
		clip, whole, adds := times[0][d.words], times[1][d.words], ""
		units := (whole.seconds - times[1][d.less].seconds) / unit.seconds
		if d.less != "" {
			adds = "adds "
		}
		fmt.Printf("| `%s` | %s, %.0f MB | %s | %s%.2f | %s |\n",
			d.words, duration(whole.seconds), whole.megabytes, duration(clip.seconds), adds, units, d.target.verdict(units))
	}
	bare, full := doors[0].words, doors[1].words
	slower("`"+full+"` on 10 s", times[0][full].seconds, "`--stems-only`", times[0][bare].seconds, target{most: 1.5})
	fmt.Printf("| the memory of `%s` | %.0f MB | | | %s |\n", full, times[1][full].megabytes, target{most: 300}.verdict(times[1][full].megabytes))
	return nil
}

// throughDoors returns the faster of two runs of each door.
func (b *bench) throughDoors(ctx context.Context, input string) (best map[string]process, err error) {
	dir, err := os.MkdirTemp(b.scratch, "doors")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for _, format := range []string{"wav", "flac", "mp3", "ogg"} {
		if err := runAll(ctx, []string{"ffmpeg", "-i", input, "-b:a", "192k", filepath.Join(dir, "mix."+format)}); err != nil {
			return nil, err
		}
	}
	run := func(words string) (process, error) {
		cmd := exec.CommandContext(ctx, b.product, strings.Fields(words)...)
		cmd.Dir = dir
		p, err := execute(cmd)
		return p, errors.Join(err, os.RemoveAll(filepath.Join(dir, "separated")))
	}
	best = map[string]process{}
	for round := range 2 {
		if _, err := run("-k 3 -o made mix.wav"); err != nil {
			return nil, err
		}
		for _, d := range doors {
			p, err := run(d.words)
			if err != nil {
				return nil, err
			}
			if round == 0 || p.seconds < best[d.words].seconds {
				best[d.words] = p
			}
		}
		if err := os.RemoveAll(filepath.Join(dir, "made")); err != nil {
			return nil, err
		}
	}
	return best, nil
}
