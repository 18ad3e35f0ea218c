package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"separate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/record"
	"separate/sound"
	"separate/wavio"
)

// The test mix plays these frequencies in turn, each for noteSeconds. Component i is note i.
var noteHz = []float64{220, 440, 660, 880, 1320}

const noteSeconds, testRate = 2, 44100

// Names that are markup, or mean something in a URL or to a shell.
var (
	stemNames  = []string{"low #1 & 100%", "it's $HOME"}
	markupName = `<img src=x onerror="console.error(1)"></title>.wav`
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testOverview has the first three notes in one stem and the others in a second.
// The mix's two channels are opposite.
func testOverview(t *testing.T) *figures.Overview {
	t.Helper()
	mix := sound.NewBuffer(sound.Format{Rate: testRate, Channels: 2}, nil)
	for _, hz := range noteHz {
		for i := range noteSeconds * testRate {
			v := float32(0.1 * math.Sin(math.Pi*float64(i)/(noteSeconds*testRate)) * math.Sin(2*math.Pi*hz*float64(i)/testRate))
			mix.Samples = append(mix.Samples, v, -v)
		}
	}
	options := separate.Options{Rank: len(noteHz)}
	options.Fit.Iterations = 20
	m, err := separate.Learn(t.Context(), mix, options)
	check(t, err)
	m.Names, m.Stem = stemNames, []int{0, 0, 0, 1, 1}
	o, err := figures.NewOverview(t.Context(), mix, m, new(m.Record(record.Run{})))
	check(t, err)
	return o
}

// cutIntoMany is the test overview with each component in four pieces.
func cutIntoMany(t *testing.T) *figures.Overview {
	t.Helper()
	o := testOverview(t)
	var cuts []separate.Change
	for c, stem := range o.Model.Stem {
		for _, at := range []float64{0.3, 0.6, 0.9} {
			from := noteSeconds*float64(c) + at
			cuts = append(cuts, separate.MovePassage([]int{c}, from, from+0.3, fmt.Sprint("cut", stem)))
		}
	}
	for stem, name := range stemNames {
		cuts = append(cuts, separate.Merge([]string{fmt.Sprint("cut", stem)}, name))
	}
	m, err := o.Model.Regroup(cuts...)
	check(t, err)
	o, err = figures.NewOverview(t.Context(), o.Mix, m, new(m.Record(record.Run{})))
	check(t, err)
	return o
}

func testRun() Run {
	return Run{
		Title:     markupName,
		StemFiles: []string{stemNames[0] + ".wav", stemNames[1] + ".wav"},
		StemHolds: []string{"3 notes", markupName},
		Tracks:    []string{"minus/minus-low #1.wav"},
		Folder:    "mix",
		Regroup:   []string{"--stem", "a b=1-3"},
		Pictures:  []string{"analysis/loss.svg"},
		Command:   []string{"separate", "--rank", "5", markupName, ""},
		Settings:  []Setting{{"input", markupName}},
		Warnings:  []string{markupName},
	}
}

func pageOf(t *testing.T, o *figures.Overview) []byte {
	t.Helper()
	var file bytes.Buffer
	check(t, Write(t.Context(), &file, o, testRun()))
	return file.Bytes()
}

// writeFolder writes the stems, a picture and the report.
func writeFolder(t *testing.T, dir string, o *figures.Overview) {
	t.Helper()
	run := testRun()
	save := func(name string, content []byte) {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, content, 0o644))
	}
	for stem, name := range run.StemFiles {
		var file bytes.Buffer
		w, err := wavio.NewWriter(&file, o.Mix.Format(), o.Mix.Len(), wavio.Float32)
		check(t, err)
		check(t, o.Model.RenderTracks(t.Context(), o.Mix, []separate.Track{{Components: o.Model.Components(stem), Writer: w}}))
		save(name, file.Bytes())
		save(run.Tracks[0], file.Bytes())
	}
	var picture bytes.Buffer
	check(t, plot.Single("Loss", &plot.Chart{}).Write(&picture, plot.SVG))
	save(run.Pictures[0], picture.Bytes())
	save("report.html", pageOf(t, o))
}

// amplitudeAt returns the amplitude of the sinusoid of a frequency, in cycles a sample.
func amplitudeAt(samples []float32, frequency float64) float64 {
	var re, im float64
	for i, v := range samples {
		sin, cos := math.Sincos(2 * math.Pi * frequency * float64(i))
		re, im = re+float64(v)*cos, im+float64(v)*sin
	}
	return 2 * math.Hypot(re, im) / float64(len(samples))
}

func TestEachPreviewHoldsItsOwnNoteAlone(t *testing.T) {
	previews := regexp.MustCompile(`Hear component (\d+)" data-wav="([^"]+)"`).FindAllSubmatch(pageOf(t, testOverview(t)), -1)
	if len(previews) != len(noteHz) {
		t.Fatalf("%d previews, want %d", len(previews), len(noteHz))
	}
	for _, match := range previews {
		c := int(match[1][0] - '1')
		file, err := base64.StdEncoding.DecodeString(string(match[2]))
		check(t, err)
		r, err := wavio.NewReader(bytes.NewReader(file), int64(len(file)))
		check(t, err)
		b, err := sound.Load(r)
		check(t, err)
		for note, hz := range noteHz {
			amplitude := amplitudeAt(b.Samples, hz/float64(b.Format().Rate))
			if note == c && amplitude < 0.2 || note != c && amplitude > 0.01 {
				t.Errorf("preview %d has an amplitude of %.3f at %v Hz", c+1, amplitude, hz)
			}
		}
	}
}

func TestDecimateKeepsLowTonesAndRemovesHighOnes(t *testing.T) {
	for _, test := range []struct{ frequency, alias, want float64 }{{0.05, 0.1, 1}, {0.3, 0.4, 0}} {
		tone := make([]float32, 20000)
		for i := range tone {
			tone[i] = float32(math.Sin(2 * math.Pi * test.frequency * float64(i)))
		}
		if got := amplitudeAt(decimate(tone, 2), test.alias); math.Abs(got-test.want) > 0.005 {
			t.Errorf("%v cycles a sample: amplitude %.4f, want %v", test.frequency, got, test.want)
		}
	}
}

func TestPageIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := pageOf(t, testOverview(t))
	runtime.GOMAXPROCS(4)
	if !bytes.Equal(one, pageOf(t, testOverview(t))) {
		t.Error("the pages differ")
	}
}

func TestSilenceAndASingleSampleMakeAPage(t *testing.T) {
	for _, samples := range [][]float32{make([]float32, 8000), {0.5}} {
		t.Run(fmt.Sprint(len(samples)), func(t *testing.T) {
			mix := sound.NewBuffer(sound.Format{Rate: 8000, Channels: 1}, samples)
			m, err := separate.Learn(t.Context(), mix, separate.Options{Rank: 2})
			check(t, err)
			o, err := figures.NewOverview(t.Context(), mix, m, new(m.Record(record.Run{})))
			check(t, err)
			text := regexp.MustCompile(`(?s)("Levels":"|data-wav=")[^"]*|<script type="module">.*`).ReplaceAll(pageOf(t, o), nil)
			// ZgotmplZ is what html/template writes for a value that it refuses.
			if bad := regexp.MustCompile(`NaN|Inf|ZgotmplZ`).Find(text); bad != nil {
				t.Errorf("the page holds %s", bad)
			}
		})
	}
}
