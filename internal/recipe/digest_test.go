package recipe

import (
	"slices"
	"testing"
)

func TestTheDigestCoversWhatIsRare(t *testing.T) {
	contents := slices.Repeat([][]float32{{9, 9, 0}}, 50)
	contents[47] = []float32{4, 4, 2}
	if got := covering(contents, 5); !slices.Contains(got, 47) || len(got) != 5 {
		t.Errorf("picked %v", got)
	}
}
