package sorter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/matrix"
)

// planted draws an owner for each note, and noisy answers about the pairs. Note i < stems is in stem i.
func planted(t *rapid.T, stems int) (owner []int, c clustering) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	notes := stems * rapid.IntRange(4, 10).Draw(t, "notes a stem")
	c = clustering{same: matrix.New(notes, notes), settled: matrix.New(stems, 0)}
	for a := range notes {
		owner, c.weight = append(owner, a%stems), append(c.weight, 0.5+random.Float32())
		for b := range a + 1 {
			p := 0.15 * random.Float32()
			if owner[a] == owner[b] {
				p = 1 - 2*p
			}
			c.same.Col(a)[b], c.same.Col(b)[a] = p, p
		}
	}
	return owner, c
}

func likeliest(shares []float32) int { return slices.Index(shares, slices.Max(shares)) }

func TestClusteringFindsPlantedInstruments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		owner, c := planted(t, rapid.IntRange(2, 8).Draw(t, "stems"))
		shares := c.solve()
		for a := range owner {
			var total float64
			for _, share := range shares.Col(a) {
				total += float64(share)
			}
			if math.Abs(total-1) > 1e-5 {
				t.Fatalf("note %d has the shares %v", a, shares.Col(a))
			}
			for b := range a {
				if together := likeliest(shares.Col(a)) == likeliest(shares.Col(b)); together != (owner[a] == owner[b]) {
					t.Fatalf("notes %d and %d: together is %v", a, b, together)
				}
			}
		}
	})
}

func TestSettledNotesNameTheStems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stems := rapid.IntRange(2, 6).Draw(t, "stems")
		owner, c := planted(t, stems)
		// The last notes are one of each stem. With one left out, its stem is the one that remains.
		c.settled = matrix.New(stems, stems-rapid.IntRange(0, 1).Draw(t, "left out"))
		for n := range c.settled.Cols {
			c.settled.Col(n)[owner[len(owner)-c.settled.Cols+n]] = 1
		}
		shares := c.solve()
		for n, want := range owner {
			if got := likeliest(shares.Col(n)); got != want {
				t.Fatalf("note %d went to stem %d, not %d", n, got, want)
			}
		}
	})
}

func TestAStemTooManyIsGivenBackToTheSettledNotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stems := rapid.IntRange(3, 6).Draw(t, "stems")
		owner, c := planted(t, stems)
		// The last note is settled in the first stem, and the owner of the first note is its other hand.
		last := len(owner) - 1
		for a := range owner {
			for b := range owner {
				if owner[a] == 0 && owner[b] == owner[last] {
					c.same.Col(a)[b], c.same.Col(b)[a] = 0.7, 0.7
				}
			}
		}
		c.settled = matrix.New(stems, 1)
		shares := matrix.New(stems, len(owner))
		for n := range owner {
			shares.Col(n)[(owner[n]+1)%stems] = 1
		}
		c.rejoin(shares, 1)
		for n := range owner {
			want := (owner[n] + 1) % stems
			if owner[n] == 0 {
				want = 0
			}
			if shares.Col(n)[want] != 1 {
				t.Fatalf("note %d has the shares %v, and belongs in stem %d", n, shares.Col(n), want)
			}
		}
	})
}

func TestAnInstrumentThatDoesNotPlayIsGivenNoStem(t *testing.T) {
	c := clustering{same: matrix.Filled(3, 3, 0.1), weight: []float32{1, 1, 1}, settled: matrix.New(2, 1)}
	shares := &matrix.Matrix{Rows: 2, Cols: 3, Data: []float32{1, 0, 0, 1, 1, 0}}
	if c.rejoin(shares, 1); shares.Col(1)[1] != 1 {
		t.Errorf("a note that is unlike the settled one has the shares %v", shares.Col(1))
	}
}
