package job

import (
	"slices"

	"separate/cmd/separate/internal/outdir"
	"separate/internal/dump"
)

// carryAudio stages the audio files that the folder has as those of the tracks, and reports
// whether it could: if names are all that has changed, and nothing has been edited since.
func (r *results) carryAudio(tracks []track) bool {
	was := r.earlier
	if was == nil || was.run.Version != r.run.Version || was.encoding != r.encoding || !slices.Equal(was.model.Stem, r.model.Stem) || len(was.model.Names) != len(r.model.Names) {
		return false
	}
	old, err := was.tracks()
	if err != nil {
		return false
	}
	var files []outdir.Carried
	for _, t := range tracks {
		i := slices.IndexFunc(old, func(o track) bool {
			sameSound := o.resynthesis == t.resynthesis && o.semitones == t.semitones && slices.Equal(o.components, t.components)
			return sameSound && r.tagsOf(o).Title == r.tagsOf(t).Title
		})
		if i < 0 {
			return false
		}
		files = append(files, outdir.Carried{From: old[i].name, To: t.name})
	}
	var sources []string
	for _, f := range r.analysis.Files() {
		if dump.MakesStems(f.Name) {
			sources = append(sources, dump.Dir+"/"+f.Name)
		}
	}
	if !r.folder.Carry(files, sources) {
		return false
	}
	for i, s := range was.run.Stems {
		now := &r.run.Stems[i]
		now.LevelDB, now.PeakDB, now.Share = s.LevelDB, s.PeakDB, s.Share
	}
	return true
}
