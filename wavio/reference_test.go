package wavio

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"separate/sound"
)

// TestPublicFiles compares with what libsndfile reads from files of other projects.
func TestPublicFiles(t *testing.T) {
	const dir = "../../shared/wavs"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("the public WAV files are absent: ", err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		var name string
		var rate, channels, length int
		var wantRMS, wantPeak float64
		if _, err := fmt.Sscan(row, &name, &rate, &channels, &length, &wantRMS, &wantPeak); err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) {
			r, samples := load(t, readFile(t, filepath.Join(dir, name)))
			var energy, peak float64
			for _, x := range samples {
				energy, peak = energy+float64(x)*float64(x), max(peak, math.Abs(float64(x)))
			}
			rms := math.Sqrt(energy / float64(len(samples)))
			if r.Format().Rate != rate || r.Format().Channels != channels || r.Len() != int64(length) ||
				math.Abs(rms/wantRMS-1) > 1e-5 || math.Abs(peak/wantPeak-1) > 1e-5 || r.Warnings != nil {
				t.Errorf("got %+v, length %d, RMS %g, peak %g, warnings %q; want %s", r.Format(), r.Len(), rms, peak, r.Warnings, row)
			}
		})
	}
}

func readFile(t *testing.T, path string) []byte {
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// run returns the output of a program that must not complain.
func run(t *testing.T, line string, args ...string) []byte {
	t.Helper()
	words := strings.Fields(line)
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skip(words[0], " is not installed")
	}
	for i, word := range words {
		if word == "%" {
			words[i], args = args[0], args[1:]
		}
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil || complaint.Len() > 0 {
		t.Fatalf("%s: %v: %s", line, err, &complaint)
	}
	return out
}

func floats(raw []byte) []float32 {
	var samples []float32
	for b := range slices.Chunk(raw, 4) {
		samples = append(samples, math.Float32frombits(le.Uint32(b)))
	}
	return samples
}

func TestFilesWrittenBySoX(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tone.wav")
	for _, options := range []string{
		"-b 8", "-b 16", "-b 24", "-b 32", "-e float -b 32", "-e float -b 64", "-e a-law", "-e u-law",
		"-B -b 16", "-B -e float -b 64", "-b 24 -c 6", "-b 24 -t wavpcm",
	} {
		run(t, "sox -V1 -D -r 8000 -n "+options+" % synth 4001s sine 3 gain -0.1", path)
		_, got := load(t, readFile(t, path))
		want := floats(run(t, "sox -V1 % -L -t f32 -", path))
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-7 }) {
			t.Errorf("%s: the samples differ from sox's", options)
		}
	}
}

func TestOtherProgramsReadOurFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ramp.wav")
	for _, f := range []sound.Format{{Rate: 8000, Channels: 1}, {Rate: 44100, Channels: 2}, {Rate: 48000, Channels: 6, Layout: 0x60F}} {
		want := make([]float32, 1001*f.Channels)
		for i := range want {
			want[i] = float32(i*7-20_000) * 0x1p-15
		}
		for _, e := range []Encoding{Float32, Int16, Int24} {
			if err := os.WriteFile(path, write(t, f, e, want), 0o666); err != nil {
				t.Fatal(err)
			}
			for _, line := range []string{"sox % -L -t f32 -", "ffmpeg -v warning -guess_layout_max 0 -i % -f f32le -"} {
				if !slices.Equal(floats(run(t, line, path)), want) {
					t.Errorf("%s: wrong samples for %+v in %d bits", line, f, e.Bits())
				}
			}
		}
	}
	if got := run(t, "ffprobe -v warning -show_entries stream=channel_layout -of csv=p=0 %", path); !bytes.HasPrefix(got, []byte("5.1(side)")) {
		t.Errorf("the layout is %s", got)
	}
}

func TestFFmpegReadsOurRF64(t *testing.T) {
	const length = 600_000_000
	path := filepath.Join(t.TempDir(), "long.wav")
	head := header(sound.Format{Rate: 48000, Channels: 2}, length, Float32, sound.Unplaced, sound.Tags{})
	run(t, "ffprobe -version")
	if err := os.WriteFile(path, head, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, int64(len(head))+8*length); err != nil {
		t.Skip("no room for a sparse file: ", err)
	}
	got := run(t, "ffprobe -v warning -show_entries stream=duration_ts -of csv=p=0 %", path)
	if strings.TrimSpace(string(got)) != fmt.Sprint(length) {
		t.Errorf("the length is %s", got)
	}
}
