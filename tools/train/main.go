// Train makes the cases that the grouping network learns from, and scores the
// product on synthetic music. The script retrain runs it; see docs/training.md.
//
//	train cases MUSIC OUT FIRST LAST
//	train blind|examples|count|long MUSIC
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"runtime/debug"
	"strconv"
)

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(800)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 5 && args[0] == "cases" {
		first, errFirst := strconv.Atoi(args[3])
		last, errLast := strconv.Atoi(args[4])
		if err := errors.Join(errFirst, errLast); err != nil {
			return err
		}
		return writeCases(ctx, args[1], args[2], first, last)
	}
	if len(args) == 2 && trials[args[0]] != nil {
		return validate(ctx, trials[args[0]], args[1])
	}
	return errors.New("usage: train cases MUSIC OUT FIRST LAST, or train blind|examples|count|long MUSIC")
}
