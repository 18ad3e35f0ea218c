package eval

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"separate/internal/recipe"
	"separate/metric"
	"separate/sound"
)

const rest = "rest"

// meaning returns one word for all labels of the same thing. It is "" for a
// numbered label such as stem2, as numbers agree only by chance.
func (r recording) meaning() string {
	if strings.TrimRight(r.label, "0123456789") != r.label {
		return ""
	}
	if recipe.IsRest(r.label) || r.label == "accompaniment" {
		return rest
	}
	instrument, _ := recipe.Instrument(r.label) // any other label stands for itself
	return cmp.Or(string(instrument), r.label)
}

// namesake returns the place of the only one among some recordings that is named as r is, or -1.
func namesake(r recording, among []recording) int {
	same := func(other recording) bool { return r.meaning() != "" && other.meaning() == r.meaning() }
	if at := slices.IndexFunc(among, same); at >= 0 && !slices.ContainsFunc(among[at+1:], same) {
		return at
	}
	return -1
}

// joinRest returns the true stems, with those that no stem is named after added up to one,
// if that is what a stem such as rest stands for. complete says that the stems are all of a run.
func (t *truth) joinRest(stems []recording, complete bool) []recording {
	at := namesake(recording{label: rest}, stems)
	if at < 0 || len(stems) < 2 || !complete && namesake(stems[at], t.stems) >= 0 {
		return t.stems
	}
	all, left := slices.Concat(t.stems, t.silent), t.stems
	for _, stem := range without(stems, stems[at]) {
		i := namesake(stem, all)
		if i < 0 {
			return t.stems
		}
		left = without(left, all[i])
	}
	if len(left) == 0 || len(left) == 1 && left[0].meaning() == rest {
		return t.stems
	}
	joined := recording{metric.Stem{Name: left[0].Name}, stems[at].label}
	parts := []sound.Source{left[0]}
	for _, r := range left[1:] {
		joined.Name += "+" + filepath.Base(r.Name)[strings.LastIndex(filepath.Base(r.Name), ":")+1:]
		parts = append(parts, r)
	}
	joined.Source = sound.Sum(parts...)
	return append(without(t.stems, left...), joined)
}
