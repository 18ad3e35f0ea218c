package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/inconshreveable/mousetrap"
	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"separate"
	"separate/cmd/separate/internal/serve"
	"separate/internal/usage"
)

func newServeCommand() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "serve [flags] [DIR]",
		Short: "Separate and correct recordings in your browser",
		Long: `Open a page in your browser that takes recordings and shows their results.
The results go to DIR, by default separated. Only this computer can reach the page.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := cmd.Root().Flag("out").DefValue
			if len(args) > 0 {
				dir = args[0]
			}
			if len(args) > 1 || dir == "" {
				return usage.Errorf("give one folder for the results, or none")
			}
			server, err := serve.Listen(dir, runForPage)
			if err != nil {
				return err
			}
			say(cmd.OutOrStdout(), "%s", server.URL())
			say(cmd.ErrOrStderr(), "The page at this address works until you press Ctrl-C or close this window. Results go to %s.", dir)
			if !noBrowser {
				go openBrowser(cmd, server.URL())
			}
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return cmd
}

// serveOnDoubleClick makes serve the command of a program that Windows' Explorer has started without arguments.
func serveOnDoubleClick(root *cobra.Command) {
	cobra.MousetrapHelpText = "" // which would send the user to a terminal
	if len(os.Args) == 1 && mousetrap.StartedByExplorer() {
		root.SetArgs([]string{"serve"})
	}
}

func openBrowser(cmd *cobra.Command, url string) {
	if err := browser.OpenURL(url); err != nil {
		say(cmd.ErrOrStderr(), "separate: warning: no browser opened (%v): paste the address into one", err)
	}
}

// progressKey is the key, in a command's context, of a function that is told of its progress.
type progressKey struct{}

// runForPage is a [serve.Command]. It gives the arguments to the same parser as a terminal does.
func runForPage(ctx context.Context, args []string, stderr io.Writer, progress func(separate.Progress)) (string, bool) {
	var stdout bytes.Buffer
	cmd := newRootCommand()
	cmd.SetArgs(slices.Insert(args, len(args)-2, "--json")) // before "--" and the path
	cmd.SetOut(&stdout)
	cmd.SetErr(stderr)
	ended, err := cmd.ExecuteContextC(context.WithValue(ctx, progressKey{}, progress))
	var printed summary
	if err == nil {
		err = json.Unmarshal(stdout.Bytes(), &printed)
	}
	if exitStatus(ended, err) != 0 {
		return "", false
	}
	return printed.Results[0].Folder, true
}
