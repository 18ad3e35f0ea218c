package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"separate"
	"separate/internal/filename"
	"separate/internal/lookup"
	"separate/internal/usage"
	"separate/matrix"
	"separate/record"
)

// numberedStem matches the name of a stem that nothing has named, or of its file.
var numberedStem = regexp.MustCompile(`(?i)^stem(\d+)(\.\w+)?$`)

// ErrNothingToTranspose says that there is no track to play along with.
var ErrNothingToTranspose = errors.New("--transpose moves the tracks of --minus: ask for one, as in --minus voice")

// AskForMinus asks by name for those instruments of the play-along tracks that are not sure to be stems already.
func (s *Settings) AskForMinus() error {
	o, sure := s.withStandIns(), &record.Run{}
	names := slices.Clone(o.Names)
	if o.Score != nil {
		names = append(names, o.Score.Names()...)
	}
	for _, e := range o.Examples {
		names = append(names, e.Name)
	}
	for _, name := range names {
		sure.Stems = append(sure.Stems, record.Stem{Name: name})
	}
	for _, list := range s.Output.Minus {
		for _, word := range lookup.Words(sure, list) {
			switch digits := numberedStem.FindStringSubmatch(word); {
			case lookup.Stem(sure, word) >= 0:
			case digits == nil:
				s.Options.Names = append(s.Options.Names, word)
			default:
				most := cmp.Or(o.Stems, o.Rank, separate.MaxStems)
				if n, _ := strconv.Atoi(digits[1]); n < 1 || n > most {
					return usage.Errorf("--minus %s: the stems go from stem1 to stem%d", word, most)
				}
			}
		}
	}
	return nil
}

// addMinus adds play-along tracks to those of a run, each once, and with its stems called by their names.
func addMinus(run *record.Run, lists []string) error {
	for _, list := range lists {
		words := lookup.Words(run, list)
		if _, err := lookup.Components(run, words); err != nil {
			return usage.Mark(err)
		}
		if list = strings.Join(words, ","); !slices.Contains(run.Output.Minus, list) {
			run.Output.Minus = append(run.Output.Minus, list)
		}
	}
	return nil
}

// keepMinus gives a regrouped run the play-along tracks that it had before. A track whose stems have
// lost their names leaves out those that now hold their sound. It returns a note on each track that is lost.
func keepMinus(run, before *record.Run) (notes []string) {
	for _, list := range before.Output.Minus {
		if addMinus(run, []string{list}) == nil {
			continue
		}
		var heirs []string
		components, _ := lookup.Components(before, lookup.Words(before, list))
		for _, c := range matrix.Pick(run.Components, components) {
			if c.Stem != "" {
				heirs = append(heirs, c.Stem)
			}
		}
		if addMinus(run, []string{strings.Join(heirs, ",")}) != nil {
			notes = append(notes, fmt.Sprintf("the mix minus %s is removed, as no such stem is left", list))
		}
	}
	return notes
}

// minusTracks returns the tracks to play along with.
func (r *results) minusTracks() (tracks []track, _ error) {
	var files []string
	for _, list := range r.run.Output.Minus {
		words := lookup.Words(r.run, list)
		left, err := lookup.Components(r.run, words)
		if err != nil {
			return nil, usage.Mark(err)
		}
		files = append(files, filename.Of([]string{"minus-" + strings.Join(words, "-")}, r.encoding.Ext(), files...)[0])
		t := track{
			name: MinusDir + "/" + files[len(files)-1], what: "without " + strings.Join(words, ", "), semitones: r.run.Output.Transpose,
			components: slices.DeleteFunc(matrix.Range(0, r.model.Rank()), func(c int) bool { return slices.Contains(left, c) }),
		}
		if t.semitones != 0 {
			t.what += fmt.Sprintf(", transposed by %+d", t.semitones)
		}
		tracks = append(tracks, t)
	}
	return tracks, nil
}
