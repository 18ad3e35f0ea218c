package job

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"separate"
	"separate/nmf"
	"separate/record"
	"separate/score"
	"separate/stft"
)

func TestParseSource(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.wav", "live@home.wav", "b", "b@1-2"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string][2]string{
		"a.wav": {"a.wav", ""}, "a.wav@1-2": {"a.wav", "1-2"}, "@1-2": {"", "1-2"}, "b@1-2": {"b@1-2", ""},
		"live@home.wav": {"live@home.wav", ""}, "live@home.wav@3-": {"live@home.wav", "3-"}, "b@x@y": {"b", "x@y"},
	} {
		if got := ParseSource(source); got != (Source{want[0], want[1]}) {
			t.Errorf("%q: got %#v, want %q", source, got, want)
		}
	}
}

// afterRegrouping applies words such as a=1,2 (or =3, to drop) to six components in
// the stems a, b and c, and lists the result.
func afterRegrouping(words string) string {
	m := &separate.Model{
		STFT: stft.Settings{Size: 4, Hop: 1}, Rate: 8000, Gain: 1, Power: 1, MaskPower: 1, Lags: 1,
		W: nmf.NewMatrix(3, 6), H: nmf.NewMatrix(6, 1), Stem: []int{0, 0, 1, 1, 2, 2}, Names: []string{"a", "b", "c"},
	}
	var g Regrouping
	for word := range strings.FieldsSeq(words) {
		name, list, _ := strings.Cut(word, "=")
		g.Stems = append(g.Stems, Assignment{name, list})
	}
	changes, err := g.changes(new(m.Record(record.Run{})), func(string) {})
	if err == nil {
		m, err = m.Regroup(changes...)
	}
	if err != nil {
		return err.Error()
	}
	var out []string
	for stem, name := range m.Names {
		for _, c := range m.Components(stem) {
			name += fmt.Sprint(c + 1)
		}
		out = append(out, name)
	}
	return strings.Join(out, " ")
}

func TestRegroupingLists(t *testing.T) {
	for words, want := range map[string]string{
		"":              "a12 b34 c56",
		"a=3":           "a123 b4 c56",
		"a=3-4":         "a1234 c56",
		"x=2,5":         "a1 b34 c6 x25",
		"x=b":           "a12 x34 c56",
		"B=b":           "a12 B34 c56",
		"x=c,a":         "x1256 b34",
		"c=A":           "b34 c1256",
		"a=b b=a":       "a34 b12 c56",
		"x=a a=b":       "a34 c56 x12",
		"x=a b=1":       "x2 b134 c56",
		"x=1 X=3":       "a2 b4 c56 x13",
		"=b =1":         "a2 c56",
		"=a c=2":        "b34 c256",
		"a=1 b=1":       "component 1 is sent to two places: keep it in one list",
		"x=a =a":        "a is sent to two places: keep it in one list",
		"a=0":           "0 is out of range: the numbers go from 1 to 6",
		"a=1-999999999": "1-999999999 is out of range: the numbers go from 1 to 6",
		"a=5-3":         "the range 5-3 runs backwards: put the lower number first",
		"a=z":           `there is no stem named "z": the stems are a, b, c`,
		"=1-6":          "no stem would be left: keep at least one component",
	} {
		if got := afterRegrouping(words); got != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}

func TestTheTracksAreCountedBeforeTheFit(t *testing.T) {
	all := Output{AllComponents: true}
	for want, got := range map[int]int{
		1:  Output{}.tracksFor(0, 0),
		6:  all.tracksFor(3, 3),
		63: all.tracksFor(3, 0),
		7:  Output{Output: record.Output{Resynthesis: true, Components: []int{4, 9}}}.tracksFor(2, 30),
	} {
		if got != want {
			t.Errorf("%d tracks, want %d", got, want)
		}
	}
}

func TestDistances(t *testing.T) {
	// Magnitudes 3, 4 against 6, 4: 25/9 of the error's energy; 6.02 and 0 dB apart.
	snr, logDistance := distances([]float32{9, 16}, []float32{36, 16}, 2)
	if math.Abs(snr-4.437) > 1e-3 || math.Abs(logDistance-4.257) > 1e-3 {
		t.Errorf("got %v and %v dB", snr, logDistance)
	}
	if snr, logDistance = distances([]float32{0, 1}, []float32{0, 1}, 1); snr != rangeDB || logDistance != 0 {
		t.Errorf("a perfect fit has %v and %v dB", snr, logDistance)
	}
}

func TestFingerprintFollowsContent(t *testing.T) {
	withNote := func(pitch int) func(*Settings) {
		return func(s *Settings) {
			s.Options.Score = &score.Score{Parts: []score.Part{{Notes: []score.Note{{Pitch: pitch}}}}}
		}
	}
	withStart := func(value float32) func(*Settings) {
		return func(s *Settings) { s.Options.Fit.W = &nmf.Matrix{Rows: 1, Cols: 1, Data: []float32{value}} }
	}
	withExample := func(hash string, to float64) func(*Settings) {
		return func(s *Settings) { s.Examples = []*Example{{hash: hash, span: Span{To: to}}} }
	}
	seen := map[string]int{}
	for i, change := range []func(*Settings){
		func(*Settings) {},
		func(s *Settings) { s.Options.Stems = 2 },
		func(s *Settings) { s.Options.Fit.Divergence = nmf.IS },
		func(s *Settings) { s.Passage.From = 1 },
		func(s *Settings) { s.Output.Bits = 16 },
		withNote(60), withNote(61), withStart(1), withStart(2), withExample("a", 1), withExample("b", 1), withExample("a", 2),
	} {
		a, b := Settings{}, Settings{Root: "elsewhere", SkipDone: true, Command: []string{"other"}}
		change(&a)
		change(&b)
		if a.fingerprint() != b.fingerprint() {
			t.Errorf("change %d gives two fingerprints", i)
		}
		if other, again := seen[a.fingerprint()]; again {
			t.Errorf("changes %d and %d give one fingerprint", other, i)
		}
		seen[a.fingerprint()] = i
	}
}
