// Render writes the recordings and the score in testdata. It needs fluidsynth,
// sox and the FluidR3 sound font. From the project's root:
//
//	go run ./testdata/render
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"gitlab.com/gomidi/midi/v2/smf"

	"separate/sound"
	"separate/wavio"
)

const rate = 22050

var (
	font = flag.String("font", "/usr/share/sounds/sf2/FluidR3_GM.sf2", "the sound font")
	out  = flag.String("o", "testdata", "the folder to write")
)

func main() {
	flag.Parse()
	if err := renderAll(); err != nil {
		log.Fatal(err)
	}
}

func renderAll() error {
	var score []smf.Track
	for _, in := range band {
		score = append(score, in.track(in.part))
		if _, err := in.record("examples/"+in.name+".wav", in.example, 1, 5); err != nil {
			return err
		}
	}
	_, err := melody.record("melody.wav", melody.part, 1, 4.5)
	return errors.Join(err, writeMIDI(filepath.Join(*out, "score.mid"), score...),
		recordBand(band, "stems/%s.wav", "mix.wav"), recordBand(song, "song/%s.flac", "song.wav"))
}

// recordBand saves each instrument under a name of the given form, and their sum.
func recordBand(instruments []instrument, form, name string) error {
	const seconds = 10
	mix := sound.NewBuffer(sound.Format{Rate: rate, Channels: 2}, make([]float32, 2*rate*seconds))
	for _, in := range instruments {
		stem, err := in.record(fmt.Sprintf(form, in.name), in.part, 2, seconds)
		if err != nil {
			return err
		}
		for i, x := range stem.Samples {
			mix.Samples[i] += x
		}
	}
	return save(name, mix)
}

// record saves the voices at the instrument's level. The samples that it
// returns are whole 16-bit steps, so that their sums are exact.
func (in instrument) record(name string, voices []voice, channels int, seconds float64) (*sound.Buffer, error) {
	b, err := in.play(voices, channels, seconds)
	if err != nil {
		return nil, err
	}
	var energy float64
	for _, x := range b.Samples {
		energy += float64(x) * float64(x)
	}
	gain := math.Pow(10, in.level/20) / math.Sqrt(energy/float64(len(b.Samples)))
	for i, x := range b.Samples {
		b.Samples[i] = float32(math.Round(float64(x)*gain*0x1p15) * 0x1p-15)
	}
	return b, save(name, b)
}

func (in instrument) play(voices []voice, channels int, seconds float64) (*sound.Buffer, error) {
	if in.lyrics != "" {
		return sing(voices[0].parse(), in.lyrics, channels, seconds), nil
	}
	return synthesize(in.track(voices), channels, seconds)
}

// synthesize plays a track at twice the rate, where the synthesizer does not alias, and resamples it.
func synthesize(track smf.Track, channels int, seconds float64) (*sound.Buffer, error) {
	dir, err := os.MkdirTemp("", "render")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	notes, played, cut := filepath.Join(dir, "notes.mid"), filepath.Join(dir, "played.wav"), filepath.Join(dir, "cut.wav")
	if err := writeMIDI(notes, track); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"fluidsynth", "-niq", "-C0", "-r", strconv.Itoa(2 * rate), "-O", "float", "-F", played, *font, notes},
		{"sox", played, cut, "channels", strconv.Itoa(channels), "rate", "-v", strconv.Itoa(rate), "fade", "h", "0", fmt.Sprint(seconds), "0.3"},
	} {
		if text, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w: %s", args[0], err, text)
		}
	}
	data, err := os.ReadFile(cut)
	if err != nil {
		return nil, err
	}
	r, err := wavio.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return sound.Load(r)
}

func save(name string, b *sound.Buffer) error {
	var data bytes.Buffer
	w, err := wavio.NewWriter(&data, b.Format(), b.Len(), wavio.Int16)
	if err != nil {
		return err
	}
	path := filepath.Join(*out, name)
	if err := errors.Join(w.Write(b.Samples), w.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if filepath.Ext(name) == ".wav" {
		return os.WriteFile(path, data.Bytes(), 0o666)
	}
	sox := exec.Command("sox", "-t", "wav", "-", "--comment", "", path)
	sox.Stdin = &data
	return sox.Run()
}
