package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"separate"
	"separate/audiofile"
)

// A call is what a Go program asks of the library. Each may use what those before it have made.
type call struct {
	name string
	run  func() error
}

func callsOn(ctx context.Context, mix *audiofile.File, dir string) []call {
	var m *separate.Model
	learn := func(o separate.Options) func() error {
		return func() (err error) { m, err = separate.Learn(ctx, mix, o); return err }
	}
	return []call{
		{"`Learn`, rank 3", learn(separate.Options{Rank: 3})},
		{"`Learn`, the voice, without notes", learn(separate.Options{Names: []string{"voice"}, SkipNotes: true})},
		{"`Learn`, three stems, without notes", learn(separate.Options{Stems: 3, SkipNotes: true})},
		{"`Learn`, the voice", learn(separate.Options{Names: []string{"voice"}})},
		{"`Learn`, three stems", learn(separate.Options{Stems: 3})},
		{"`WriteStems`", func() error { return m.WriteStems(ctx, mix, dir) }},
		{"`Save`", func() error { return m.Save(dir) }},
		{"`Load`", func() error { _, err := separate.Load(dir); return err }},
		{"`Regroup`, a passage of a stem", func() error {
			_, err := m.Regroup(separate.MovePassage(m.Components(0), 1, 3, "solo"))
			return err
		}},
	}
}

// goCalls times the library's calls on all of the input and on ten seconds.
func (b *bench) goCalls(ctx context.Context) error {
	var names []string
	seconds := map[string][]float64{}
	for _, input := range []string{b.input, b.clip} {
		mix, err := audiofile.Open(ctx, input)
		if err != nil {
			return err
		}
		dir := filepath.Join(b.scratch, "calls")
		for _, c := range callsOn(ctx, mix, dir) {
			start := time.Now()
			if err = c.run(); err != nil {
				break
			}
			if seconds[c.name] == nil {
				names = append(names, c.name)
			}
			seconds[c.name] = append(seconds[c.name], time.Since(start).Seconds())
		}
		if err := errors.Join(err, mix.Close(), os.RemoveAll(dir)); err != nil {
			return err
		}
	}
	for _, name := range names {
		fmt.Printf("| %s | %s | on 10 s: %s | | |\n", name, duration(seconds[name][0]), duration(seconds[name][1]))
	}
	return nil
}
