package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// groupKey is the annotation that holds a flag's heading in the help.
const groupKey = "group"

// addGroup adds the flags that define defines to a command, under a heading of
// its help. Headings and flags are listed in the order in which they are added.
func addGroup(cmd *cobra.Command, heading string, define func(*pflag.FlagSet)) {
	group := newFlagSet()
	define(group)
	group.VisitAll(func(f *pflag.Flag) {
		if f.Annotations == nil {
			f.Annotations = map[string][]string{}
		}
		f.Annotations[groupKey] = []string{heading}
	})
	cmd.Flags().SortFlags = false
	cmd.Flags().AddFlagSet(group)
}

func newFlagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	return set
}

const usageTemplate = `Usage:
  {{.UseLine}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}{{flagGroups .}}{{if .HasAvailableSubCommands}}

Other commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}
`

// flagGroups lists a command's flags under their headings.
func flagGroups(cmd *cobra.Command) string {
	var headings []string
	lines := map[string]string{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		heading := "Flags"
		if group := f.Annotations[groupKey]; group != nil {
			heading = group[0]
		}
		if lines[heading] == "" {
			headings = append(headings, heading)
		}
		lines[heading] += "\n" + flagLine(f)
	})
	var text strings.Builder
	for _, heading := range headings {
		text.WriteString("\n\n" + heading + ":" + lines[heading])
	}
	return text.String()
}

// flagLine describes a flag. The word in backquotes in its usage names its
// value; before a colon at the start, it does nothing else.
func flagLine(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	usage = strings.TrimPrefix(usage, value+": ")
	short, long := "", "--"+f.Name
	if f.Shorthand != "" {
		short = "-" + f.Shorthand + ","
	}
	switch {
	case value == "":
	case f.NoOptDefVal != "":
		long += "[=" + value + "]"
	default:
		long += " " + value
	}
	switch f.DefValue {
	case "", "0", "false", "[]":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("  %3s %-20s %s", short, long, usage)
}
