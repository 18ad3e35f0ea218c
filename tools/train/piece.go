package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"separate/audiofile"
	"separate/internal/kernel"
	"separate/sound"
)

// renderRate is the rate of the rendered parts.
const renderRate = 32000

// A part is one rendered track.
type part struct {
	role    string // line, voice, bass, chords or drum
	samples []float32
}

// An instrument is the parts that make up one true stem.
type instrument []part

// dice is a source of random choices.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool             { return d.Float64() < p }
func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) gain(spreadDB float64) float64     { return math.Pow(10, d.NormFloat64()*spreadDB/20) }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func piecesIn(music string) ([]string, error) {
	pieces, err := filepath.Glob(filepath.Join(music, "*"))
	if err != nil || len(pieces) == 0 {
		return nil, fmt.Errorf("no pieces in %s: run render.py first", music)
	}
	return pieces, nil
}

// readPiece returns the parts in a folder, each with a mean square of 1.
func readPiece(ctx context.Context, folder string) ([]part, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.wav"))
	if err != nil {
		return nil, err
	}
	var parts []part
	for _, path := range paths {
		file, err := audiofile.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		track, err := sound.Load(file)
		_ = file.Close() // it was only read
		if err != nil {
			return nil, err
		}
		setLevel(track.Samples, 1)
		_, role, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".wav"), "-")
		parts = append(parts, part{role, track.Samples})
	}
	return parts, nil
}

func rms(x []float32) float64 { return math.Sqrt(float64(kernel.Dot(x, x)) / float64(len(x))) }

func setLevel(x []float32, level float64) {
	kernel.Scale(x, x, float32(level/(rms(x)+1e-12)))
}

// cast chooses the true stems of a mix and names its family: the pieces of a drum
// kit, a lead against its backing, or count instruments, as far as there are so many.
func cast(d dice, parts []part, count int) (family string, stems []instrument) {
	var kit instrument
	for _, p := range parts {
		if p.role == "drum" {
			kit = append(kit, p)
		} else {
			stems = append(stems, instrument{p})
		}
	}
	d.Shuffle(len(stems), func(i, j int) { stems[i], stems[j] = stems[j], stems[i] })
	lead := slices.IndexFunc(stems, func(s instrument) bool { return s[0].role == "voice" })
	if lead < 0 {
		lead = slices.IndexFunc(stems, func(s instrument) bool { return s[0].role == "line" })
	}
	band := slices.ContainsFunc(parts, func(p part) bool { return p.role == "chords" })
	switch {
	case count > 1 && count <= len(kit) && d.chance(0.25):
		stems = nil
		for _, p := range kit[:max(count, min(3, len(kit)))] {
			stems = append(stems, instrument{p})
		}
		return "kit", stems
	case count == 2 && lead >= 0 && band && len(stems) > 2 && (len(kit) > 0 || stems[lead][0].role == "voice") && d.chance(0.75):
		soloist := stems[lead]
		return "lead", []instrument{soloist, slices.Concat(append(slices.Delete(stems, lead, lead+1), kit)...)}
	}
	if len(kit) > 0 && (count > 1 || len(stems) == 0) { // a kit alone is to be counted as its pieces
		stems = slices.Insert(stems, d.IntN(len(stems)+1), kit)
		family = "band"
	} else {
		family = "chamber"
	}
	return family, stems[:min(count, len(stems))]
}
