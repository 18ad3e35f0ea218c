package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"separate/cmd/separate/internal/plot"
)

// A parsed is a flag's value that a function reads from text.
type parsed[T any] struct {
	value *T
	parse func(string) (T, error)
	text  string
}

// parsedBy returns a flag's value. The help shows text as its default.
func parsedBy[T any](value *T, parse func(string) (T, error), text string) *parsed[T] {
	return &parsed[T]{value, parse, text}
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return "value" }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	*p.value, err = p.parse(text)
	return err
}

// count returns the value of a flag that takes a whole number from 1 to most.
// It stays 0 unless the flag is given.
func count(value *int, most int) *parsed[int] {
	return parsedBy(value, func(text string) (int, error) { return parseWhole(text, 1, most) }, "")
}

func parseWhole(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("give a whole number from %d to %d", least, most)
	}
	return n, nil
}

// whole returns the value of a flag that takes a whole number from least to most, and has a default.
func whole(value *int, least, most int) *parsed[int] {
	return parsedBy(value, func(text string) (int, error) { return parseWhole(text, least, most) }, strconv.Itoa(*value))
}

// number returns the value of a flag that takes a number from least to most.
func number(value *float64, least, most float64) *parsed[float64] {
	return parsedBy(value, func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x >= least && x <= most) {
			return 0, fmt.Errorf("give a number from %g to %g", least, most)
		}
		return x, nil
	}, strconv.FormatFloat(*value, 'g', -1, 64))
}

// choice returns the value of a flag that takes one of some words, in any
// letter case. The first is the default.
func choice[T ~string](value *T, words ...T) *parsed[T] {
	*value = words[0]
	return parsedBy(value, func(text string) (T, error) {
		if word := T(strings.ToLower(text)); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("choose one of %v", words)
	}, string(words[0]))
}

// pictureFormat returns the value of --pictures.
func pictureFormat(value *plot.Format) *parsed[plot.Format] {
	return parsedBy(value, plot.ParseFormat, value.String())
}

// once returns the value of a flag that names one file.
func once(path *string) *parsed[string] {
	return parsedBy(path, func(text string) (string, error) { return text, setOnce(path, text) }, "")
}

// setOnce refuses a second file, which would take the place of the first unseen.
func setOnce(path *string, text string) error {
	switch {
	case text == "":
		return errors.New("name a file")
	case *path != "" && *path != text:
		return fmt.Errorf("it is given twice, first as %s, and takes one file: leave one out", *path)
	}
	*path = text
	return nil
}

// A repeated is a flag's value that may be given several times.
type repeated struct {
	add   func(string) error
	texts []string
}

// each returns the value of a flag that calls add each time it is given.
func each(add func(string) error) *repeated { return &repeated{add: add} }

// list returns the value of a flag that appends to values each time it is given.
func list[T any](values *[]T, parse func(string) (T, error)) *repeated {
	return each(func(text string) error {
		value, err := parse(text)
		*values = append(*values, value)
		return err
	})
}

func (r *repeated) String() string { return strings.Join(r.texts, " ") }
func (r *repeated) Type() string   { return "value" }

func (r *repeated) Set(text string) error {
	r.texts = append(r.texts, text)
	return r.add(text)
}

// A dumpFormat is the value of --dump.
type dumpFormat string

const (
	dumpCSV dumpFormat = "csv"
	dumpNPY dumpFormat = "npy" // NumPy files as well
)

// positive returns the value of a flag for which 0 means that it was not given.
func positive(value *float64) *parsed[float64] {
	return parsedBy(value, func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x > 0) {
			return 0, errors.New("give a number above 0")
		}
		return x, nil
	}, "")
}
