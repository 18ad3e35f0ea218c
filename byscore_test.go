package separate_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/internal/perform"
	_ "separate/internal/seeded"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// trio returns the mix in testdata, its score, and a reader of the other files there.
func trio(t *testing.T) (*sound.Buffer, *score.Score, func(name string) *sound.Buffer) {
	t.Helper()
	load := func(name string) *sound.Buffer { return mustLoad(t, "testdata/"+name+".wav") }
	s, err := score.ReadFile("testdata/score.mid")
	if err != nil {
		t.Fatal(err)
	}
	return load("mix"), s, load
}

func TestScoreSeparatesTheTrio(t *testing.T) {
	mix, s, load := trio(t)
	slowAndLow := s.Map(func(n score.Note) score.Note {
		n.Start, n.End = 1+1.2*n.Start, 1+1.2*n.End
		if !n.Drum {
			n.Pitch -= 2
		}
		return n
	})
	examples := []separate.Example{{Name: "FLUTE", Source: timesGain(load("examples/flute"), 1e-8)}, {Name: "drums", Source: load("examples/drums")}}
	for name, c := range map[string]struct {
		options separate.Options
		warning string
	}{
		"as played":     {separate.Options{Score: s}, ""},
		"as written":    {separate.Options{Score: slowAndLow}, "the recording is +2 semitones from the score, which was transposed to match"},
		"with examples": {separate.Options{Score: s, Examples: examples}, ""},
	} {
		m := mustLearn(t, mix, c.options)
		if got := strings.Join(m.Warnings, "; "); got != c.warning || !slices.Equal(m.Names, s.Names()) {
			t.Errorf("%s: stems %q with the warnings %q", name, m.Names, got)
		}
		for i, stem := range mustRender(t, m, mix) {
			wantClose(t, name+", "+m.Names[i], stem, load("stems/"+strings.ToLower(m.Names[i])), -8)
		}
	}
}

func TestScoreWarnings(t *testing.T) {
	mix, s, _ := trio(t)
	backwards := s.Map(func(n score.Note) score.Note {
		n.Start, n.End, n.Pitch = 10-n.End, 10-n.Start, 127-n.Pitch
		return n
	})
	late := &score.Score{Parts: append(slices.Clone(s.Parts), score.Part{Name: "harp", Notes: []score.Note{{Start: 30, End: 31, Pitch: 61}}})}
	for want, written := range map[string]*score.Score{"does not seem to be this piece": backwards, `"harp" does not play`: late} {
		m := mustLearn(t, mix, separate.Options{Score: written, Fit: nmf.Settings{Iterations: 1}})
		if !strings.Contains(strings.Join(m.Warnings, "; "), want) {
			t.Errorf("got %q, want %q", m.Warnings, want)
		}
	}
}

func TestWhatTheScoreLeavesOutGetsAStem(t *testing.T) {
	piece := perform.Compose(4, 7)
	mix, _ := perform.Play(piece, 0)
	mix.Samples = append(mix.Samples, pulsedTone(6*toneRate, 1245, 0)...)
	m := mustLearn(t, mix, separate.Options{Score: piece, Fit: nmf.Settings{Iterations: 4}})
	if !slices.Equal(m.Names, []string{"high", "low", "rest"}) || len(m.Warnings) > 0 {
		t.Fatalf("the stems %q, with the warnings %q", m.Names, m.Warnings)
	}
	end := func(b *sound.Buffer) *sound.Buffer { return panned(b.Samples[len(b.Samples)*3/4:], 1) }
	wantClose(t, "the rest, after the score's end", end(mustRender(t, m, mix)[2]), end(mix), -20)
}

