package job

import "cmp"

// usualComponents is about how many a stem gets where the fit decides.
const usualComponents = 20

// tracksFor returns the audio files to find room for before the fit: for a plan's stems, and for
// its components. Zeros are not known yet. The files are counted again after the fit.
func (out Output) tracksFor(stems, rank int) int {
	stems = max(stems, 1)
	tracks := stems + len(out.Components) + len(out.Minus)
	if out.AllComponents {
		tracks += cmp.Or(rank, usualComponents*stems)
	}
	if out.Resynthesis {
		tracks += stems + 1
	}
	return tracks
}

// checkRoom refuses so many tracks if the disk cannot take them.
func (r *results) checkRoom(tracks int) error {
	bytes := int64(tracks) * r.mix.Len() * int64(r.mix.Format().Channels*cmp.Or(r.encoding.Bits(), 16)/8)
	if r.encoding.Ext() != ".wav" {
		bytes /= 8 // a sparse track packs that well
	}
	return r.folder.CheckRoom(bytes)
}
