package separate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"separate"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

func TestNamesGiveTheirStemsAndTheRest(t *testing.T) {
	mix, _, load := trio(t)
	m := mustLearn(t, mix, separate.Options{Names: []string{"Vocals", "DRUMS", "voice"}})
	if !slices.Equal(m.Names, []string{"vocals", "drums", "rest"}) || m.Recipe != separate.ByName {
		t.Fatalf("the recipe %q gave %q", m.Recipe, m.Names)
	}
	stems := mustRender(t, m, mix)
	wantClose(t, "the drums", stems[1], load("stems/drums"), -6)
	wantClose(t, "the sum", mixOf(stems...), mix, -100)
}

func TestAnInstrumentThatDoesNotPlayIsNearlySilent(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	_, _, load := trio(t)
	for plays, asked := range map[string]string{"drums": "voice", "flute": "drums", "piano": "voice"} {
		mix := load("stems/" + plays)
		m := mustLearn(t, mix, separate.Options{Names: []string{asked}})
		wantClose(t, "the "+plays+" without the "+asked, mustRender(t, m, mix)[1], mix, -25)
		if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], "no "+asked) {
			t.Errorf("asking the %s for %s warns %q", plays, asked, m.Warnings)
		}
	}
}

func TestAFamilyThatDoesNotPlayIsNearlySilent(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	mix, _, _ := trio(t)
	m := mustLearn(t, mix, separate.Options{Names: []string{"strings"}})
	wantClose(t, "the trio without strings", mustRender(t, m, mix)[1], mix, -20)
	if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], "no strings") {
		t.Errorf("the warnings are %q", m.Warnings)
	}
}

func TestStemsBearTheNamesAsTheyWereTyped(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	load := func(name string) *sound.Buffer { return mustLoad(t, "testdata/song/"+name+".flac") }
	mix := mustLoad(t, "testdata/song.wav")
	m := mustLearn(t, mix, separate.Options{Names: []string{"Other", "Guitar", "drums", "kick", "VOCALS"}})
	if want := []string{"guitar", "drums", "kick", "vocals", "other"}; !slices.Equal(m.Names, want) {
		t.Fatalf("the stems are %q, want %q", m.Names, want)
	}
	stems := mustRender(t, m, mix)
	for i, truth := range []*sound.Buffer{load("guitar"), mixOf(load("snare"), load("cymbals")), load("kick"), load("voice")} {
		wantClose(t, m.Names[i], stems[i], truth, -3)
	}
}

func TestNamesCombineWithGuidesAndACount(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	mix, notes, load := trio(t)
	flute := []separate.Example{{Name: "flute", Source: load("examples/flute")}}
	drums := []separate.Example{{Name: "Drums", Source: load("examples/drums")}}
	for _, c := range []struct {
		options separate.Options
		want    []string
	}{
		{separate.Options{Examples: flute}, []string{"drums", "flute", "rest"}},
		{separate.Options{Score: &score.Score{Parts: []score.Part{notes.Parts[notes.Index("flute")]}}}, []string{"drums", "flute", "rest"}},
		{separate.Options{Stems: 3, Rank: 30, STFT: stft.Settings{Size: 1500, Hop: 500}}, []string{"drums", "stem2", "stem3"}},
		{separate.Options{Examples: slices.Concat(drums, flute)}, []string{"Drums", "flute", "rest"}},
	} {
		c.options.Names = []string{"drums"}
		m := mustLearn(t, mix, c.options)
		if !slices.Equal(m.Names, c.want) || c.options.Rank > 0 && m.Rank() != c.options.Rank {
			t.Fatalf("got %q of %d components, want %q", m.Names, m.Rank(), c.want)
		}
		stems := mustRender(t, m, mix)
		for _, name := range trioNames {
			stem, e := nearestStem(stems, load("stems/"+name))
			if named := slices.Index(c.want, name); !(e < -4) || named >= 0 && stem != named {
				t.Errorf("of %q, %s is nearest to the %s, with an error of %.1f dB", c.want, m.Names[stem], name, e)
			}
		}
	}
}

func TestWrongNamesAreRefused(t *testing.T) {
	for want, o := range map[string]separate.Options{
		"voice, drums, bass":       {Names: []string{"voice", "kazoo"}},
		`the family "strings"`:     {Names: []string{"Violin"}},
		`the family "winds"`:       {Names: []string{"saxophone"}},
		"name an instrument too":   {Names: []string{"other"}},
		"there are 2 stems, not 4": {Names: []string{"voice", "other"}, Stems: 4},
		"nothing for the drums":    {Names: []string{"drums", "kick", "snare", "cymbals"}},
		"need 3 stems":             {Names: []string{"voice", "bass"}, Stems: 2},
		"too low":                  {Names: []string{"voice", "bass"}, Rank: 2},
		"a tensor":                 {Names: []string{"voice"}, Tensor: true},
	} {
		var wrong separate.OptionError
		if err := o.Check(); !errors.As(err, &wrong) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
