package separate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"separate"
	"separate/audiofile"
	"separate/sound"
)

// separateFile writes the stems of three instruments, as "separate -k 3" does, and saves their model.
func separateFile(ctx context.Context, path, dir string) error {
	mix, err := audiofile.Open(ctx, path)
	if err != nil {
		return err
	}
	defer mix.Close()
	model, err := separate.Learn(ctx, mix, separate.Options{Stems: 3})
	if err != nil {
		return err
	}
	return errors.Join(model.WriteStems(ctx, mix, dir), model.Save(dir))
}

func Example_files() {
	dir, err := os.MkdirTemp("", "stems")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	fmt.Println(separateFile(context.Background(), "testdata/mix.wav", dir))
	if model, err := separate.Load(dir); err == nil { // or a folder that the command wrote
		fmt.Println(model.Names)
	}
	// Output:
	// <nil>
	// [stem1 stem2 stem3]
}

// The textbook recipe finds the three notes of a mix. Options{Stems: 3} would
// look for three instruments instead.
func Example() {
	ctx := context.Background()
	mix := mixOf(threeTones(40_000)...) // any sound.Source, such as an open audio file

	model, err := separate.Learn(ctx, mix, separate.Options{Rank: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range model.Describe() {
		fmt.Println(model.Names[c.Stem], c.Note)
	}

	low := sound.NewBuffer(mix.Format(), nil)
	if err := model.Render(ctx, mix, []sound.Writer{low, nil, nil}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sound.Seconds(low), "s")
	// Output:
	// stem1 A3
	// stem2 C#5
	// stem3 G5
	// 5 s
}

func ExampleModel_Regroup() {
	model, err := separate.Learn(context.Background(), mixOf(threeTones(40_000)...), separate.Options{Rank: 3})
	if err != nil {
		log.Fatal(err)
	}
	model, err = model.Regroup(separate.Rename("stem1", "bass"), separate.Merge([]string{"stem2", "stem3"}, "tune"))
	if err != nil {
		log.Fatal(err)
	}
	for stem, name := range model.Names {
		fmt.Println(name, model.Components(stem))
	}
	// Output:
	// bass [0]
	// tune [1 2]
}
