package audiofile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"separate/sound"
)

// writeTrack returns the path of a recording that is written as one track.
func writeTrack(t *testing.T, format string, b *sound.Buffer, track Track) (string, float64) {
	t.Helper()
	ffmpeg(t, mixPath, "-t 0.01 -f null -")
	o, err := ParseOutput(format, 0)
	if err := errors.Join(err, o.CheckEncoder(t.Context())); err != nil {
		t.Fatal(err)
	}
	track.Name = filepath.Join(t.TempDir(), "track"+o.Ext())
	gain, err := WriteTracks(t.Context(), o, b, []Track{track}, os.Create, func(w []sound.Writer) error { return w[0].Write(b.Samples) })
	if err != nil {
		t.Fatal(err)
	}
	return track.Name, gain
}

// beep returns a second of mono in which 440 Hz swells and fades from 0.5 to 0.75 s.
func beep(rate int, level float64) *sound.Buffer {
	samples := make([]float32, rate)
	for i := range rate / 4 {
		seconds := float64(i) / float64(rate)
		samples[rate/2+i] = float32(level * math.Sin(4*math.Pi*seconds) * math.Sin(2*math.Pi*440*seconds))
	}
	return sound.NewBuffer(sound.Format{Rate: rate, Channels: 1}, samples)
}

func TestLossyTracksKeepTheirTimingAndDoNotClip(t *testing.T) {
	for format, padding := range map[string]int64{"mp3": 0, "m4a": 1023, "opus": 0} {
		mix := beep(48000, 2)
		path, gain := writeTrack(t, format, mix, Track{})
		got, warnings := load(t, path)
		if extra := got.Len() - mix.Len(); extra < 0 || extra > padding || warnings != nil || math.Abs(gain-0.5) > 0.01 {
			t.Fatalf("%s: %d samples more, at a gain of %g; warnings %q", format, extra, gain, warnings)
		}
		want := beep(48000, 2*gain).Samples[100:47900]
		miss := func(late int) (sum float32) {
			for i, x := range want {
				d := got.Samples[100+late+i] - x
				sum += d * d
			}
			return sum
		}
		if 2*miss(0) > min(miss(-1), miss(1)) {
			t.Errorf("%s: off by %g, and by %g and %g when shifted by a sample", format, miss(0), miss(-1), miss(1))
		}
		if again, _ := writeTrack(t, format, mix, Track{}); !bytes.Equal(read(t, again), read(t, path)) {
			t.Errorf("%s: a second run writes other bytes", format)
		}
	}
}

func TestLossyFormatsTakeAnyRate(t *testing.T) {
	for _, format := range []string{"mp3", "m4a", "opus"} {
		for _, rate := range []int{8000, 192_000} {
			path, _ := writeTrack(t, format, beep(rate, 0.5), Track{})
			if got, _ := load(t, path); math.Abs(onset(got, 0)-0.51) > 0.005 {
				t.Errorf("%s at %d Hz: the beep is at %g s", format, rate, onset(got, 0))
			}
		}
	}
}

func TestWhatNeedsFFmpegSaysSo(t *testing.T) {
	t.Setenv("PATH", "")
	for _, err := range []error{Output{format: opusFormat}.CheckEncoder(t.Context()), CheckTransposition(-2)} {
		if err == nil || !strings.Contains(err.Error(), "install ffmpeg") {
			t.Errorf("got %v", err)
		}
	}
	if err := errors.Join(Output{format: flacFormat}.CheckEncoder(t.Context()), CheckTransposition(0)); err != nil {
		t.Error(err)
	}
}

func TestATransposedTrackKeepsItsTempo(t *testing.T) {
	for _, semitones := range []int{-12, -2, 5, 12} {
		mix := beep(22050, 0.5)
		path, _ := writeTrack(t, "wav", mix, Track{Semitones: semitones})
		got, _ := load(t, path)
		var energy, moment, slope float64
		for i, x := range got.Samples[1:] {
			energy += float64(x * x)
			moment += float64(x*x) * float64(i) / 22050
			slope += math.Pow(float64(x-got.Samples[i]), 2)
		}
		hz := 22050 / math.Pi * math.Asin(math.Sqrt(slope/energy)/2) // of a sine, from the energy of its differences
		if moved := 12 * math.Log2(hz/440); math.Abs(moved-float64(semitones)) > 0.1 || got.Len() != mix.Len() || math.Abs(moment/energy-0.625) > 0.025 {
			t.Errorf("by %d: moved by %.2f semitones and to %.3f s, in %d samples", semitones, moved, moment/energy, got.Len())
		}
	}
}

func tagsOf(t *testing.T, path string) sound.Tags {
	f, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	return f.Tags(t.Context())
}

func newCover(t *testing.T) []byte {
	var cover bytes.Buffer
	if err := png.Encode(&cover, image.NewGray(image.Rect(0, 0, 8, 6))); err != nil {
		t.Fatal(err)
	}
	return cover.Bytes()
}

func TestTagsAreWrittenAsFFmpegReadsThem(t *testing.T) {
	for _, format := range OutputFormats() {
		want := sound.Tags{Title: `Tide; a=b #1 \ (without 吉他)`, Artist: "Åsa", Album: "[CHAPTER]", Cover: newCover(t)}
		path, _ := writeTrack(t, format, beep(8000, 0.5), Track{Tags: want})
		if format == "wav" {
			want.Cover = nil
		} else if cover := ffmpeg(t, path, "-map 0:v -c copy -f image2pipe -"); !bytes.Equal(cover, want.Cover) {
			t.Errorf("%s: ffmpeg reads another cover", format)
		}
		listed := ffmpeg(t, path, map[string]string{"opus": "-map_metadata 0:s:a:0"}[format]+" -f ffmetadata -")
		if got := tagsOf(t, path); !reflect.DeepEqual(got, want) || !bytes.Contains(listed, []byte(`=Tide\; a\=b \#1 \\ (without 吉他)`)) {
			t.Errorf("%s: we read %q, and ffmpeg %q", format, got, listed)
		}
	}
}

func TestTagsAreReadAsFFmpegWritesThem(t *testing.T) {
	cover := fmt.Sprintf("-i %s -map 0 -map 1 -c:v copy -disposition:v attached_pic ", save(t, newCover(t)))
	for _, options := range []string{cover + "-f mp3", cover + "-f flac", cover + "-f ipod", cover + "-f aiff -write_id3v2 1", "-f wav", "-f ogg -c:a libvorbis", "-f asf"} {
		want := sound.Tags{Title: "Tide", Artist: "Åsa", Album: "Shore"}
		if strings.HasPrefix(options, cover) {
			want.Cover = newCover(t)
		}
		if got := tagsOf(t, made(t, options+" -t 0.3 -metadata title=Tide -metadata artist=Åsa -metadata album=Shore")); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q", options, got)
		}
	}
}

func TestEachAudioTrackIsOpened(t *testing.T) {
	tracks, err := OpenTracks(t.Context(), made(t, "-map 0 -map 0 -t 0.3 -ac:1 1 -f mp4"))
	if err != nil || len(tracks) != 2 || tracks[0].Format().Channels != 2 || tracks[1].Format().Channels != 1 {
		t.Fatalf("got %v, %v", tracks, err)
	}
	if err := errors.Join(tracks[0].Close(), tracks[1].Close()); err != nil {
		t.Error(err)
	}
}
