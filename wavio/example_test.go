package wavio_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"separate/sound"
	"separate/wavio"
)

func Example() {
	var file bytes.Buffer
	w, err := wavio.NewWriter(&file, sound.Format{Rate: 44100, Channels: 2}, 3, wavio.Int16)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(w.Write([]float32{0, 0, 0.25, -0.25, 0.5, -0.5}), w.Close()); err != nil {
		log.Fatal(err)
	}

	r, err := wavio.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		log.Fatal(err)
	}
	last := make([]float32, r.Format().Channels)
	if err := r.ReadAt(last, r.Len()-1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Format().Rate, r.Len(), last)
	// Output: 44100 3 [0.5 -0.5]
}
