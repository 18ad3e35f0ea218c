package separate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"separate/internal/recipe"
)

// A Change is one step of a regrouping. It names stems as they are called after
// the steps before it, in any letter case.
type Change func(*Model) error

// Regroup returns the model with its components in other stems. Nothing is
// fitted again, and m is left as it is. A component takes its sound and its
// notes with it, so a stem whose components are unchanged is unchanged. A stem
// that loses its last component is removed.
func (m *Model) Regroup(changes ...Change) (*Model, error) {
	if err := m.checkShape(); err != nil {
		return nil, err
	}
	next := *m
	next.Stem, next.Names, next.Origin = slices.Clone(m.Stem), slices.Clone(m.Names), m.origins()
	for _, change := range changes {
		if err := change(&next); err != nil {
			return nil, err
		}
	}
	next.removeStems(func(stem int) bool {
		return !slices.Contains(next.Stem, stem) && (stem >= len(m.Names) || slices.Contains(m.Stem, stem))
	})
	if slices.Max(next.Stem) == Dropped {
		return nil, errors.New("no stem would be left: keep at least one component")
	}
	if slices.Equal(next.Stem, m.Stem) {
		next.Origin = m.Origin
	}
	return &next, nil
}

// Move moves components, dropped ones too, into a stem. If no stem has that
// name, it splits them off into a new one.
func Move(components []int, to string) Change {
	return func(m *Model) error {
		stem := recipe.IndexOfName(m.Names, to)
		switch {
		case to == "":
			return errors.New("a stem needs a name")
		case stem < 0:
			stem, m.Names = len(m.Names), append(m.Names, to)
		}
		return m.assign(components, stem)
	}
}

// Merge moves all the components of some stems into another, which may be new.
func Merge(stems []string, into string) Change {
	return func(m *Model) error {
		var components []int
		for _, name := range stems {
			stem, err := m.StemNamed(name)
			if err != nil {
				return err
			}
			components = append(components, m.Components(stem)...)
		}
		return Move(components, into)(m)
	}
}

// Drop leaves components out of every stem.
func Drop(components []int) Change {
	return func(m *Model) error { return m.assign(components, Dropped) }
}

// Rename gives a stem another name.
func Rename(from, to string) Change {
	return func(m *Model) error {
		stem, err := m.StemNamed(from)
		switch other := recipe.IndexOfName(m.Names, to); {
		case err != nil:
			return err
		case to == "":
			return errors.New("a stem needs a name")
		case other >= 0 && other != stem:
			return fmt.Errorf("there is a stem named %q already: choose another name, or merge the two", m.Names[other])
		}
		m.Names[stem] = to
		return nil
	}
}

// StemNamed returns the stem of a name in any letter case.
func (m *Model) StemNamed(name string) (int, error) {
	stem := recipe.IndexOfName(m.Names, name)
	if stem < 0 {
		return 0, fmt.Errorf("there is no stem named %q: the stems are %s", name, strings.Join(m.Names, ", "))
	}
	return stem, nil
}

func (m *Model) assign(components []int, stem int) error {
	if err := m.checkComponents(components); err != nil {
		return err
	}
	for _, c := range components {
		m.Stem[c] = stem
	}
	return nil
}

// removeStems removes stems that have no components, and renumbers the others.
func (m *Model) removeStems(remove func(stem int) bool) {
	for stem := len(m.Names) - 1; stem >= 0; stem-- {
		if !remove(stem) {
			continue
		}
		m.Names = slices.Delete(m.Names, stem, stem+1)
		for c := range m.Stem {
			if m.Stem[c] > stem {
				m.Stem[c]--
			}
		}
	}
}
