package main

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/interp"

	"separate/score"
)

// What a piece may have beside its true stems.
const (
	examplesDir = "examples"
	scoreFile   = "score.mid"
)

// errUnsuited says that a piece lacks what the mode needs.
var errUnsuited = errors.New("the piece does not suit the mode")

// modes return the flags for a piece. They may write files into work.
var modes = map[string]func(p piece, work string) ([]string, error){
	"blind":    func(p piece, _ string) ([]string, error) { return []string{"-k", strconv.Itoa(len(p.stems))}, nil },
	"names":    byNames,
	"examples": byExamples,
	"score":    byScore,
	"warped":   byWarpedScore,
}

// askable are the names of true stems that the mode "names" asks for.
var askable = []string{"bass", "drums", "vocals", "voice"}

func byNames(p piece, _ string) ([]string, error) {
	asked := slices.DeleteFunc(slices.Clone(askable), func(name string) bool { return p.stems[name] == "" })
	if len(asked) == 0 {
		return nil, errUnsuited
	}
	return []string{"--stems", strings.Join(asked, ",")}, nil
}

func byExamples(p piece, _ string) (flags []string, _ error) {
	examples := recordingsIn(filepath.Join(p.dir, examplesDir))
	for _, name := range slices.Sorted(maps.Keys(p.stems)) {
		if examples[name] == "" {
			return nil, errUnsuited
		}
		flags = append(flags, "--example", name+"="+examples[name])
	}
	return flags, nil
}

func byScore(p piece, _ string) ([]string, error) {
	path := filepath.Join(p.dir, scoreFile)
	if _, err := os.Stat(path); err != nil {
		return nil, errUnsuited
	}
	return []string{"--score", path}, nil
}

func byWarpedScore(p piece, work string) ([]string, error) {
	flags, err := byScore(p, work)
	if err != nil {
		return nil, err
	}
	s, err := score.ReadFile(flags[1])
	if err != nil {
		return nil, err
	}
	flags[1] = filepath.Join(work, "warped.csv")
	var table bytes.Buffer
	if err := warped(s).WriteTable(&table); err != nil {
		return nil, err
	}
	return flags, os.WriteFile(flags[1], table.Bytes(), 0o666)
}

// warped returns a score that starts up to 2 s late, and whose tempo is off by up
// to a quarter, anew every one to four seconds. The score itself seeds the draw.
func warped(s *score.Score) *score.Score {
	random := rand.New(rand.NewPCG(uint64(s.Len()), 0))
	written, played := []float64{0}, []float64{2 * random.Float64()}
	for _, end := s.Span(); written[len(written)-1] <= end; {
		last, length := len(written)-1, 1+3*random.Float64()
		written, played = append(written, written[last]+length), append(played, played[last]+length*(0.75+random.Float64()/2))
	}
	var line interp.PiecewiseLinear
	_ = line.Fit(written, played) // it always returns nil
	return s.Map(func(n score.Note) score.Note {
		n.Start, n.End = line.Predict(n.Start), line.Predict(n.End)
		return n
	})
}
