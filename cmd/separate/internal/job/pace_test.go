package job

import (
	"path/filepath"
	"slices"
	"testing"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/record"
)

func TestProgressGoesOnceFromStartToEnd(t *testing.T) {
	for _, o := range []separate.Options{{Rank: 3}, {Stems: 2}, {Names: []string{"drums"}, Stems: 3}} {
		s := &Settings{Root: t.TempDir(), Options: o, Passage: Span{To: 3}, Output: Output{Output: record.Output{Format: "wav", PictureFormat: "png"}}}
		j, err := Open(t.Context(), filepath.Join("..", "..", "..", "..", "testdata", "mix.wav"), s, outdir.ByFile)
		if err != nil {
			t.Fatal(err)
		}
		var done []int
		j.Progress = func(p separate.Progress) { done = append(done, 100*p.Done/p.Total) }
		_, err = j.Separate(t.Context())
		if closed := j.Close(); err != nil || closed != nil {
			t.Fatal(err, closed)
		}
		if !slices.IsSorted(done) || done[0] > 20 || done[len(done)-1] != 100 {
			t.Errorf("%+v: the percentages are %v", o, slices.Compact(done))
		}
	}
}
