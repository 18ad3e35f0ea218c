package recipe

import (
	"context"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
)

// secondOpinion averages a division by name with a blind one of the stems that are heard, since the
// namer and the sorting of notes make different mistakes. It takes twice as long as the naming.
func secondOpinion(ctx context.Context, d *division) error {
	blind := newSorting(Settings{}, &division{spec: d.spec, sounding: d.sounding, shares: inMemory{}}, d.spec)
	defer blind.close()
	frames := d.sample(d.spec)
	mix, err := notes.Read(d.spec, blind.bands, frames)
	if err != nil {
		return err
	}
	estimates := func(of *division) ([]*matrix.Matrix, error) {
		masks, _, err := of.masks(d.spec, blind.bands.Rows(d.spec.Hz(1)), frames)
		return Settings{Power: 1}.sharesOf(mix, blind.bands, masks), err
	}
	ours, err := estimates(d)
	if err != nil {
		return err
	}
	least := refinedShare * kernel.Dot64(mix.Y.Data, mix.Y.Data)
	heard := slices.DeleteFunc(matrix.Range(0, d.stems), func(stem int) bool { return kernel.Dot64(ours[stem].Data, mix.Y.Data) < least })
	if blind.Stems = len(heard); len(heard) < 2 {
		return nil
	}
	if err := blind.run(ctx); err != nil || blind.stems < len(heard) {
		return err
	}
	theirs, err := estimates(blind.division)
	if err != nil {
		return err
	}
	matches := blind.match(matrix.Pick(ours, heard), theirs)
	for i, stem := range heard {
		if cosine(ours[stem], theirs[matches[i]]) < agreement { // it has divided the mix another way
			return nil
		}
	}
	return d.average(heard, blind.division, matches)
}

// average moves the shares of some stems halfway to those of their matches in another division. Their sum stays.
func (d *division) average(stems []int, other *division, matches []int) error {
	ours, theirs := make([]uint8, d.offset(1)), make([]uint8, other.offset(1))
	for _, t := range cells.Frames(d.sounding...) {
		if _, err := d.shares.ReadAt(ours, d.offset(t)); err != nil {
			return err
		}
		if _, err := other.shares.ReadAt(theirs, other.offset(t)); err != nil {
			return err
		}
		for row := range cells.Rows {
			sum := 0
			for _, stem := range stems {
				sum += int(ours[stem*cells.Rows+row])
			}
			for i, stem := range stems {
				own := &ours[stem*cells.Rows+row]
				*own = uint8((255*int(*own) + min(sum, 255)*int(theirs[matches[i]*cells.Rows+row]) + 254) / (2 * 255))
			}
		}
		if _, err := d.shares.WriteAt(ours, d.offset(t)); err != nil {
			return err
		}
	}
	return nil
}
