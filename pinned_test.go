package separate_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"separate"
	"separate/internal/pinned"
	"separate/nmf"
	"separate/score"
	"separate/sound"
)

// A band is true stems by name.
type band map[string]*sound.Buffer

// replayed returns so many seconds of b in mono, over and over from a second on,
// taking every step-th sample: 2 is an octave higher.
func replayed(b *sound.Buffer, seconds, from float64, step int) *sound.Buffer {
	f := b.Format()
	samples := make([]float32, int(seconds*float64(f.Rate)))
	for i := range samples {
		at := (int(from*float64(f.Rate)) + i*step) % int(b.Len())
		samples[i] = b.Samples[2*at] + b.Samples[2*at+1]
	}
	return sound.NewBuffer(sound.Format{Rate: f.Rate, Channels: 1}, samples)
}

// TestPinnedQuality holds the SDR of each stem of every recipe within 0.5 dB.
func TestPinnedQuality(t *testing.T) {
	if testing.Short() {
		t.Skip("it separates twelve minutes of music")
	}
	_, notes, load := trio(t)
	stereo, mono, long := band{}, band{}, band{}
	var recorded, saved []separate.Example
	for i, name := range trioNames {
		stereo[name] = load("stems/" + name)
		mono[name], long[name] = replayed(stereo[name], 10, 0, 1), replayed(stereo[name], 300, 1.3*float64(i), 1)
		recorded = append(recorded, separate.Example{Name: name, Source: load("examples/" + name)})
		saved = append(saved, savedTemplates(t, name, load("examples/"+name), 6, false))
	}
	clear(long["flute"].Samples[:len(long["flute"].Samples)/2]) // it enters late
	oneRegister := band{"flute": mono["flute"], "piano": replayed(stereo["piano"], 10, 0, 2)}
	high := band{"flute": replayed(stereo["flute"], 6, 0, 1), "piano": replayed(stereo["piano"], 6, 3, 4), "drums": replayed(stereo["drums"], 6, 0, 2)}
	alone := []separate.Example{{Name: "flute", Source: mono["flute"]}, {Name: "piano", Source: replayed(stereo["piano"], 5, 0, 2)}}
	slower := notes.Map(func(n score.Note) score.Note {
		n.Start, n.End = 1+1.2*n.Start, 1+1.2*n.End
		return n
	})

	var figures []pinned.Figure
	for _, c := range []struct {
		name    string
		truth   band
		options separate.Options
	}{
		{"textbook", stereo, separate.Options{Rank: 3, Fit: nmf.Settings{Iterations: 20}}},
		{"blind/stereo", stereo, separate.Options{Stems: 3}},
		{"blind/mono", mono, separate.Options{Stems: 3}},
		{"blind/five-minutes", long, separate.Options{Stems: 3}},
		{"blind/one-register", oneRegister, separate.Options{Stems: 2}},
		{"blind/high", high, separate.Options{Stems: 3}},
		{"names/short", stereo, separate.Options{Names: []string{"drums"}, Stems: 3}},
		{"names/five-minutes", band{"drums": long["drums"], "piano": long["piano"]}, separate.Options{Names: []string{"drums"}}},
		{"examples/mono", mono, separate.Options{Examples: recorded}},
		{"examples/one-register", oneRegister, separate.Options{Examples: alone}},
		{"templates/all", mono, separate.Options{Examples: saved}},
		{"templates/one", mono, separate.Options{Examples: saved[1:2], Stems: 3}},
		{"score/stereo", stereo, separate.Options{Score: notes}},
		{"score/slower", mono, separate.Options{Score: slower}},
	} {
		var parts []*sound.Buffer
		for _, name := range trioNames {
			if c.truth[name] != nil {
				parts = append(parts, c.truth[name])
			}
		}
		mix := mixOf(parts...)
		stems := mustRender(t, mustLearn(t, mix, c.options), mix)
		for _, name := range trioNames {
			if c.truth[name] != nil {
				_, e := nearestStem(stems, c.truth[name])
				figures = append(figures, pinned.Figure{Name: c.name + "/" + name, Value: -e})
			}
		}
	}
	pinned.Check(t, "testdata/pinned.txt", 0.5, figures)
}

// A namesCase is all the true stems of a folder, and the names to ask for. Each name may say which true
// stems it stands for, as in "drums=kick+snare".
type namesCase struct{ folder, ext, all, names string }

// pinNames holds the SDR of each stem that is asked for within 0.5 dB.
func pinNames(t *testing.T, path string, cases []namesCase) {
	t.Helper()
	var figures []pinned.Figure
	for _, c := range cases {
		sum := func(stems string) *sound.Buffer {
			var parts []*sound.Buffer
			for stem := range strings.SplitSeq(stems, "+") {
				parts = append(parts, mustLoad(t, c.folder+"/"+stem+c.ext))
			}
			return mixOf(parts...)
		}
		var o separate.Options
		var truths []string
		for word := range strings.FieldsSeq(c.names) {
			name, stems, _ := strings.Cut(word, "=")
			o.Names, truths = append(o.Names, name), append(truths, cmp.Or(stems, name))
		}
		mix := sum(c.all)
		stems := mustRender(t, mustLearn(t, mix, o), mix)
		for i, name := range o.Names {
			truth := sum(truths[i])
			e := errorDB(stems[i], truth, truth)
			if !(e < -1) {
				t.Errorf("the %s of %s has an error of %.1f dB, and silence has 0", name, c.folder, e)
			}
			figures = append(figures, pinned.Figure{Name: filepath.Base(c.folder) + "/" + name, Value: -e})
		}
	}
	pinned.Check(t, path, 0.5, figures)
}

func TestPinnedNames(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	const all = "voice+guitar+strings+bass+kick+snare+cymbals"
	pinNames(t, "testdata/pinned-names.txt", []namesCase{
		{"testdata/song", ".flac", all, "voice drums=kick+snare+cymbals bass guitar strings"},
		{"testdata/song", ".flac", all, "kick snare cymbals"},
		{"testdata/stems", ".wav", "flute+piano+drums", "piano winds=flute"},
	})
}

func TestPinnedNamesOfRealRecordings(t *testing.T) {
	const dir = "../shared/recordings/"
	if _, err := os.Stat(dir); err != nil || testing.Short() {
		t.Skip("it needs the recordings in " + dir + ", and runs the networks many times")
	}
	pinNames(t, "testdata/pinned-real.txt", []namesCase{
		{dir + "band/80srock", ".flac", "voice+guitar+bass+drums", "voice drums bass guitar"},
		{dir + "song/amy", ".flac", "voice+backing", "vocals=voice"},
		{dir + "trio/brahms", ".flac", "horn+piano+violin", "keys=piano strings=violin winds=horn"},
		{dir + "kit/rock", ".flac", "kick+snare+hihat", "kick snare cymbals=hihat"},
	})
}
