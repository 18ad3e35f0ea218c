package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"separate"
	"separate/audiofile"
	"separate/internal/kernel"
	"separate/internal/tempfile"
	"separate/sound"
	"separate/wavio"
)

// takeMix makes the stored run's passage of a file the mix. If the file no longer decodes to that
// passage, the sum of the stems stands in for it, in a temporary file that the caller must close.
func (r *results) takeMix(ctx context.Context, file *recording, before *separate.Model) (*tempfile.File, error) {
	in := r.run.Input
	if r.name, r.mix = file.input.Name, sound.Passage(file, in.From, in.From+in.Samples); r.linesUp(file) {
		return nil, nil
	}
	why := fmt.Sprintf("%s now decodes to %.3f s, and did to %.3f s when it was separated", r.name, sound.Seconds(file), in.Start()+in.Seconds())
	sum, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	if err := r.recoverMix(ctx, before, sum); err != nil {
		return sum, fmt.Errorf("%s, and %w: separate it again", why, err)
	}
	r.notes = append(r.notes, why+", so the sum of the stems stands in for it")
	return sum, nil
}

// linesUp reports whether a recording decodes to the samples that were separated. The first release
// read a damaged file or a video to other ones.
func (r *results) linesUp(file sound.Source) bool {
	in, whole := r.run.Input, r.run.Command != nil && !slices.Contains(r.run.Command, "--to")
	left := file.Len() - in.From // a sum of the stored numbers could overflow
	return in.Samples == left || !whole && in.Samples < left
}

// recoverMix makes the sum of the folder's stems the mix, by way of a file.
func (r *results) recoverMix(ctx context.Context, before *separate.Model, into *tempfile.File) error {
	stems := r.stemFiles()
	if slices.Contains(before.Stem, separate.Dropped) || slices.Contains(r.model.Stem, separate.Dropped) || !r.folder.Untouched(stems) {
		return errors.New("its stems can stand in for it only while they are unchanged and nothing is dropped")
	}
	var files []sound.Source
	for _, name := range stems {
		file, err := audiofile.Open(ctx, filepath.Join(r.folder.Path(), name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		defer file.Close()
		if files = append(files, file); file.Len() != r.run.Input.Samples || file.Format() != files[0].Format() {
			return fmt.Errorf("%s is not one of its stems", name)
		}
	}
	if err := writeSum(into, files, float32(math.Pow(10, -r.run.Output.GainDB/20))); err != nil {
		return err
	}
	info, err := into.Stat()
	if err == nil {
		r.mix, err = wavio.NewReader(into, info.Size())
	}
	return err
}

func writeSum(into *tempfile.File, parts []sound.Source, gain float32) error {
	const block = 1 << 14
	format, length := parts[0].Format(), parts[0].Len()
	w, err := wavio.NewWriter(into, format, length, wavio.Float32)
	for at := int64(0); at < length && err == nil; at += block {
		n := int(min(block, length-at)) * format.Channels
		sum, part := make([]float32, n), make([]float32, n)
		for _, p := range parts {
			err = errors.Join(err, p.ReadAt(part, at))
			kernel.Axpy(gain, part, sum)
		}
		err = errors.Join(err, w.Write(sum))
	}
	if err != nil {
		return err
	}
	return w.Close()
}
