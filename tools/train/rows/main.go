// Rows turns sounds into what the transcriber hears, through the product's own code, for music/transcribed.py.
//
// For each sound it reads the rate and the length (int32) and the samples of one channel (float32),
// and writes the number of frames (int32) and their rows (float32).
package main

import (
	"encoding/binary"
	"errors"
	"io"
	"log"
	"os"

	"separate/internal/transcriber"
	"separate/sound"
)

func main() {
	log.SetFlags(0)
	for {
		switch err := answer(os.Stdin, os.Stdout); {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			log.Fatal(err)
		}
	}
}

func answer(r io.Reader, w io.Writer) error {
	var head struct{ Rate, Length int32 }
	if err := binary.Read(r, binary.NativeEndian, &head); err != nil {
		return err
	}
	samples := make([]float32, head.Length)
	if err := binary.Read(r, binary.NativeEndian, samples); err != nil {
		return err
	}
	spec, err := transcriber.NewSpectrogram(sound.NewBuffer(sound.Format{Rate: int(head.Rate), Channels: 1}, samples), 0)
	if err != nil {
		return err
	}
	rows, err := spec.Read(0, spec.Frames())
	if err != nil {
		return err
	}
	return errors.Join(binary.Write(w, binary.NativeEndian, int32(rows.Cols)), binary.Write(w, binary.NativeEndian, rows.Data))
}
