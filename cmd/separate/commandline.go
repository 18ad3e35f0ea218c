package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandLine returns the command with the flags that were given, less those
// that leave the results as they are.
func commandLine(cmd *cobra.Command) []string {
	words := []string{cmd.Name()}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		name, text := "--"+f.Name, f.Value.String()
		if list, ok := f.Value.(*parsed[string]); ok && f.Name == "components" {
			text = *list.value
		}
		switch values, isRepeated := f.Value.(*repeated); {
		case slices.Contains([]string{"out", "json", "verbose", "skip-done"}, f.Name):
		case isRepeated:
			for _, text := range values.texts {
				if f.Name == "stems" && !hasName(text) {
					words = append(words, "-k", text)
				} else {
					words = append(words, name, text)
				}
			}
		case f.NoOptDefVal == "":
			words = append(words, name, text)
		case f.NoOptDefVal == text:
			words = append(words, name)
		default:
			words = append(words, fmt.Sprintf("%s=%s", name, text))
		}
	})
	return words
}
