package align

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"separate/audiofile"
	"separate/internal/perform"
	"separate/score"
	"separate/sound"
)

func mustAlign(t *testing.T, mix sound.Source, s *score.Score) *Alignment {
	t.Helper()
	a, err := Align(t.Context(), mix, s)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// onTime returns the share of the played notes that the aligned score starts within 60 ms.
func onTime(played, aligned *score.Score, semitones int) float64 {
	found := 0
	for p, part := range played.Parts {
		for _, n := range part.Notes {
			if slices.ContainsFunc(aligned.Parts[p].Notes, func(a score.Note) bool {
				return a.Pitch == n.Pitch+semitones && math.Abs(a.Start-n.Start) < 0.06
			}) {
				found++
			}
		}
	}
	return float64(found) / float64(played.Len())
}

func TestAlignFollowsThePerformance(t *testing.T) {
	piece := perform.Compose(1, 12)
	rubato := retimed(piece, func(t float64) float64 { return t + 0.3*math.Sin(t) })
	for name, c := range map[string]struct {
		written, played *score.Score
		semitones       float64
	}{
		"rubato":           {piece, rubato, 0},
		"twice as fast":    {retimed(piece, func(t float64) float64 { return 2 * t }), piece, 0},
		"half as fast":     {retimed(piece, func(t float64) float64 { return t / 2 }), piece, 0},
		"leading silence":  {piece, excerpt(rubato, 0, 20, 5), 0},
		"late score":       {excerpt(piece, 0, 20, 30), rubato, 0},
		"late at the end":  {perform.Compose(2, 60), retimed(perform.Compose(2, 60), func(t float64) float64 { return t + 0.3*max(0, t-56) }), 0},
		"baroque pitch":    {piece, rubato, -1.1},
		"sharp, a fourth":  {piece, rubato, 5.35},
		"an octave down":   {piece, rubato, -12},
		"passage of piece": {perform.Compose(2, 60), excerpt(perform.Compose(2, 60), 30, 38, 0), 0},
		"repeat":           {piece, joined(excerpt(piece, 0, 6, 0), excerpt(piece, 0, 20, 6)), 0},
		"cut":              {perform.Compose(2, 20), joined(excerpt(perform.Compose(2, 20), 0, 6, 0), excerpt(perform.Compose(2, 20), 14, 30, 6)), 0},
	} {
		t.Run(name, func(t *testing.T) {
			mix, _ := perform.Play(c.played, c.semitones)
			a := mustAlign(t, mix, c.written)
			if got := float64(a.Transposition) + a.Tuning; math.Abs(got-c.semitones) > 0.05 {
				t.Errorf("heard %.2f semitones, want %v", got, c.semitones)
			}
			if share := onTime(c.played, a.Score, a.Transposition); share < 0.93 || a.Score.Len() > c.played.Len()+6 {
				t.Errorf("%.0f%% of %d notes are on time, among %d", 100*share, c.played.Len(), a.Score.Len())
			}
			if !a.Fits(false) || a.Kept || a.Unscored > 0.5 {
				t.Errorf("got %+v", a)
			}
		})
	}
}

func TestAlignedScoreKeepsItsTimes(t *testing.T) {
	piece := perform.Compose(3, 8)
	mix, _ := perform.Play(piece, 0)
	if a := mustAlign(t, mix, piece); !a.Kept || !reflect.DeepEqual(a.Score, piece) {
		t.Errorf("the score changed: %+v", a)
	}
}

func TestScoreOfAPassageLeavesTheRestUnscored(t *testing.T) {
	piece := perform.Compose(4, 18)
	mix, _ := perform.Play(piece, 0)
	a := mustAlign(t, mix, excerpt(piece, 8, 14, 0))
	if share := onTime(excerpt(piece, 8, 14, 8), a.Score, 0); share < 0.9 || !a.Fits(false) {
		t.Errorf("%.0f%% of the notes are on time: %+v", 100*share, a)
	}
}

func TestAnotherPieceDoesNotFit(t *testing.T) {
	mix, _ := perform.Play(perform.Compose(5, 12), 0)
	for seed := range uint64(3) {
		if a := mustAlign(t, mix, perform.Compose(10+seed, 12)); a.Fits(false) {
			t.Errorf("piece %d fits: %+v", seed, a)
		}
	}
}

func TestAlignStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	mix, _ := perform.Play(perform.Compose(1, 1), 0)
	if _, err := Align(ctx, mix, perform.Compose(1, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func retimed(s *score.Score, time func(float64) float64) *score.Score {
	return s.Map(func(n score.Note) score.Note {
		n.Start, n.End = time(n.Start), time(n.End)
		return n
	})
}

// excerpt returns the notes between two times, moved to begin at a third.
func excerpt(s *score.Score, from, to, at float64) *score.Score {
	return retimed(within(s, func(n score.Note) score.Note { return n }, from, to), func(t float64) float64 { return t - from + at })
}

func joined(a, b *score.Score) *score.Score {
	both := a.Map(func(n score.Note) score.Note { return n })
	for p := range both.Parts {
		both.Parts[p].Notes = append(both.Parts[p].Notes, b.Parts[p].Notes...)
	}
	return both
}

func TestAScoreOfDrumsAloneIsJudgedByItsRhythm(t *testing.T) {
	written, err := score.ReadFile("../../testdata/score.mid")
	if err != nil {
		t.Fatal(err)
	}
	drums := &score.Score{Parts: []score.Part{written.Parts[written.Index("drums")]}}
	mix, err := audiofile.Open(t.Context(), "../../testdata/stems/drums.wav")
	if err != nil {
		t.Fatal(err)
	}
	defer mix.Close()
	if a := mustAlign(t, mix, drums); !a.Fits(false) || !a.Kept {
		t.Errorf("its own recording: got %+v", a)
	}
	held, _ := perform.Play(&score.Score{Parts: []score.Part{{Name: "a", Notes: []score.Note{{End: 10, Pitch: 60}}}}}, 0)
	if a := mustAlign(t, held, drums); a.Fits(true) {
		t.Errorf("a held note: got %+v", a)
	}
}

func TestBeatsKeyAndProgramsFollowThePerformance(t *testing.T) {
	piece := perform.Compose(1, 12)
	piece.Key, piece.Parts[0].Program = score.KeyOn(0, score.Major), 74
	for i := range 22 {
		piece.Beats = append(piece.Beats, score.Beat{Seconds: float64(i) / 2, Number: i%3 + 1, Metre: score.Metre{Count: 3, Unit: 4}})
	}
	rubato := func(t float64) float64 { return t + 0.3*math.Sin(t) }
	mix, _ := perform.Play(retimed(piece, rubato), 2)
	got := mustAlign(t, mix, piece).Score
	if got.Key.String() != "D major" || got.Parts[0].Program != 74 || len(got.Beats) != len(piece.Beats) {
		t.Fatalf("got %v, program %d and the beats %v", got.Key, got.Parts[0].Program, got.Beats)
	}
	for i, b := range piece.Beats {
		if math.Abs(got.Beats[i].Seconds-rubato(b.Seconds)) > 0.1 || got.Beats[i].Number != b.Number {
			t.Errorf("beat %+v is played at %.2f s, and was found as %+v", b, rubato(b.Seconds), got.Beats[i])
		}
	}
}
