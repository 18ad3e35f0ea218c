package job

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"separate/internal/dump"
)

// anchored returns a run's command with absolute paths, so that it works in any directory.
func anchored(run *dump.Run) []string {
	words := slices.Clone(run.Command)
	for i := 1; i < len(words)-1; i++ {
		prefix, path := "", words[i]
		switch name, file, found := strings.Cut(path, "="); {
		case found && (words[i-1] == "--example" || words[i-1] == "--init"):
			prefix, path = name+"=", file
		case words[i-1] != "--score":
			continue
		}
		if run.Directory != "" && !filepath.IsAbs(path) && path != "-" && !strings.HasPrefix(path, "@") && !strings.HasPrefix(path, "-@") {
			words[i] = prefix + run.Directory + string(filepath.Separator) + path
		}
	}
	if len(words) > 1 && run.Input.Path != "" {
		words[len(words)-1] = run.Input.Path
	}
	return words
}

// regroupFlags returns the flags of separate regroup that give fresh results the
// stems and the tracks of a run, or nil if it has only the stems that were learned.
func regroupFlags(run *dump.Run) (flags []string) {
	if !run.Model.Regrouped && !run.Model.Renamed && len(run.Output.Minus)+len(run.Output.Components) == 0 && !run.Output.Resynthesis {
		return nil
	}
	send := func(stem, list string) {
		if stem == "" {
			flags = append(flags, "--drop", list)
		} else {
			flags = append(flags, "--stem", stem+"="+list)
		}
	}
	learned, whole := len(run.Components)-len(run.Cuts()), map[string][]int{}
	for _, c := range run.Components[:learned] {
		whole[c.Stem] = append(whole[c.Stem], c.Number)
	}
	names, _ := run.Grouping()
	for _, name := range append(names, "") {
		if whole[name] != nil {
			send(name, numberList(whole[name]))
		}
	}
	for _, c := range run.Components[learned:] {
		send(c.Stem, fmt.Sprintf("%d@%s-%s", c.SplitOff.Component, decimal(c.SplitOff.From), decimal(c.SplitOff.To)))
	}
	for _, list := range run.Output.Minus {
		flags = append(flags, "--minus", list)
	}
	if len(run.Output.Components) > 0 {
		flags = append(flags, "--components="+numberList(run.Output.Components))
	}
	if run.Output.Resynthesis {
		flags = append(flags, "--resynthesis")
	}
	return flags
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

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
