package audiofile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"separate/sound"
	"separate/wavio"
)

// MaxSemitones is the farthest that a track is moved, up or down.
const MaxSemitones = 12

// CheckTransposition reports whether this machine can move a track by so many semitones.
func CheckTransposition(semitones int) error {
	switch {
	case semitones < -MaxSemitones || semitones > MaxSemitones:
		return fmt.Errorf("a track can be moved by at most %d semitones, up or down", MaxSemitones)
	case semitones != 0 && !hasFFmpeg():
		return errors.New("transposing needs ffmpeg, which is not on PATH; install ffmpeg")
	}
	return nil
}

// A transposer gathers samples in a temporary file, and then passes them on at another pitch.
type transposer struct {
	*wavio.Writer
	to           sound.Writer
	mix          sound.Source
	semitones    int
	plain, moved *tempFile
}

func newTransposer(to sound.Writer, mix sound.Source, semitones int, opened *closers) (*transposer, error) {
	plain, errPlain := opened.newTemp()
	moved, errMoved := opened.newTemp()
	if err := cmp.Or(CheckTransposition(semitones), errPlain, errMoved); err != nil {
		return nil, err
	}
	writer, err := wavio.NewWriter(plain, mix.Format(), mix.Len(), wavio.Float32)
	return &transposer{writer, to, mix, semitones, plain, moved}, err
}

// flush has ffmpeg play the samples at another speed, and bring them back to their tempo and length.
func (t *transposer) flush(ctx context.Context) error {
	rate := t.mix.Format().Rate
	played := math.Round(float64(rate) * math.Exp2(float64(t.semitones)/12))
	c := newFFmpeg(ctx).add("-f wav -i").addFile(t.plain.file.File, 0)
	c.add("-af asetrate=%.0f,aresample=%d,apad,atempo=%v,atrim=end_sample=%d -codec:a pcm_f32le -f wav pipe:1",
		played, rate, max(float64(rate)/played, 0.5), t.mix.Len())
	c.Stdout = t.moved
	if err := c.Run(); err != nil {
		return cmp.Or(t.moved.err, fmt.Errorf("ffmpeg cannot transpose: %w", c.explain(err)))
	}
	moved, err := wavio.NewReader(t.moved.file, t.moved.size)
	if err != nil {
		return err
	}
	const block = 1 << 14
	samples := make([]float32, block*moved.Format().Channels)
	for at := int64(0); at < moved.Len() && err == nil; at += block {
		samples = samples[:int(min(block, moved.Len()-at))*moved.Format().Channels]
		if err = moved.ReadAt(samples, at); err == nil {
			err = t.to.Write(samples)
		}
	}
	return err
}
