// Train mixes the rendered music into what the networks learn from. The script retrain runs it; see docs/training.md.
//
//	train clips MUSIC SEED
package main

import (
	"bufio"
	"errors"
	"log"
	"os"
	"runtime/debug"
	"strconv"
)

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(200)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 3 && args[0] == "clips" {
		seed, err := strconv.Atoi(args[2])
		if err != nil {
			return err
		}
		l, err := openLibrary(args[1])
		if err != nil {
			return err
		}
		return writeClips(bufio.NewWriterSize(os.Stdout, 1<<20), l, seed)
	}
	return errors.New("usage: train clips MUSIC SEED")
}
