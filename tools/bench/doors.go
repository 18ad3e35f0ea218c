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

// doors are the commands to time, in a folder that holds the recording as mix.wav and in other formats,
// and its blind results in made/mix.
var doors = []string{
	"--stems voice --stems-only mix.wav",
	"--stems voice --stems-only mix.mp3",
	"--stems voice --stems-only mix.flac",
	"--stems voice --stems-only mix.ogg",
	"--stems voice --stems-only --format flac mix.wav",
	"--stems voice mix.wav",
	"--stems guitar --stems-only mix.wav",
	"--minus voice --stems-only --format mp3 mix.wav",
	"--minus voice --stems-only --transpose -2 mix.wav",
	"-k 3 --stems-only mix.wav",
	"-k 3 mix.wav",
	"--example a=made/mix/stem1.wav --example b=made/mix/stem2.wav -k 3 --stems-only mix.wav",
	"--example a=made/mix/stem1.wav --example b=made/mix/stem2.wav --fix W --stems-only mix.wav",
	"--score made/mix/analysis/notes.csv --stems-only mix.wav",
	"--score made/mix/analysis/notes.csv --init combs --stems-only mix.wav",
	"--rank 3 --stems-only mix.wav",
	"--rank 20 --stems-only mix.wav",
	"compare --rank 2-4 mix.wav",
	"mosaic --source mix.wav@0-5 mix.wav",
	"matrix --rank 3 made/mix/analysis/activations.csv",
	"eval --truth made/mix made/mix",
	"regroup made/mix --stem x=1",
	"regroup made/mix --stem y=stem3",
	"regroup made/mix --tempo 100",
}

// everyDoor times each command on ten seconds of the input and on all of it.
func (b *bench) everyDoor(ctx context.Context) error {
	clips, errClip := b.throughDoors(ctx, b.clip)
	wholes, errWhole := b.throughDoors(ctx, b.input)
	if err := errors.Join(errClip, errWhole); err != nil {
		return err
	}
	for _, words := range doors {
		whole := wholes[words]
		fmt.Printf("| `%s` | %s, %.0f MB | on 10 s: %s | | %s |\n",
			words, duration(whole.seconds), whole.megabytes, duration(clips[words].seconds), target{most: 400}.verdict(whole.megabytes))
	}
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
		for _, words := range doors {
			p, err := run(words)
			if err != nil {
				return nil, err
			}
			if round == 0 || p.seconds < best[words].seconds {
				best[words] = p
			}
		}
		if err := os.RemoveAll(filepath.Join(dir, "made")); err != nil {
			return nil, err
		}
	}
	return best, nil
}
