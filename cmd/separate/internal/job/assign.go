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
	"separate/internal/matrix"
	"separate/internal/recipe"
	"separate/record"
)

// An Assignment puts components into a stem, which may be new.
type Assignment struct {
	Stem string // "" drops them
	// List is numbers from 1, ranges such as 5-9, and names of stems, between
	// commas. A name stands for the components that the stem has before the
	// regrouping, less those that any list has by number. Any item may end in a
	// passage, as 12@0:31-0:33 does.
	List string
}

var rangePattern = regexp.MustCompile(`^(\d+)(?: *[-–] *(\d+))?$`)

// ParseNumbers reads "all", or a list such as 1,2,5-9 of numbers from 1 to
// most. It returns them in order, each once.
func ParseNumbers(list string, most int) ([]int, error) {
	if strings.EqualFold(list, "all") {
		return matrix.Range(1, most+1), nil
	}
	var numbers []int
	for item := range strings.SplitSeq(list, ",") {
		more, err := parseRange(strings.TrimSpace(item), most)
		if err != nil {
			return nil, err
		}
		numbers = slices.Compact(slices.Sorted(slices.Values(append(numbers, more...))))
	}
	return numbers, nil
}

func parseRange(item string, most int) ([]int, error) {
	ends := rangePattern.FindStringSubmatch(item)
	if ends == nil {
		return nil, fmt.Errorf("%q is not a number or a range: write a list such as 1,2,5-9", item)
	}
	// Too many digits give the greatest int, which is refused.
	first, _ := strconv.Atoi(ends[1])
	last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
	switch {
	case first > last:
		return nil, fmt.Errorf("the range %s runs backwards: put the lower number first", item)
	case first < 1 || last > most:
		return nil, fmt.Errorf("%s is out of range: the numbers go from 1 to %d", item, most)
	}
	return matrix.Range(first, last+1), nil
}

// A grouping gathers where the lists send things. A target is the name of a
// stem, or "" for none.
type grouping struct {
	model      *separate.Model
	components map[int]string
	stems      map[int]string
	passages   []passage
	in         record.Input
	warn       func(string)
}

// changes returns the steps of the regrouping of a model.
func (g Regrouping) changes(m *separate.Model, in record.Input, warn func(string)) ([]separate.Change, error) {
	to := &grouping{model: m, components: map[int]string{}, stems: map[int]string{}, in: in, warn: warn}
	for _, a := range g.Stems {
		if err := to.read(a); err != nil {
			return nil, err
		}
	}
	changes := to.renamings(g.Stems)
	for _, a := range g.Stems {
		if a.Stem == "" {
			changes = append(changes, separate.Drop(to.members("")))
		} else {
			changes = append(changes, separate.Move(to.members(a.Stem), a.Stem))
		}
	}
	for _, p := range to.passages {
		changes = append(changes, to.cut(p))
	}
	return changes, nil
}

// itemsOf splits a list at the commas that are not within the name of a stem.
func itemsOf(m *separate.Model, list string) (items []string) {
	for parts := strings.Split(list, ","); len(parts) > 0; {
		n := min(len(parts), separate.MaxStems)
		for ; n > 1; n-- {
			what, _, _ := splitPassage(m, strings.Join(parts[:n], ","))
			if _, err := stemNamed(m, what); err == nil {
				break
			}
		}
		items, parts = append(items, strings.TrimSpace(strings.Join(parts[:n], ","))), parts[n:]
	}
	return items
}

// stemNamed takes the name of a stem, or of its file: that tells a stem 12 from component 12.
func stemNamed(m *separate.Model, item string) (int, error) {
	item = strings.TrimSpace(item)
	stem, err := m.StemNamed(item)
	for _, ext := range []string{".wav", ".flac"} {
		if i := recipe.IndexOfName(filename.Of(m.Names, ext), item); err != nil && i >= 0 {
			return i, nil
		}
	}
	return stem, err
}

// stemsIn returns the stems of a list of names, each once.
func stemsIn(m *separate.Model, list string) (stems []int, _ error) {
	for _, item := range itemsOf(m, list) {
		stem, err := stemNamed(m, item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems, nil
}

func (g *grouping) read(a Assignment) error {
	whole := ""
	for _, item := range itemsOf(g.model, a.List) {
		what, when, isPassage := splitPassage(g.model, item)
		if !isPassage {
			if err := g.readItem(item, a.Stem); err != nil {
				return err
			}
			whole = item
			continue
		}
		if err := g.readPassage(what, when, a.Stem); err != nil {
			return fmt.Errorf("%s: %w", item, err)
		}
		if whole != "" {
			g.warn(fmt.Sprintf("%s was moved whole; for a passage of it, write %[1]s@%s", whole, when))
			whole = ""
		}
	}
	return nil
}

func (g *grouping) readItem(item, target string) error {
	if item == "" {
		return errors.New("a list has an empty item: write one such as 1,2,5-9")
	}
	numbers, err := parseRange(item, g.model.Rank())
	switch stem, notStem := stemNamed(g.model, item); {
	case notStem == nil && err != nil:
		return send(g.stems, stem, target, item)
	case notStem == nil:
		g.warn(fmt.Sprintf("%s was taken as components; for the stem of that name, write %[1]s.wav", item))
	case !rangePattern.MatchString(item):
		return notStem
	}
	for _, n := range numbers {
		err = cmp.Or(err, send(g.components, n-1, target, fmt.Sprint("component ", n)))
	}
	return err
}

func send(targets map[int]string, key int, target, what string) error {
	if other, sent := targets[key]; sent && !strings.EqualFold(other, target) {
		return fmt.Errorf("%s is sent to two places: keep it in one list", what)
	}
	targets[key] = target
	return nil
}

// members returns the components that are sent to a target.
func (g *grouping) members(target string) (components []int) {
	for c, stem := range g.model.Stem {
		to, sent := g.components[c]
		if !sent {
			to, sent = g.stems[stem]
		}
		if sent && strings.EqualFold(to, target) {
			components = append(components, c)
		}
	}
	return components
}

// renamings gives a stem that moves whole to a new name that name, so that it
// keeps its place and its colour.
func (g *grouping) renamings(all []Assignment) (changes []separate.Change) {
	names := slices.Clone(g.model.Names)
	for stem, old := range g.model.Names {
		name := g.stems[stem]
		isName := func(other string) bool { return strings.EqualFold(other, name) }
		stillUsed := slices.ContainsFunc(all, func(a Assignment) bool { return strings.EqualFold(a.Stem, old) })
		if name != "" && (isName(old) || !stillUsed && !slices.ContainsFunc(names, isName)) {
			names[stem] = name
			changes = append(changes, separate.Rename(old, name))
		}
	}
	return changes
}