func TestLongNotesGetALongerWindow(t *testing.T) {
	for _, c := range []struct {
		seconds float64
		drum    bool
		given   int
		times   int // the usual size
	}{{1, false, 0, 2}, {0.2, false, 0, 1}, {1, true, 0, 1}, {1, false, stft.Default(toneRate).Size, 1}} {
		piece := &score.Score{Parts: []score.Part{{Name: "high"}, {Name: "low"}}}
		for i := range int(4 / c.seconds) {
			from := c.seconds * float64(i)
			for part, key := range []int{72 + i%5, 48 - i%3} {
				piece.Parts[part].Notes = append(piece.Parts[part].Notes, score.Note{Start: from, End: from + c.seconds, Pitch: key})
			}
		}
		mix, _ := perform.Play(piece, 0)
		piece.Parts[1].Notes[0].Drum = c.drum
		m := mustLearn(t, mix, separate.Options{Score: piece, STFT: stft.Settings{Size: c.given}, Fit: nmf.Settings{Iterations: 2}})
		if want := c.times * stft.Default(toneRate).Size; m.STFT.Size != want {
			t.Errorf("%+v: the window has %d samples, want %d", c, m.STFT.Size, want)
		}
		wantClose(t, "the sum", mixOf(mustRender(t, m, mix)...), mix, -100)
	}
}

func TestScoreRefusals(t *testing.T) {
	mix, notes := panned(pulsedTone(4000, 220, 1), 1), []score.Note{{End: 1, Pitch: 57}}
	s := &score.Score{Parts: []score.Part{{Name: "a", Notes: notes}, {Name: "b", Notes: notes}}}
	for want, o := range map[string]separate.Options{
		"no notes":             {Score: &score.Score{}},
		"or 3 with one":        {Score: s, Stems: 4},
		"rank of 1 is too low": {Score: s, Rank: 1},
		"no part of the score": {Score: s, Examples: []separate.Example{{Name: "c", Source: mix}}},
	} {
		if _, err := separate.Learn(t.Context(), mix, o); !errors.As(err, new(separate.OptionError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	silent := separate.Options{Score: s, Examples: []separate.Example{{Name: "a", Source: timesGain(mix, 0)}}}
	if _, err := separate.Learn(t.Context(), mix, silent); err == nil || !strings.Contains(err.Error(), "silent") {
		t.Errorf("got %v for a silent example", err)
	}
}

func anyScore(t *rapid.T) *score.Score {
	note := rapid.Custom(func(t *rapid.T) score.Note {
		start := rapid.Float64Range(-1, 2).Draw(t, "start")
		return score.Note{
			Start: start, End: start + rapid.Float64Range(0, 1).Draw(t, "length"),
			Pitch: rapid.IntRange(0, 127).Draw(t, "pitch"), Drum: rapid.Bool().Draw(t, "drum"),
		}
	})
	s := &score.Score{}
	for _, name := range []string{"rest", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "parts")] {
		s.Parts = append(s.Parts, score.Part{Name: name, Notes: rapid.SliceOfN(note, 1, 4).Draw(t, "notes")})
	}
	return s
}

func TestAnyScoreGivesStemsThatAddUpAtAnyLevelOnAnyThreads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mix, o := oddMix(t), separate.Options{
			Score: anyScore(t),
			Rank:  rapid.SampledFrom([]int{0, 3}).Draw(t, "rank"),
			Power: rapid.SampledFrom([]float64{1, 2}).Draw(t, "power"),
			STFT:  stft.Settings{Size: rapid.SampledFrom([]int{4, 64, 512}).Draw(t, "size")},
			Fit: nmf.Settings{
				Iterations: rapid.IntRange(1, 4).Draw(t, "iterations"),
				Divergence: rapid.SampledFrom([]nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean}).Draw(t, "divergence"),
			},
		}
		stems := separateOn(t, 1, mix, o)
		wantClose(t, "the sum", mixOf(stems...), mix, -80)
		level := math.Ldexp(1, -16)
		for i, quiet := range separateOn(t, 3, timesGain(mix, level), o) {
			if e := errorDB(timesGain(quiet, 1/level), stems[i], mix); !(e < -60) {
				t.Fatalf("stem %d differs by %.1f dB", i, e)
			}
		}
	})
}

func TestThreadsDoNotChangeTheStemsOfAScore(t *testing.T) {
	mix, s, _ := trio(t)
	o := separate.Options{Score: s, Rank: 20, Fit: nmf.Settings{Iterations: 4}}
	if !slices.EqualFunc(separateOn(t, 1, mix, o), separateOn(t, 3, mix, o), sameSamples) {
		t.Error("one thread and three give different stems")
	}
}
