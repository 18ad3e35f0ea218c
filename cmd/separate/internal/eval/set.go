package eval

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"separate/cmd/separate/internal/batch"
	"separate/internal/filename"
	"separate/metric"
)

// A SetReport is the scores of many pieces.
type SetReport struct {
	Pieces []*Report   `json:"pieces"`
	Stems  []StemScore `json:"stems"`
	Mean   Scores      `json:"mean"` // of the stems

	PiecesLeft []string `json:"unpaired_pieces,omitempty"`
}

// A StemScore sums up the true stems of one name: by the median over the pieces for museval's SDR, and else by the mean.
type StemScore struct {
	Name string `json:"name"`
	Scores
}

// IsSet reports whether a path is a folder of pieces, and not of one piece's true stems.
func IsSet(dir string) bool {
	files, folders, _ := list(dir)
	stemFiles := len(files) - len(slices.DeleteFunc(slices.Clone(files), isStemFile))
	return stemFiles > 0 || len(files) == 0 && len(folders) > 0
}

// A place is the folder or the .stem.mp4 file of a piece.
type place struct {
	name string // its path within the set
	path string
}

// maxDepth is how deep in a set a piece may lie. It also ends a loop of links.
const maxDepth = 4

// findPieces returns the .stem.mp4 files, and the folders with recordings, in dir, whose own name is given.
func findPieces(dir, name string) (pieces []place, _ error) {
	files, folders, err := list(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if isStemFile(file) {
			pieces = append(pieces, place{path.Join(name, withoutExt(withoutExt(filepath.Base(file)))), file})
		}
	}
	if len(pieces) == 0 && len(files) > 0 {
		return []place{{name, dir}}, nil
	}
	for i := 0; i < len(folders) && strings.Count(name, "/") < maxDepth-1; i++ {
		more, err := findPieces(folders[i], path.Join(name, filepath.Base(folders[i])))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, more...)
	}
	return pieces, nil
}

// key is the same for a piece and for the folder that its results get.
func (p place) key() string {
	name := filepath.Base(p.path)
	if p.name != "" {
		name = path.Base(p.name)
	}
	return filename.Fold(filename.Portable(strings.TrimSuffix(name, ".stem")))
}

// resultsOf returns the folder that holds a piece's stems, or "": the one at the same path, or else of the same name.
func resultsOf(piece place, pieces, results []place) (string, error) {
	if i := slices.IndexFunc(results, func(r place) bool { return r.name == piece.name }); i >= 0 {
		return results[i].path, nil
	}
	namesakes := func(among []place) []place {
		return slices.DeleteFunc(slices.Clone(among), func(p place) bool { return p.key() != piece.key() })
	}
	switch found := namesakes(results); {
	case len(found) == 0:
		return "", nil
	case len(found) == 1 && len(namesakes(pieces)) == 1:
		return found[0].path, nil
	}
	return "", fmt.Errorf("several pieces or results are named %s: score each part of the set by itself", path.Base(piece.name))
}

// Set scores each piece of a set that has a folder of its name in or among the folders of results.
func (s Settings) Set(ctx context.Context, set string, folders []string, progress func(piece string, done, total int)) (*SetReport, error) {
	pieces, err := findPieces(set, "")
	if err != nil {
		return nil, err
	}
	var results []place
	for _, dir := range folders {
		if !batch.IsFolder(dir) {
			return nil, fmt.Errorf("%s is a set of pieces, and %s is no folder of their results: name one piece of the set, or such a folder", set, dir)
		}
		found, err := findPieces(dir, "")
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	r, warn := &SetReport{}, s.Warn
	for i, piece := range pieces {
		progress(piece.name, i, len(pieces))
		dir, err := resultsOf(piece, pieces, results)
		if err != nil {
			return nil, err
		}
		if dir == "" {
			r.PiecesLeft = append(r.PiecesLeft, piece.name)
			continue
		}
		s.Warn = func(text string) { warn(piece.name + ": " + text) }
		report, err := s.Piece(ctx, []string{piece.path}, []string{dir})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", piece.name, err)
		}
		report.Piece = piece.name
		r.Pieces = append(r.Pieces, report)
	}
	switch {
	case len(pieces) == 0:
		return nil, fmt.Errorf("%s: the folder holds no recordings: name one of true stems, or a set of such folders", set)
	case len(r.Pieces) == 0:
		return nil, fmt.Errorf("%s is a set of pieces, such as %s, and no folder of results is named after one: name one piece of the set, or rename the results", set, pieces[0].name)
	}
	r.summarise()
	return r, nil
}

func (r *SetReport) summarise() {
	byName := map[string][]Scores{}
	for _, piece := range r.Pieces {
		for _, p := range piece.Pairs {
			byName[p.label] = append(byName[p.label], p.Scores)
		}
	}
	var all []Scores
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		scores := summarise(byName[name], metric.Median)
		r.Stems, all = append(r.Stems, StemScore{name, scores}), append(all, scores)
	}
	r.Mean = summarise(all, mean)
}
