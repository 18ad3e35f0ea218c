package batch

import (
	"path/filepath"

	"separate/cmd/separate/internal/outdir"
	"separate/internal/filename"
)

// nameOf returns the same text for all inputs that would have one folder.
func nameOf(in Input) string { return filename.Fold(outdir.BaseName(filepath.Base(in.Path))) }

// namingsOf says what each input's folder is named after. Namesakes in different folders are all named
// after those: by that alone, as a set of songs with a mixture.wav each is, if nothing else there needs it.
func namingsOf(inputs []Input) []outdir.Naming {
	parentOf := func(in Input) string { return filepath.Dir(identity(in.Path)) }
	parents := map[string]map[string]bool{} // of the inputs of each name
	for _, in := range inputs {
		if parents[nameOf(in)] == nil {
			parents[nameOf(in)] = map[string]bool{}
		}
		parents[nameOf(in)][parentOf(in)] = true
	}
	parentName := func(in Input) string { return filename.Fold(filepath.Base(parentOf(in))) }
	wanted := map[string]int{} // how many inputs would like each name for their folder
	for _, in := range inputs {
		if len(parents[nameOf(in)]) > 1 {
			wanted[parentName(in)]++
		} else {
			wanted[nameOf(in)]++
		}
	}
	namings := make([]outdir.Naming, len(inputs))
	for i, in := range inputs {
		switch {
		case len(parents[nameOf(in)]) == 1:
		case wanted[parentName(in)] == 1:
			namings[i] = outdir.ByParent
		default:
			namings[i] = outdir.ByBoth
		}
	}
	return namings
}
