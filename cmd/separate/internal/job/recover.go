package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"separate"
	"separate/audiofile"
	"separate/internal/kernel"
	"separate/sound"
)

// linesUp reports whether a recording decodes to the samples that were separated. An earlier
// release may have read a damaged file or a video to other ones.
func (r *results) linesUp(file sound.Source) bool {
	in, whole := r.run.Input, r.run.Command != nil && !slices.Contains(r.run.Command, "--to")
	left := file.Len() - in.From // a sum of the stored numbers could overflow
	return in.Samples == left || !whole && in.Samples < left
}

// recoverMix makes the sum of the folder's stems the mix, in place of a file that does not line up. The caller must close it.
func (r *results) recoverMix(ctx context.Context, file sound.Source, before *results) (io.Closer, error) {
	in := r.run.Input
	why := fmt.Sprintf("%s now decodes to %.3f s, and did to %.3f s when it was separated", r.name, sound.Seconds(file), in.Start()+in.Seconds())
	dropped := slices.Contains(slices.Concat(before.model.Stem, r.model.Stem), separate.Dropped)
	if dropped || before.encoding.Lossy() || r.encoding.Lossy() || !r.folder.Untouched(before.stemFiles()) {
		return nil, fmt.Errorf("%s, and its stems can stand in for it only while they are unchanged, lossless and nothing is dropped: separate it again", why)
	}
	mix := &sum{gain: float32(math.Pow(10, -r.run.Output.GainDB/20))}
	for _, name := range before.stemFiles() {
		stem, err := audiofile.Open(ctx, filepath.Join(r.folder.Path(), name))
		if err == nil {
			mix.parts = append(mix.parts, stem)
			if stem.Len() != in.Samples || stem.Format() != mix.Format() {
				err = errors.New("it has another length or format")
			}
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s, and %s cannot stand in for it (%w): separate it again", why, name, err), mix.Close())
		}
	}
	r.mix, r.notes = mix, append(r.notes, why+", so the sum of the stems stands in for it")
	return mix, nil
}

// A sum is some recordings of one length and format, added up and amplified.
type sum struct {
	parts []*audiofile.File
	gain  float32
}

func (s *sum) Format() sound.Format { return s.parts[0].Format() }

func (s *sum) Len() int64 { return s.parts[0].Len() }

func (s *sum) ReadAt(samples []float32, at int64) error {
	clear(samples)
	part := make([]float32, len(samples))
	for _, p := range s.parts {
		if err := p.ReadAt(part, at); err != nil {
			return err
		}
		kernel.Axpy(s.gain, part, samples)
	}
	return nil
}

func (s *sum) Close() (err error) {
	for _, p := range s.parts {
		err = errors.Join(err, p.Close())
	}
	return err
}
