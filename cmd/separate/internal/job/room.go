package job

import (
	"cmp"

	"separate"
	"separate/internal/recipe"
)

// usualComponents is about how many a stem gets where the fit decides.
const usualComponents = 20

// tracksFor returns the audio files to find room for before the fit: for the stems
// that are sure to come, and for their components. They are counted again after it.
func (out Output) tracksFor(o separate.Options) int {
	guides := recipe.Settings{Examples: o.Examples, Score: o.Score}
	stems := max(o.Stems, len(guides.GuideNames()), len(o.Names)+1)
	if o.Recipe() == separate.Textbook {
		if o.Fit.W != nil {
			stems = o.Fit.W.Cols
		}
		stems = max(stems, o.Rank)
		o.Rank = stems
	}
	tracks := stems + len(out.Components)
	if out.AllComponents {
		tracks += cmp.Or(o.Rank, usualComponents*stems)
	}
	if out.Resynthesis {
		tracks += stems + 1
	}
	return tracks
}

// checkRoom refuses so many tracks if the disk cannot take them.
func (r *results) checkRoom(tracks int) error {
	bytes := int64(tracks) * r.mix.Len() * int64(r.mix.Format().Channels*r.encoding.Bits()/8)
	if r.encoding.Ext() == ".flac" {
		bytes /= 8 // a sparse track packs that well
	}
	return r.folder.CheckRoom(bytes)
}
