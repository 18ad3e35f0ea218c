package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"separate"
	"separate/internal/lookup"
	"separate/internal/times"
)

// A passage is an item of a list that has times: 12@0:31-0:33, or stem2@1:00-1:30.
type passage struct {
	what, when, target string
	from, to           float64 // in seconds of the mix
}

func (g *grouping) readPassage(what, when, target string) error {
	if what == "" {
		return errors.New("give a component or a stem before the times, as in 12@0:31-0:33")
	}
	span, err := ParseSpan(when)
	if err != nil {
		return err
	}
	const slack = 0.05 // the report's clock shows tenths
	start, end := g.run.Input.Start(), g.run.Input.Start()+g.run.Input.Seconds()
	if strings.TrimLeft(when, "-–") != when {
		span.From = start
	}
	if span.To = cmp.Or(span.To, end); span.From < start-slack || span.To > end+slack || span.From >= end || span.To <= start {
		return fmt.Errorf("this is outside the recording, which goes from %s to %s: choose times within it", times.Format(start), times.Format(end))
	}
	g.passages = append(g.passages, passage{what, when, target, max(span.From-start, 0), min(span.To, end) - start})
	return nil
}

// cut returns the step that moves a passage. Its numbers may be those of components that earlier steps split off.
func (g *grouping) cut(p passage) separate.Change {
	return func(m *separate.Model) error {
		components, err := g.componentsOf(p.what, m.Rank())
		if err != nil {
			return err
		}
		move, before := separate.MovePassage(components, p.from, p.to, p.target), slices.Clone(m.Stem)
		if p.target == "" {
			move = separate.DropPassage(components, p.from, p.to)
		}
		if err = move(m); slices.Equal(before, m.Stem) {
			g.warn(fmt.Sprintf("%s@%s holds no sound to move, or is there already", p.what, p.when))
		}
		return err
	}
}

func (g *grouping) componentsOf(what string, rank int) ([]int, error) {
	if !rangePattern.MatchString(what) {
		found, err := lookup.Find(g.run, what)
		return slices.DeleteFunc(found.Components, func(c int) bool {
			_, byNumber := g.components[c]
			return byNumber
		}), err
	}
	numbers, err := parseRange(what, rank)
	for i := range numbers {
		numbers[i]--
	}
	return numbers, err
}
