package score_test

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate/internal/pitch"
	"separate/score"
)

func TestTables(t *testing.T) {
	const want = "Violin: 60@0.5-1.5 70@61-62; piano: 42@0-2"
	check(t, map[string][2]string{
		"plain":      {"start,end,pitch,part\n61,62,70,Violin\n0,2,42,piano\n0.5,1.5,60,violin\n", want},
		"no header":  {"0.5\t1.5\tC4\tViolin\n61\t62\tBb4\tViolin\n0\t2\tF#2\tpiano", want},
		"European":   {"\ufeffMy piece;;;\r\n;;;\r\nStart (s);End (s);Pitch;Part\r\n0,5;1,5;60,00;Violin\r\n61;62;70;Violin\r\n;;;\r\n0;2;42;piano\r\n", want},
		"reordered":  {"Instrument,MIDI note,velocity,duration,onset\nViolin,c4,80,1,0.5\nViolin,B♭4,80,1,1:01\npiano,42,80,2,0:00:00.0\n", want},
		"snake case": {"start_time,end_time,instrument,note,start_beat\n0.5,1.5,Violin,60,9\n61,62,Violin,70,9\n0,2,piano,42,9\n", want},
		"two tables": {"start,end,pitch,part\n0.5,1.5,60,Violin\n61,62,70,Violin\npart,start,end,pitch\npiano,0,2,42\n", want},
		"units":      {"start,end,pitch,part\ns,s,MIDI,-\n0,1,60,a\n", "a: 60@0-1"},
		"one part":   {"start,end,pitch\n0,1,Drum 36\n", "notes: d36@0-1"},

		"empty":       {"", "error: neither a MIDI file nor a note table"},
		"header only": {"start,end,pitch,part\n", "error: no notes"},
		"bad time":    {"start,end,pitch,part\n0,1,60,a\nsoon,1,60,a\n", `error: line 3: start: "soon" is not a number`},
		"backwards":   {"2,1,60,a\n", "error: line 1: a note ends at 1 s, before its start"},
		"hertz":       {"0,1,440,a\n", `error: "440" is not a pitch`},
		"no part":     {"0,1,60,a\n1,2,60,\n", "error: line 2: the note has no part"},
		"samples":     {"start,end,pitch\n0,441000,60\n", "error: start_samples_44100"},
		"MusicXML":    {"<?xml version=\"1.0\"?>", "error: export it from a notation program as MIDI"},
	})
}

func TestTablesInOtherUnitsAndShapes(t *testing.T) {
	const want = "notes: 69@0-0.5 81@0.5-1"
	check(t, map[string][2]string{
		"ms":               {"start_ms,end_ms,pitch\n0,500,69\n500,1000,81\n", want},
		"ms, once":         {"onsetMs,duration,note\n0,500,69\n500,500,81\n", want},
		"ms below":         {"start,end,pitch\n[ms],[ms],MIDI\n0,500,69\n500,1000,81\n", want},
		"two units":        {"Start (s),Length (ms),Pitch (Hz)\n0,500,440\n0.5,500,880\n", want},
		"samples":          {"start (samples at 8000 Hz),end,f0\n0,4000,440\n4000,8000,880\n", want},
		"beats beside":     {"start_beat,end_beat,start_time,end_time,note\n0,1,0,0.5,69\n1,2,0.5,1,81\n", want},
		"comment header":   {"# onset,offset,note,velocity\n0.0\t0.5\t69.0\t62.0\n0.5\t1.0\t81.0\t64.0\n", want},
		"NumPy's header":   {"# onset offset note velocity\n0.0 0.5 69 62\n0.5 1.0 81 64\n", want},
		"a sentence":       {"# start and end and pitch\n0,0.5,69\n0.5,1,81\n", want},
		"numbered rows":    {"#,start,end,pitch\n1,0,0.5,69\n2,0.5,1,81\n", want},
		"double tabs":      {"0\t\t0.5\t\t69\n0.5\t\t1\t\t81\n", want},
		"header added":     {"start,hz,duration\n0.0\t\t440.0\t\t0.5\n0.5\t\t880.0\t\t0.5\n", want},
		"numbered parts":   {"0,1,60,1\n0,1,64,2\n", "1: 60@0-1; 2: 64@0-1"},
		"drones":           {"start_s,end_s,pitch\n0,60,40\n", "notes: 40@0-60"},
		"drones, as saved": {"start,end,pitch,part\n0.0000,60.0000,40,a\n", "a: 40@0-60"},

		"ms, unsaid":    {"start,end,pitch\n0,500,69\n500,1000,81\n", "error: start_ms"},
		"beats":         {"onset_beat,duration_beat,pitch\n0,1,69\n", `error: "onset_beat" is not in seconds`},
		"Hz, unsaid":    {"start,end,pitch\n0,1,440\n", "error: name their column hz"},
		"bass in Hz":    {"start,end,pitch\n0,1,41.2\n1,2,82.41\n2,3,73.42\n3,4,110\n", "error: name their column hz"},
		"Hz second":     {"0.01,523.251,0.5\n", "error: start,hz,duration"},
		"Hz, with tabs": {"0.0\t\t523.251\t\t0.5\n", `error: "0.5" in column 3`},
		"velocities":    {"0,1,60,62\n1,2,60,64\n", "error: may be a part or a velocity"},
		"first row bad": {"O.5,1,60\n1,2,60\n", `error: line 1: start: "O.5" is not a number`},
	})
}

