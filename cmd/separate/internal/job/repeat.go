package job

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"separate/record"
)

// regroupFlags returns the flags of separate regroup that give fresh results the
// stems and the tracks of a run, or nil if it has only the stems that were learned.
func regroupFlags(run *record.Run) (flags []string) {
	if !run.Model.Regrouped && !run.Model.Renamed && !run.Model.Recounted && !run.Output.Amended && len(run.Output.Components) == 0 && !run.Output.Resynthesis {
		return nil
	}
	send := func(stem, list string) {
		if stem == "" {
			flags = append(flags, "--drop", list)
		} else {
			flags = append(flags, "--stem", stem+"="+list)
		}
	}
	learned, whole := run.Learned(), map[string][]int{}
	for _, c := range run.Components[:learned] {
		whole[c.Stem] = append(whole[c.Stem], c.Number)
	}
	names, _ := run.Grouping()
	for _, name := range append(names, "") {
		if whole[name] != nil {
			send(name, numberList(whole[name]))
		}
	}
	// A passage is split off only on its way to another stem. One that has come back therefore makes a detour.
	places, back := make([]string, len(run.Components)), []record.Component{}
	for i, c := range run.Components {
		if places[i] = c.Stem; i < learned {
			continue
		}
		if c.Stem == places[c.SplitOff.Component-1] {
			places[i], back = fmt.Sprint("piece", c.Number), append(back, c)
		}
		send(places[i], passageOf(c.SplitOff.Component, c.SplitOff))
	}
	for _, c := range back {
		send(c.Stem, passageOf(c.Number, c.SplitOff))
	}
	if run.Model.Recounted && run.Tempo > 0 {
		flags = append(flags, "--tempo", fmt.Sprint(run.Tempo), "--metre", run.Metre)
	}
	if run.Output.Amended {
		flags = append(flags, amendingFlags(run.Output, run.Command)...)
	}
	if len(run.Output.Components) > 0 {
		flags = append(flags, "--components="+numberList(run.Output.Components))
	}
	if run.Output.Resynthesis {
		flags = append(flags, "--resynthesis")
	}
	return flags
}

// amendingFlags returns those that give the fresh results of a command these play-along tracks and this format.
func amendingFlags(out record.Output, command []string) (flags []string) {
	for _, list := range out.Minus {
		flags = append(flags, "--minus", list)
	}
	if len(out.Minus) > 0 && (out.Transpose != 0 || slices.Contains(command, "--transpose")) {
		flags = append(flags, "--transpose", strconv.Itoa(out.Transpose))
	}
	if out.Bits == 32 && !slices.Contains(command, "--format") && !slices.Contains(command, "--bits") {
		return flags
	}
	if out.Bits > 0 {
		flags = append(flags, "--bits", strconv.Itoa(out.Bits))
	}
	return append(flags, "--format", out.Format)
}

// numberList writes rising numbers as ParseNumbers reads them: 1,3,5-9.
func numberList(numbers []int) string {
	var items []string
	for len(numbers) > 0 {
		item, n := strconv.Itoa(numbers[0]), 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		if n > 1 {
			item += "-" + strconv.Itoa(numbers[n-1])
		}
		items, numbers = append(items, item), numbers[n:]
	}
	return strings.Join(items, ",")
}

// passageOf writes a component's passage as an item of a list.
func passageOf(component int, cut *record.Cut) string {
	return fmt.Sprintf("%d@%s-%s", component, strconv.FormatFloat(cut.From, 'f', -1, 64), strconv.FormatFloat(cut.To, 'f', -1, 64))
}
