package recipe

import (
	"os"
	"testing"
)

func TestASpillIsTheSameInMemoryAndInAFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	for _, most := range []int64{8, 7} {
		s, err := newSpill(8, most)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, 5)
		_, errWrite := s.WriteAt([]byte("ab"), 4)
		_, errRead := s.ReadAt(got, 3)
		if err := s.Close(); err != nil || errWrite != nil || errRead != nil || string(got) != "\x00ab\x00\x00" {
			t.Errorf("with room for %d bytes: %q, %v, %v, %v", most, got, errWrite, errRead, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
