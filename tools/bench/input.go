package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"separate/audiofile"
	"separate/sound"
	"separate/wavio"
)

// lasting returns a bench whose input has another length.
func (b *bench) lasting(ctx context.Context, seconds float64) (*bench, error) {
	long := *b
	long.seconds, long.input = seconds, filepath.Join(b.scratch, fmt.Sprint("mix", seconds, ".wav"))
	return &long, lengthen(ctx, long.input, b.music, seconds)
}

// lengthen writes a 44.1 kHz recording that plays a short one over and over,
// each time at another speed and so in another key.
func lengthen(ctx context.Context, path, short string, seconds float64) (err error) {
	const rate = 44100
	piece, err := audiofile.Open(ctx, short)
	if err != nil {
		return err
	}
	defer piece.Close()
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	channels, length := piece.Format().Channels, int(seconds*rate)
	w, err := wavio.NewWriter(out, sound.Format{Rate: rate, Channels: channels}, int64(length), wavio.Float32)
	if err != nil {
		return err
	}
	for round, left := 0, length*channels; left > 0; round++ {
		semitones := float64((round*7+5)%12 - 5)
		step := math.Exp2(semitones/12) * float64(piece.Format().Rate) / rate
		// A second at a time, since this process's memory counts towards that of the commands that it starts.
		for at := 0.0; at < float64(piece.Len()-1) && left > 0; at += step * rate {
			second, err := sound.Load(sound.Passage(piece, int64(at), min(int64(at+step*rate)+2, piece.Len())))
			if err != nil {
				return err
			}
			samples := resample(second, at-math.Floor(at), step)
			samples = samples[:min(left, len(samples), rate*channels)]
			if err := w.Write(samples); err != nil {
				return err
			}
			left -= len(samples)
		}
	}
	return w.Close()
}

// resample reads b in steps of that many samples, along straight lines between them.
func resample(b *sound.Buffer, from, step float64) (samples []float32) {
	channels := b.Format().Channels
	for at := from; at < float64(b.Len()-1); at += step {
		whole, part := math.Modf(at)
		pair := b.Samples[int(whole)*channels:]
		for c := range channels {
			samples = append(samples, pair[c]+float32(part)*(pair[channels+c]-pair[c]))
		}
	}
	return samples
}
