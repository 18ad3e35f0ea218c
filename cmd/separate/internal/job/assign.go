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
	"separate/internal/lookup"
	"separate/matrix"
	"separate/record"
)

// An Assignment puts components into a stem, which may be new.
type Assignment struct {
	Stem string // "" drops them
	// List is numbers from 1, ranges such as 5-9, and words that package lookup knows, between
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
	run        *record.Run // before the regrouping
	components map[int]string
	stems      map[int]string
	passages   []passage
	warn       func(string)
}

// changes returns the steps of the regrouping of a run's model.
func (g Regrouping) changes(run *record.Run, warn func(string)) ([]separate.Change, error) {
	to := &grouping{run: run, components: map[int]string{}, stems: map[int]string{}, warn: warn}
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

func (g *grouping) read(a Assignment) error {
	whole := ""
	for _, item := range lookup.Items(g.run, a.List) {
		what, when, isPassage := lookup.SplitPassage(g.run, item)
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
	numbers, err := parseRange(item, g.run.Model.Rank)
	named := lookup.Stem(g.run, item) >= 0
	if !rangePattern.MatchString(item) || named && err != nil {
		return g.readWord(item, target)
	}
	if named {
		g.warn(fmt.Sprintf("%s was taken as components; for the stem of that name, write %[1]s.wav", item))
	}
	for _, n := range numbers {
		err = cmp.Or(err, send(g.components, n-1, target, fmt.Sprint("component ", n)))
	}
	return err
}

func (g *grouping) readWord(word, target string) error {
	found, err := lookup.Find(g.run, word)
	targets, keys := g.stems, found.Stems
	if keys == nil {
		targets, keys = g.components, found.Components
	}
	for _, key := range keys {
		err = cmp.Or(err, send(targets, key, target, word))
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
	_, stems := g.run.Grouping()
	for c, stem := range stems {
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
	names, _ := g.run.Grouping()
	for stem, old := range slices.Clone(names) {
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
