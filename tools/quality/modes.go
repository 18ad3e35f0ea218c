package main

import (
	"bytes"
	"cmp"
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

// A request is what the command is asked for.
type request struct {
	flags  []string
	truths map[string][]string // for each stem that should come out, the files that add up to it
}

// errUnsuited says that a piece lacks what the mode needs.
var errUnsuited = errors.New("the piece does not suit the mode")

// modes make the request for a piece. They may write files into work.
var modes = map[string]func(p piece, work string) (request, error){
	"blind": func(p piece, _ string) (request, error) {
		return request{[]string{"-k", strconv.Itoa(len(p.stems))}, each(p.stems)}, nil
	},
	"names":    byNames,
	"examples": byExamples,
	"score":    byScore,
	"warped":   byWarpedScore,
}

// each makes every file a stem of its own.
func each(paths map[string]string) map[string][]string {
	stems := map[string][]string{}
	for name, path := range paths {
		stems[name] = []string{path}
	}
	return stems
}

// askable are the names of true stems that --stems knows, with the stem that each asks for.
var askable = map[string]string{"voice": "voice", "vocals": "voice", "drums": "drums", "bass": "bass"}

func byNames(p piece, _ string) (request, error) {
	truths := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.stems)) {
		stem := cmp.Or(askable[name], "rest")
		truths[stem] = append(truths[stem], p.stems[name])
	}
	asked := slices.DeleteFunc(slices.Sorted(maps.Keys(truths)), func(name string) bool { return name == "rest" })
	if len(asked) == 0 {
		return request{}, errUnsuited
	}
	return request{[]string{"--stems", strings.Join(asked, ",")}, truths}, nil
}

func byExamples(p piece, _ string) (request, error) {
	r, examples := request{truths: each(p.stems)}, recordingsIn(filepath.Join(p.dir, examplesDir))
	for _, name := range slices.Sorted(maps.Keys(p.stems)) {
		if examples[name] == "" {
			return r, errUnsuited
		}
		r.flags = append(r.flags, "--example", name+"="+examples[name])
	}
	return r, nil
}

func byScore(p piece, _ string) (request, error) {
	path := filepath.Join(p.dir, scoreFile)
	if _, err := os.Stat(path); err != nil {
		return request{}, errUnsuited
	}
	return request{[]string{"--score", path}, each(p.stems)}, nil
}

func byWarpedScore(p piece, work string) (request, error) {
	r, err := byScore(p, work)
	if err != nil {
		return r, err
	}
	s, err := score.ReadFile(r.flags[1])
	if err != nil {
		return r, err
	}
	r.flags[1] = filepath.Join(work, "warped.csv")
	var table bytes.Buffer
	if err := warped(s).WriteTable(&table); err != nil {
		return r, err
	}
	return r, os.WriteFile(r.flags[1], table.Bytes(), 0o666)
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
