package audiofile_test

import (
	"context"
	"fmt"
	"log"

	"separate/audiofile"
	"separate/sound"
)

func ExampleOpen() {
	mix, err := audiofile.Open(context.Background(), "../testdata/mix.wav")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = mix.Close() }()
	fmt.Println(mix.Format().Channels, "channels,", sound.Seconds(mix), "seconds")
	// Output: 2 channels, 10 seconds
}
