package score

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// The limits of a score. A symphony has some 30 parts and 100,000 notes.
const (
	MaxBytes   = 32 << 20
	MaxParts   = 64
	MaxNotes   = 500_000
	MaxSeconds = 24 * 60 * 60 // from time 0, either way
)

var (
	errTooManyNotes = fmt.Errorf("the score has more than the limit of %d notes; use one movement at a time", MaxNotes)
	errTooManyParts = fmt.Errorf("the score has more than the limit of %d parts; merge some", MaxParts)
)

// ReadFile reads a MIDI file or a note table, whatever the file's extension.
// An error starts with the path.
func ReadFile(path string) (*Score, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	s, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Read reads a Standard MIDI File of type 0 or 1, or a note table: text with a
// row per note and the columns start, end, pitch and part.
func Read(r io.Reader) (*Score, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB for a score; give a MIDI file or a note table", MaxBytes>>20)
	}
	s, err := parse(data)
	if err != nil {
		return nil, err
	}
	for _, p := range s.Parts {
		sortNotes(p.Notes)
	}
	s.distinguishNames()
	if err := s.Check(); err != nil {
		return nil, err
	}
	return s, nil
}

func parse(data []byte) (*Score, error) {
	const rmidHeader = len("RIFF....RMIDdata....")
	start := data[:min(len(data), 512)]
	switch {
	case bytes.HasPrefix(start, []byte("MThd")):
		return parseMIDI(data)
	case bytes.Index(start, []byte("RMIDdata")) == 8 && bytes.Index(start, []byte("MThd")) == rmidHeader:
		return parseMIDI(data[rmidHeader:])
	case bytes.HasPrefix(start, []byte("<?xml")), bytes.HasPrefix(start, []byte("%PDF")):
		return nil, errors.New("this is sheet music; export it from a notation program as MIDI")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, errors.New("this is a workbook or a notation program's own file; save it as CSV or export it as MIDI")
	}
	return parseTable(data)
}

// Check reports why a score cannot guide a separation: it is empty or past a
// limit, two parts share a name, or a note is impossible.
func (s *Score) Check() error {
	switch {
	case s.Len() == 0:
		return errors.New("the score has no notes")
	case s.Len() > MaxNotes:
		return errTooManyNotes
	case len(s.Parts) > MaxParts:
		return errTooManyParts
	}
	for i, p := range s.Parts {
		if p.Name == "" || s.Index(p.Name) != i {
			return fmt.Errorf("part %d needs a name of its own", i+1)
		}
		if len(p.Notes) == 0 {
			return fmt.Errorf("part %q has no notes", p.Name)
		}
		for _, n := range p.Notes {
			if err := n.check(); err != nil {
				return fmt.Errorf("part %q: %w", p.Name, err)
			}
		}
	}
	return nil
}

func (n Note) check() error {
	switch {
	case n.Pitch < 0 || n.Pitch > 127:
		return fmt.Errorf("pitch %d is not a MIDI note number from 0 to 127", n.Pitch)
	case n.End < n.Start:
		return fmt.Errorf("a note ends at %g s, before its start at %g s", n.End, n.Start)
	case !(-MaxSeconds <= n.Start && n.End <= MaxSeconds):
		return fmt.Errorf("a note from %g to %g s is past the limit of %d hours", n.Start, n.End, MaxSeconds/3600)
	}
	return nil
}

// distinguishNames numbers the second and later parts of one name.
func (s *Score) distinguishNames() {
	for i, p := range s.Parts {
		if s.Index(p.Name) == i {
			continue
		}
		for n := 2; ; n++ {
			if name := p.Name + " " + strconv.Itoa(n); s.Index(name) < 0 {
				s.Parts[i].Name = name
				break
			}
		}
	}
}

// Index returns the place of the part of that name in any letter case, or -1.
func (s *Score) Index(name string) int {
	for i, p := range s.Parts {
		if strings.EqualFold(p.Name, name) {
			return i
		}
	}
	return -1
}