func TestSamplesOfNoStatedRateAreTheRecordings(t *testing.T) {
	s, err := score.Read(strings.NewReader("start_sample,end_sample,pitch\n0,8000,50\n8000,12000,70\n"))
	if err == nil {
		s, err = s.Split("", 60)
	}
	if err != nil || describe(s.AtRate(8000).AtRate(16000)) != "left: 50@0-1; right: 70@1-1.5" {
		t.Errorf("got %v, %v", s, err)
	}
}

// readsBack checks that a score survives being written as a table.
func readsBack(t interface{ Fatalf(string, ...any) }, s *score.Score) {
	var text bytes.Buffer
	if err := s.WriteTable(&text); err != nil {
		t.Fatalf("%v", err)
	}
	back, err := score.Read(bytes.NewReader(text.Bytes()))
	if err != nil || back.Len() != s.Len() || len(back.Parts) != len(s.Parts) {
		t.Fatalf("%q does not read back: %v", text.String(), err)
	}
	for i, p := range s.Parts {
		if back.Parts[i].Name != p.Name || math.Abs(checksum(back.Parts[i])-checksum(p)) > 2e-4*float64(len(p.Notes)) {
			t.Fatalf("%+v came back as %+v", p, back.Parts[i])
		}
	}
}

// checksum ignores order, since rounding may swap notes that start together.
func checksum(p score.Part) (sum float64) {
	for _, n := range p.Notes {
		sum += n.Start + 2*n.End + float64(n.Pitch) + map[bool]float64{true: 0.5}[n.Drum]
	}
	return sum
}

func TestTableReadsBack(t *testing.T) {
	names := []string{"violin", "violin.", "=1+1", "a,b", `say "hi"`, "a;b;c;d;e;f", "1,5", "start", "Flöte", "'quoted", "# 1", "-"}
	note := rapid.Custom(func(t *rapid.T) score.Note {
		start := rapid.Float64Range(0, 4000).Draw(t, "start")
		return score.Note{
			Start: start, End: start + rapid.Float64Range(0, 10).Draw(t, "length"),
			Pitch: rapid.IntRange(0, 127).Draw(t, "pitch"), Drum: rapid.Bool().Draw(t, "drum"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var s score.Score
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 4, rapid.ID).Draw(t, "names") {
			s.Parts = append(s.Parts, score.Part{Name: name, Notes: rapid.SliceOfN(note, 1, 5).Draw(t, "notes")})
		}
		readsBack(t, &s)
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(file(1, tenths, "\x05\xff\x51\x03\x0f\x42\x40\x00\xb0\x40\x7f", named("a")+c4+kick, "\x00\xc1\x28"+e4on2)))
	f.Add([]byte(file(0, "\xe7\x28", c4+e4on2)))
	f.Add([]byte("title\nstart;duration;pitch;part\n0,5;1:02;C#4;a\n1;2;drum 36;b\n"))
	f.Add([]byte("0,1,60,a\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := score.Read(bytes.NewReader(data)); err == nil {
			readsBack(t, s)
		} else if strings.Contains(err.Error(), "\n") {
			t.Errorf("the error is not one line: %q", err)
		}
	})
}

func TestAPartMayBeTypedInSeveralWays(t *testing.T) {
	s, err := score.Read(strings.NewReader("0,1,60,Vln\n1,2,62,vln.\n2,3,64,Ｖｌｎ\n"))
	if err != nil || len(s.Parts) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestParsePitch(t *testing.T) {
	want := map[string]int{"B#3": 60, "Cb4": 59, "bb3": 58, "b3": 59, "Ebb4": 62, "59.8": 60}
	for p := range 128 {
		want[pitch.Name(float64(p))] = p
	}
	for text, p := range want {
		if got, err := score.ParsePitch(text); got != p || err != nil {
			t.Errorf("%q: got %d, %v, want %d", text, got, err, p)
		}
	}
	for _, text := range []string{"", "C", "H4", "A9", "-1", "128", "NaN"} {
		if got, err := score.ParsePitch(text); err == nil {
			t.Errorf("%q read as %d", text, got)
		}
	}
}

func TestSplit(t *testing.T) {
	s, err := score.Read(strings.NewReader("0,1,59,Piano\n1,2,60,Piano\n0,2,72,flute\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"piano": "Piano left: 59@0-1; Piano right: 60@1-2; flute: 72@0-2",
		"":      "left: 59@0-1; right: 72@0-2 60@1-2",
	} {
		if split, err := s.Split(name, 60); err != nil || describe(split) != want {
			t.Errorf("%q: got %v, %v, want %s", name, split, err, want)
		}
	}
	for _, name := range []string{"flute", "harp"} {
		if _, err := s.Split(name, 60); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func Example() {
	s, err := score.Read(strings.NewReader("start,end,pitch\n0,2,C3\n0,0.5,E4\n"))
	if err != nil {
		log.Fatal(err)
	}
	if s, err = s.Split("", 60); err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Names())
	if err := s.WriteTable(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [left right]
	// start,end,pitch,part
	// 0.0000,2.0000,48,left
	// 0.0000,0.5000,64,right
}
