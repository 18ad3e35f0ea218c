// Separate splits recordings into stems by non-negative matrix factorisation.
//
//	separate -k 3 mix.wav
//
// Run "separate --help" for the flags and the other commands.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate/internal/usage"
)

// The exit statuses, besides 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

// memoryLimit makes the collector work harder before garbage takes the process
// past 1 GB. A job that needs more still gets it.
const memoryLimit = 750<<20 + ballastSize

// The collector runs when the garbage is a share of the heap. Matrices hold no pointers, so that share can
// be small. The ballast is never touched and takes no memory, but spares a small heap hundreds of collections.
const garbagePercent, ballastSize = 9, 160 << 20

var ballast []byte //nolint:unused // see above

func main() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		debug.SetMemoryLimit(memoryLimit)
		debug.SetGCPercent(garbagePercent)
		ballast = make([]byte, ballastSize)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	root := newRootCommand()
	serveOnDoubleClick(root)
	os.Exit(exitStatus(root.ExecuteContextC(ctx)))
}

// exitStatus prints a command's error, in one line.
func exitStatus(cmd *cobra.Command, err error) int {
	stderr := cmd.ErrOrStderr()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		say(stderr, "separate: interrupted; earlier results are as they were")
	case isUsage(err):
		say(stderr, "separate: %v (see %s --help)", err, cmd.CommandPath())
		return exitUsage
	case !errors.Is(err, errReported):
		say(stderr, "separate: %v", err)
	}
	return exitFailed
}

// errReported is a failure that the user has been told of.
var errReported = errors.New("failed")

// isUsage reports whether the command line is to blame for an error.
func isUsage(err error) bool { return errors.As(err, &usage.Error{}) }

// flagError words the flag parser's errors as ours.
func flagError(_ *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		name := "--" + invalid.GetFlag().Name
		if short := invalid.GetFlag().Shorthand; short != "" {
			name = "-" + short
		}
		return usage.Errorf("%s %q: %w", name, invalid.GetValue(), invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && len(unknown.GetSpecifiedShortnames()) > 1 {
		return usage.Errorf("%w; a long flag takes two dashes, and a file's name ./ before a dash", err)
	}
	return usage.Mark(err)
}

// oneArgument checks that a command got one argument, which what describes.
func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usage.Errorf("give %s, not %d arguments", what, len(args))
		}
		return nil
	}
}

// release is set by the linker in a release build.
var release string

// version returns the release, or else what the Go tools know of the source.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
