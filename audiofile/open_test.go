package audiofile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"separate/sound"
	"separate/wavio"
)

const mixPath = "../testdata/mix.wav"

// ffmpeg returns the output of a run that must not complain.
func ffmpeg(t testing.TB, input, options string, output ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("ffmpeg is not installed")
	}
	args := slices.Concat([]string{"-v", "error", "-err_detect", "crccheck", "-y", "-i", input}, strings.Fields(options), output)
	var complaint bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "ffmpeg", args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil || complaint.Len() > 0 {
		t.Fatalf("ffmpeg %s: %v: %s", args, err, &complaint)
	}
	return out
}

// encode returns the path, with no telling extension, of 1.3 s of the mix.
func encode(t testing.TB, options string) string {
	path := filepath.Join(t.TempDir(), "-a [%d].bin")
	ffmpeg(t, mixPath, "-t 1.3 "+options, path)
	return path
}

func decodeWithFFmpeg(t testing.TB, path string) []float32 {
	var samples []float32
	for b := range slices.Chunk(ffmpeg(t, path, "-f f32le -"), 4) {
		samples = append(samples, math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return samples
}

func load(t testing.TB, path string) (*sound.Buffer, []string) {
	t.Helper()
	f, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	b, err := sound.Load(f)
	if err := errors.Join(err, f.Close()); err != nil {
		t.Fatal(err)
	}
	return b, f.Warnings
}

func save(t testing.TB, parts ...[]byte) string {
	path := filepath.Join(t.TempDir(), "input.wav")
	if err := os.WriteFile(path, slices.Concat(parts...), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// distance returns the largest difference of samples, or +Inf if their numbers differ.
func distance(a, b []float32) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	var most float64
	for i := range a {
		most = max(most, math.Abs(float64(a[i]-b[i])))
	}
	return most
}

func wantError(t *testing.T, path, want string) {
	t.Helper()
	_, err := Open(t.Context(), path)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestNativeFormatsAgreeWithFFmpeg(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	for options, tolerance := range map[string]float64{
		"-f flac":                               0,
		"-f flac -ar 24000 -ac 1":               0,
		"-f flac -ar 176400 -sample_fmt s32":    0,
		"-f flac -ac 6":                         0,
		"-f ogg -c:a libvorbis -ar 44100":       1e-5,
		"-f ogg -c:a libvorbis -ac 1":           1e-5,
		"-f mp3 -ar 44100":                      1e-4,
		"-f mp3 -ar 48000 -q:a 2":               1e-4,
		"-f mp3 -ar 32000 -ac 1 -b:a 320k":      1e-4,
		"-f mp3 -ar 44100 -write_xing 0":        1e-4,
		"-f mp3 -ar 22050 -b:a 64k":             2e-2,
		"-f mp3 -ar 22050 -b:a 32k -ac 1":       2e-2,
		"-f mp3 -ar 22050 -q:a 4":               1e-4,
		"-f mp3 -ar 24000 -write_id3v1 1 -ac 1": 2e-2,
		"-f mp3 -ar 16000":                      2e-2,
	} {
		t.Run(options, func(t *testing.T) {
			path := encode(t, options)
			want := decodeWithFFmpeg(t, path)
			t.Setenv("PATH", "")
			got, warnings := load(t, path)
			if d := distance(got.Samples, want); d > tolerance || warnings != nil || logged.Len() > 0 {
				t.Errorf("%d values for %d, off by %g; warnings %q; log %q", len(got.Samples), len(want), d, warnings, &logged)
			}
		})
	}
}

func TestLossyFormatsAreNotClipped(t *testing.T) {
	for options, tolerance := range map[string]float64{
		"-f mp3 -ar 44100": 1e-3, "-f mp3 -ar 48000 -ac 1": 1e-3, "-f mp3 -q:a 2": 0.1, "-f mp3 -ac 1 -b:a 32k": 0.1, "-f ogg -c:a libvorbis": 1e-4,
	} {
		path := encode(t, "-af volume=5 "+options)
		got, _ := load(t, path)
		if d := distance(got.Samples, decodeWithFFmpeg(t, path)); d > tolerance || slices.Max(got.Samples) < 1.3 {
			t.Errorf("%s: off by %g, with a peak of %g", options, d, slices.Max(got.Samples))
		}
	}
}

func TestLossyFormatsAreAlignedWithTheOriginal(t *testing.T) {
	original := encode(t, "-f wav -ar 44100")
	want, _ := load(t, original)
	for _, options := range []string{"-f mp3 -b:a 320k", "-f ogg -c:a libvorbis -q:a 10"} {
		path := filepath.Join(t.TempDir(), "lossy")
		ffmpeg(t, original, options, path)
		got, _ := load(t, path)
		aligned := distance(got.Samples, want.Samples)
		late := distance(got.Samples[2:], want.Samples[:len(want.Samples)-2])
		if !(aligned < late/4) {
			t.Errorf("%s: %d samples for %d, off by %g, and by %g when shifted by one", options, got.Len(), want.Len(), aligned, late)
		}
	}
}

func TestOtherFormatsGoThroughFFmpeg(t *testing.T) {
	for options, name := range map[string]string{
		"-f aiff": "AIFF", "-f ipod": "M4A", "-f opus": "Opus", "-f wav -c:a adpcm_ms": "compressed WAV",
		"-f ogg -c:a libvorbis -ac 6": "more than two channels", "-f mp3 -ar 8000": "below 16 kHz", "-f mp2": "another kind",
	} {
		t.Run(options, func(t *testing.T) {
			path := encode(t, options)
			if got, warnings := load(t, path); distance(got.Samples, decodeWithFFmpeg(t, path)) > 0 || warnings != nil {
				t.Errorf("wrong samples, or warnings %q", warnings)
			}
			t.Setenv("PATH", "")
			wantError(t, path, name)
			wantError(t, path, "install ffmpeg")
		})
	}
}

func TestChannelLayoutsAreKept(t *testing.T) {
	unassigned, _, err := writeStems(t.TempDir(), Output{}, sound.Format{Rate: 8000, Channels: 6}, make([]float32, 6000))
	if err != nil {
		t.Fatal(err)
	}
	compressed := filepath.Join(t.TempDir(), "six.au") // AU states no layout
	ffmpeg(t, unassigned[0], "", compressed)
	for path, want := range map[string]uint32{
		encode(t, "-af aformat=channel_layouts=3.0 -f ogg -c:a libvorbis"): 0x7,
		encode(t, "-af aformat=channel_layouts=quad -f opus"):              0x33,
		encode(t, "-af aformat=channel_layouts=5.1(side) -f ac3"):          0x60F,
		unassigned[0]: 0,
		compressed:    0,
	} {
		mix, _ := load(t, path)
		stems, _, err := writeStems(t.TempDir(), Output{flacFormat, wavio.Int16}, mix.Format(), mix.Samples)
		if err != nil {
			t.Fatal(err)
		}
		if stem, _ := load(t, stems[0]); mix.Format().Layout != want || stem.Format().Layout != want {
			t.Errorf("read as %+v and written as %+v, want the layout %#x", mix.Format(), stem.Format(), want)
		}
	}
}

// eachFrame changes the header of every frame of an MP3 file.
func eachFrame(t *testing.T, change func(header []byte)) string {
	const frame = 384 // bytes, at 128 kbit/s and 48 kHz
	data := read(t, encode(t, "-af pan=stereo|c0=c0|c1=c0 -f mp3 -ar 48000 -b:a 128k -id3v2_version 0 -write_xing 0"))
	for header := range slices.Chunk(data, frame) {
		change(header)
	}
	return save(t, data)
}

// With an empty second channel, every band has the position 0, which is all to the right (ISO 11172-3, 2.4.3.4).
func TestIntensityStereoKeepsItsLouderChannel(t *testing.T) {
	path := eachFrame(t, func(header []byte) { header[3] = header[3]&0x0F | 0x50 })
	got, _ := load(t, path)
	var energy [2]float32
	for i, x := range got.Samples {
		energy[i%2] += x * x
	}
	if energy[1] <= 10*energy[0] {
		t.Errorf("the energies of left and right are %v", energy)
	}
	t.Setenv("PATH", "")
	wantError(t, path, "intensity stereo needs ffmpeg")
}

func TestAFreeBitRateIsNamed(t *testing.T) {
	wantError(t, eachFrame(t, func(header []byte) { header[2] &= 0x0F }), "MP3 with a free bit rate")
}

func TestPlaylistsAreNotFollowed(t *testing.T) {
	segment := filepath.Join(t.TempDir(), "segment.mp3")
	ffmpeg(t, mixPath, "-t 1", segment)
	path := filepath.Join(t.TempDir(), "list.m3u8")
	if err := os.WriteFile(path, []byte("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+segment+"\n#EXT-X-ENDLIST\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if len(decodeWithFFmpeg(t, path)) == 0 {
		t.Fatal("ffmpeg by itself does not follow the playlist")
	}
	wantError(t, path, "takes it for hls")
}

func TestStandardInput(t *testing.T) {
	for _, options := range []string{"-f wav", "-f flac", "-f ipod"} {
		path := encode(t, options)
		data := read(t, path)
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		stdin := os.Stdin
		os.Stdin = r
		go func() {
			_, _ = w.Write(data)
			_ = w.Close()
		}()
		f, err := Open(t.Context(), "-")
		os.Stdin = stdin
		if err != nil {
			t.Fatal(err)
		}
		got, _ := sound.Load(f)
		stored, _ := io.ReadAll(f.Bytes())
		if want, _ := load(t, path); distance(got.Samples, want.Samples) > 0 || !bytes.Equal(stored, data) {
			t.Errorf("%s: a pipe differs from the file", options)
		}
		_ = errors.Join(f.Close(), r.Close())
	}
}

func TestBadInput(t *testing.T) {
	t.Setenv("PATH", "")
	wav := read(t, mixPath)
	wantError(t, "missing.wav", "check its name")
	wantError(t, t.TempDir(), "is a folder")
	wantError(t, save(t), "is empty")
	wantError(t, save(t, []byte("\xFF\xFEh\x00i\x00")), "not a WAV")
	wantError(t, save(t, wav[:44]), "no samples")
	wantError(t, save(t, wav[:22], []byte{65, 0}, wav[24:]), "limit is 64")
	wantError(t, save(t, wav[:24], []byte{0, 0, 0, 1}, wav[28:]), "limit is 768000")
	wantError(t, save(t, wav[:24], []byte{1, 0, 0, 0}, wav[28:]), "24 hours")
	wantError(t, save(t, []byte("fLaC and no more")), "damaged FLAC")
}

func TestFilesCutShortAreReadAsFarAsTheyGo(t *testing.T) {
	for _, options := range []string{"-f wav", "-f flac", "-f flac -ar 24000", "-f mp3 -ar 44100", "-f ogg -c:a libvorbis -page_duration 100000"} {
		path := encode(t, options)
		whole, _ := load(t, path)
		data := read(t, path)
		got, warnings := load(t, save(t, data[:len(data)*3/4]))
		n := len(got.Samples)
		if n < len(whole.Samples)/2 || distance(got.Samples, whole.Samples[:n]) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0], "cut short") {
			t.Errorf("%s: %d of %d values, warnings %q", options, n, len(whole.Samples), warnings)
		}
	}
}

func TestDamageIsReported(t *testing.T) {
	damage := func(options string) string {
		data := read(t, encode(t, options))
		clear(data[len(data)*2/3:][:600])
		return save(t, data)
	}
	wantError(t, damage("-f flac"), "damaged FLAC file at")
	wantError(t, damage("-f flac -ar 24000"), "damaged FLAC file at")
	wantError(t, damage("-f ogg -c:a libvorbis"), "damaged Ogg Vorbis")
}

func TestTagsDoNotChangeTheSamples(t *testing.T) {
	for _, options := range []string{"-f mp3 -ar 44100", "-f flac", "-f flac -seekable 0"} {
		path := encode(t, options)
		want, _ := load(t, path)
		data := read(t, path)
		// A tag of 2¹⁴ bytes that look like audio, as a cover picture's may.
		tag := slices.Concat([]byte("ID3\x03\x00\x00\x00\x01\x00\x00"), data[:1<<14])
		got, warnings := load(t, save(t, tag, data, []byte("TAG"), make([]byte, 125)))
		if distance(got.Samples, want.Samples) > 0 || warnings != nil {
			t.Errorf("%s: wrong samples, or warnings %q", options, warnings)
		}
	}
}

func TestAnMP3CutFromAStreamStartsWithoutNoise(t *testing.T) {
	path := encode(t, "-f mp3 -ar 44100 -write_xing 0")
	whole, _ := load(t, path)
	got, warnings := load(t, save(t, read(t, path)[5000:]))
	want := whole.Samples[len(whole.Samples)-len(got.Samples):]
	const frame = 2 * 1152
	if slices.Max(got.Samples[:frame]) != 0 || distance(got.Samples[4*frame:], want[4*frame:]) > 0 || warnings != nil {
		t.Errorf("wrong samples, or warnings %q", warnings)
	}
}

func TestStretchesOfAnMP3JoinExactly(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, options := range []string{"-ar 48000 -b:a 32k", "-ar 22050 -b:a 32k", "-ar 24000 -q:a 5"} {
		path := filepath.Join(t.TempDir(), "long.mp3")
		ffmpeg(t, mixPath, "-ac 1 -write_xing 0 "+options, path)
		survey, err := surveyMP3(section(read(t, path)))
		one := mp3Decoder{channels: 1, repack: survey.misjudged}
		errEach := newMP3Scanner(section(read(t, path))).each(func(h mp3Header, frame []byte, _ int) error {
			one.decode(h, frame)
			return nil
		})
		if err := errors.Join(err, errEach); err != nil || survey.found < 2*mp3Stretch {
			t.Fatal(survey.found, " frames: ", err)
		}
		for _, threads := range []int{1, 2} {
			runtime.GOMAXPROCS(threads)
			if got, _ := load(t, path); distance(got.Samples, one.samples) > 0 {
				t.Errorf("%s: %d threads differ from one decoder", options, threads)
			}
		}
	}
}

func TestStretchesOfAFLACJoinExactly(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	path := filepath.Join(t.TempDir(), "long.flac")
	ffmpeg(t, mixPath, "-ar 96000 -sample_fmt s32", path)
	if size := len(read(t, path)); size < 3*flacStretch {
		t.Fatal("the file has only ", size, " bytes")
	}
	want := decodeWithFFmpeg(t, path)
	for _, threads := range []int{1, 2, 5} {
		runtime.GOMAXPROCS(threads)
		if got, _ := load(t, path); distance(got.Samples, want) > 0 {
			t.Errorf("%d threads differ from ffmpeg", threads)
		}
	}
}

func TestAChainOfVorbisStreamsIsReadToItsEnd(t *testing.T) {
	path := encode(t, "-f ogg -c:a libvorbis")
	one, _ := load(t, path)
	if two, _ := load(t, save(t, read(t, path), read(t, path))); distance(two.Samples, slices.Repeat(one.Samples, 2)) > 0 {
		t.Errorf("%d samples, want twice %d", two.Len(), one.Len())
	}
}

func TestAPanicOfADecoderIsAnError(t *testing.T) {
	f := File{input: os.Stdin}
	err := f.decode(t.Context(), "FLAC", func(*io.SectionReader, *decoded) error { panic("out of range") }, nil)
	if err := errors.Join(err, f.Close()); err == nil || !strings.Contains(err.Error(), "damaged FLAC file (the decoder failed: out of range)") {
		t.Errorf("got %v", err)
	}
}

func TestTemporaryFiles(t *testing.T) {
	path, temp := encode(t, "-f flac"), t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temp)
	}
	load(t, path)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	if err := os.Remove(temp); err != nil {
		t.Fatal("temporary files are left: ", err)
	}
	wantError(t, path, "set TMPDIR")
}

// Each iteration decodes a minute of 44.1 kHz stereo.
func BenchmarkOpen(b *testing.B) {
	for _, ext := range []string{"flac", "mp3", "ogg"} {
		path := filepath.Join(b.TempDir(), "minute."+ext)
		ffmpeg(b, mixPath, "-af aloop=5:220500 -ar 44100", path)
		b.Run(ext, func(b *testing.B) {
			for b.Loop() {
				load(b, path)
			}
		})
	}
}
