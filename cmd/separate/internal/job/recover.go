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
	"separate/internal/level"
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
	var stems recordings
	var parts []sound.Source
	for _, name := range before.stemFiles() {
		stem, err := audiofile.Open(ctx, filepath.Join(r.folder.Path(), name))
		if err == nil {
			stems, parts = append(stems, stem), append(parts, stem)
			if stem.Len() != in.Samples || stem.Format() != stems[0].Format() {
				err = errors.New("it has another length or format")
			}
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s, and %s cannot stand in for it (%w): separate it again", why, name, err), stems.Close())
		}
	}
	r.mix = level.Amplified(sound.Sum(parts...), math.Pow(10, -r.run.Output.GainDB/20))
	r.notes = append(r.notes, why+", so the sum of the stems stands in for it")
	return stems, nil
}

// recordings are open files that are closed together.
type recordings []*audiofile.File

func (all recordings) Close() (err error) {
	for _, file := range all {
		err = errors.Join(err, file.Close())
	}
	return err
}
