// Train mixes the rendered music into what the networks learn from, through the product's
// own features. The script retrain runs it; see docs/training.md.
//
//	train clips MUSIC SEED
//	train cases MUSIC FIRST LAST FOLDER
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"runtime/debug"
	"strconv"
)

var errUsage = errors.New("usage: train clips MUSIC SEED, or train cases MUSIC FIRST LAST FOLDER")

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(200)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errUsage
	}
	first, err := strconv.Atoi(args[2])
	if err != nil {
		return errUsage
	}
	l, err := openLibrary(args[1])
	if err != nil {
		return err
	}
	switch {
	case args[0] == "clips" && len(args) == 3:
		return writeClips(os.Stdout, l, first)
	case args[0] == "cases" && len(args) == 5:
		if last, err := strconv.Atoi(args[3]); err == nil {
			return writeCases(context.Background(), l, args[4], first, last)
		}
	}
	return errUsage
}
