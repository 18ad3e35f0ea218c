package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"separate/audiofile"
)

// audioFlags say how audio is written. separate and regroup share them.
type audioFlags struct {
	format    string
	bits      int
	minus     []string
	semitones int
}

func (f *audioFlags) defineFormat(set *pflag.FlagSet) {
	set.Var(choice(&f.format, audiofile.OutputFormats()...), "format", "`FORMAT`: wav, flac, mp3, m4a or opus")
	set.Lookup("format").DefValue = "" // regroup keeps that of the folder
	set.Var(parsedBy(&f.bits, parseBits, ""), "bits", "`N`: 16, 24 (default for FLAC) or 32 (float, for WAV)")
}

func (f *audioFlags) defineMinus(set *pflag.FlagSet) {
	set.Var(list(&f.minus, parseMinus), "minus", "also write the mix without `NAMES`, to play along with")
	set.Var(whole(&f.semitones, -audiofile.MaxSemitones, audiofile.MaxSemitones), "transpose", "move those tracks by `N` semitones")
}

func parseBits(text string) (int, error) {
	if !slices.Contains([]string{"16", "24", "32"}, text) {
		return 0, errors.New("give 16, 24 or 32")
	}
	return strconv.Atoi(text)
}

func parseMinus(text string) (string, error) {
	if slices.ContainsFunc(strings.Split(text, ","), func(item string) bool { return strings.TrimSpace(item) == "" }) {
		return "", errors.New("name what to leave out, as in voice or voice,guitar")
	}
	return text, nil
}
