package audiofile

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"separate/sound"
)

// onset returns the time of the first loud sample from a time on.
func onset(b *sound.Buffer, from float64) float64 {
	perSecond := float64(b.Format().Rate * b.Format().Channels)
	at := slices.IndexFunc(b.Samples[int(from*perSecond):], func(x float32) bool { return x > 0.05 })
	return from + float64(at)/perSecond
}

// made returns the path of what ffmpeg makes from inputs of its own.
func made(t *testing.T, options string) string {
	path := filepath.Join(t.TempDir(), "made")
	ffmpeg(t, mixPath, options, path)
	return path
}

func TestAVideosSoundStaysInStepWithItsPicture(t *testing.T) {
	const late = "-f lavfi -i color=s=32x32:d=2 -itsoffset 1 -f lavfi -i sine=d=1 -map 1 -map 2 -c:v mpeg2video "
	const gap = "-f lavfi -i sine=d=2:r=48000 -map 1 -af aselect=not(between(t\\,0.3\\,0.98)) "
	for options, from := range map[string]float64{
		late + "-f mp4": 0, late + "-f matroska -c:a flac": 0, late + "-f mpegts": 0, late + "-f mpeg -c:a mp3": 0,
		gap + "-f matroska -c:a flac -frame_size 256": 0.5, gap + "-f webm": 0.5,
	} {
		got, warnings := load(t, made(t, options))
		if at := onset(got, from); math.Abs(at-1) > 0.03 || math.Abs(sound.Seconds(got)-2) > 0.05 || warnings != nil {
			t.Errorf("%s: the sound starts at %.3f s and ends at %.3f, want 1 and 2; warnings %q", options, at, sound.Seconds(got), warnings)
		}
	}
}

func TestJoinedStreamsAreNeitherPaddedNorCut(t *testing.T) {
	for _, pair := range [][2]string{{"-f opus", "-f opus"}, {"-f mp3 -ar 44100 -write_xing 0", "-f mp3 -ar 48000 -write_xing 0 -id3v2_version 0"}, {"-f adts", "-f adts -ac 1"}} {
		got, _ := load(t, save(t, read(t, encode(t, pair[0])), read(t, encode(t, pair[1]))))
		if seconds := sound.Seconds(got); seconds < 2.59 || seconds > 2.8 {
			t.Errorf("%q: %.2f s, want about 2.6", pair, seconds)
		}
	}
}

func TestContainersAreReadAsFFmpegReadsThem(t *testing.T) {
	for _, options := range []string{"-f mpeg -c:a mp3", "-f vob -c:a mp3", "-f mpegts -c:a mp3", "-f flv -c:a mp3", "-f nut -c:a mp3", "-f mxf_opatom -ar 48000 -ac 1", "-f asf"} {
		path := encode(t, options)
		got, warnings := load(t, path)
		if want := decodeWithFFmpeg(t, path); distance(got.Samples, want) > 0 || warnings != nil {
			t.Errorf("%s: %d values for %d, or other ones; warnings %q", options, len(got.Samples), len(want), warnings)
		}
	}
	aac := encode(t, "-f adts")
	cover := append([]byte("ID3\x03\x00\x00\x01\x00\x00\x00"), make([]byte, 1<<21)...)
	if got, _ := load(t, save(t, cover, read(t, aac))); distance(got.Samples, decodeWithFFmpeg(t, aac)) > 0 {
		t.Error("a large tag changes the samples of AAC")
	}
	dff := "FRM8\x00\x00\x00\x00\x00\x00\x10\x64DSD FVER\x00\x00\x00\x00\x00\x00\x00\x04\x01\x05\x00\x00" +
		"PROP\x00\x00\x00\x00\x00\x00\x00\x3CSND FS  \x00\x00\x00\x00\x00\x00\x00\x04\x00\x2B\x11\x00" +
		"CHNL\x00\x00\x00\x00\x00\x00\x00\x0A\x00\x02SLFTSRGTCMPR\x00\x00\x00\x00\x00\x00\x00\x06DSD \x00\x00DSD \x00\x00\x00\x00\x00\x00\x10\x00"
	if got, _ := load(t, save(t, []byte(dff), bytes.Repeat([]byte{0x69}, 4096))); got.Len() != 2048 {
		t.Errorf("DSDIFF: %d samples", got.Len())
	}
	wantError(t, save(t, []byte(strings.Repeat("no sound here\n", 20))), "not an audio file")
}

// reframe returns a FLAC file in which frame number to comes in the place of frame number at.
func reframe(t *testing.T, file []byte, at, to int) []byte {
	starts, err := exec.CommandContext(t.Context(), "ffprobe", "-v", "error", "-show_entries", "packet=pos", "-of", "csv=p=0", save(t, file)).Output()
	if err != nil {
		t.Skip("ffprobe: ", err)
	}
	end, _ := strconv.Atoi(strings.Fields(string(starts))[at])
	resume, _ := strconv.Atoi(strings.Fields(string(starts))[to])
	return slices.Concat(file[:end], file[resume:])
}

func TestFLACThatWasCutOrJoinedWithoutEncoding(t *testing.T) {
	whole := read(t, encode(t, "-f flac -frame_size 1024"))
	want, _ := load(t, save(t, whole))
	got, warnings := load(t, save(t, reframe(t, whole, 0, 3)))
	if distance(got.Samples, want.Samples[2*3*1024:]) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0], "lacks the first 0.14 s") {
		t.Errorf("cut: %d samples of %d, warnings %q", got.Len(), want.Len(), warnings)
	}
	got, warnings = load(t, save(t, whole, whole[bytes.Index(whole, []byte{0, 0, 0xFF, 0xF8})+2:]))
	if distance(got.Samples, slices.Repeat(want.Samples, 2)) > 0 || warnings != nil {
		t.Errorf("joined: %d samples for twice %d, warnings %q", got.Len(), want.Len(), warnings)
	}
}

func TestSoundBeforeThePictureIsLeftOut(t *testing.T) {
	const early = "-itsoffset 0.4 -f lavfi -i color=s=32x32:d=1 -f lavfi -i sine=d=0.4,adelay=1000 -map 1 -map 2 -fps_mode passthrough -c:v mpeg2video -bf 2 "
	for _, options := range []string{"-f matroska -c:a flac", "-f mp4", "-f mpegts"} {
		got, warnings := load(t, made(t, early+options))
		if at := onset(got, 0); math.Abs(at-0.6) > 0.03 || len(warnings) != 1 || !strings.Contains(warnings[0], "start with the picture") {
			t.Errorf("%s: the sound starts at %.3f s, want 0.6; warnings %q", options, at, warnings)
		}
	}
}

func TestTimeReferencesAreReadFromAnyFormat(t *testing.T) {
	for _, options := range []string{"-f wav -write_bext 1 -c:a adpcm_ima_wav", "-f flac", "-f ogg -c:a libvorbis", "-f mp3", "-f opus", "-f wv"} {
		for tag, want := range map[string]int64{"time_reference=0000441000": 441000, "title=none": sound.Unplaced} {
			f, err := Open(t.Context(), encode(t, options+" -t 0.3 -metadata "+tag))
			if err != nil {
				t.Fatal(err)
			}
			if got := f.TimeReference(); got != want || f.Close() != nil {
				t.Errorf("%s with %s: got %d", options, tag, got)
			}
		}
	}
}

func TestWhatFollowsDamageKeepsItsTime(t *testing.T) {
	const frame = 384 // bytes and 24 ms, at 128 kbit/s and 48 kHz
	const cbr = "-f mp3 -ar 48000 -b:a 128k -id3v2_version 0"
	const flac = "-f flac -frame_size 1024"
	wipe := func(at, n int) func([]byte) []byte {
		return func(b []byte) []byte { clear(b[at:][:n]); return b }
	}
	for name, c := range map[string]struct {
		options string
		damage  func([]byte) []byte
		time    string
	}{
		"second frame":        {cbr, wipe(2*frame, 4), "0.00 s"},
		"two places":          {cbr, func(b []byte) []byte { return wipe(30*frame, 900)(wipe(10*frame, 4)(b)) }, "0.19 s, 0.67 s"},
		"bytes missing":       {cbr, func(b []byte) []byte { return slices.Delete(b, 20*frame+100, 25*frame+200) }, "0.46 s"},
		"no count":            {cbr + " -write_xing 0", wipe(20*frame, 900), "0.48 s"},
		"variable rate":       {"-f mp3 -ar 44100 -q:a 2", wipe(8000, 3000), "0."},
		"FLAC frames missing": {flac, func(b []byte) []byte { return reframe(t, b, 3, 6) }, "0.14 s: 0.14 s"},
		"FLAC frames twice":   {flac, func(b []byte) []byte { return reframe(t, b, 6, 3) }, "0.28 s"},
		"Ogg pages twice": {"-f ogg -c:a libvorbis -page_duration 100000", func(b []byte) []byte {
			pages := bytes.Split(b, []byte("OggS"))
			return bytes.Join(slices.Concat(pages[:7], pages[5:]), []byte("OggS"))
		}, "0."},
		"Ogg page": {"-f ogg -c:a libvorbis -page_duration 100000", func(b []byte) []byte {
			return bytes.Join(slices.Delete(bytes.Split(b, []byte("OggS")), 6, 7), []byte("OggS"))
		}, "0."},
	} {
		path := encode(t, c.options)
		want, _ := load(t, path)
		got, warnings := load(t, save(t, c.damage(read(t, path))))
		tail := len(want.Samples) * 3 / 4
		if got.Len() != want.Len() || distance(got.Samples[tail:], want.Samples[tail:]) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0], "damaged at "+c.time) {
			t.Errorf("%s: %d samples for %d, or other ones at the end; warnings %q", name, got.Len(), want.Len(), warnings)
		}
	}
}

func TestFLACOfSeveralPartsOrWithAStaleLength(t *testing.T) {
	const lengthAt = 22 // the lower 32 bits
	whole := read(t, encode(t, "-f flac"))
	want, _ := load(t, save(t, whole))
	if got, _ := load(t, save(t, whole[:lengthAt], []byte{0, 0, 0, 9}, whole[lengthAt+4:])); got.Len() != want.Len() {
		t.Errorf("%d samples of %d", got.Len(), want.Len())
	}
	wantError(t, save(t, whole, whole), "end to end")
	for _, options := range []string{"-ar 24000", "-ar 44100", "-ac 1"} {
		other := read(t, encode(t, "-f flac "+options))
		wantError(t, save(t, whole, other[bytes.Index(other, []byte{0, 0, 0xFF, 0xF8})+2:]), "at 1.30 s it changes from 22050 Hz")
	}
}

func TestThirtyTwoBitFLACIsReadOrNamed(t *testing.T) {
	ffmpeg(t, mixPath, "-t 0.1 -f null -")
	// One frame of 16 samples that are all 0.5, in one channel at 8 kHz.
	info := "fLaC\x80\x00\x00\x22\x00\x10\x00\x10\x00\x00\x00\x00\x00\x00\x01\xF4\x01\xF0\x00\x00\x00\x10" + strings.Repeat("\x00", 16)
	frame, crc8 := []byte("\xFF\xF8\x64\x0E\x00\x0F"), byte(0)
	for _, b := range frame {
		crc8 ^= b
		for range 8 {
			crc8 = crc8<<1 ^ crc8>>7*7
		}
	}
	frame = append(frame, crc8, 0, 0x40, 0, 0, 0)
	var sum crc16
	_, _ = sum.Write(frame)
	f, err := Open(t.Context(), save(t, []byte(info), frame, []byte{byte(sum >> 8), byte(sum)}))
	if err == nil && (f.Len() != 16 || f.Close() != nil) || err != nil && !strings.Contains(err.Error(), "needs ffmpeg 6") {
		t.Errorf("got %v, %v", f, err)
	}
}

func TestStemsKeepTheirPlaceOnATimeline(t *testing.T) {
	const place, from = 3600 * 22050, 1000
	for _, format := range []string{"wav", "flac"} {
		f, err := Open(t.Context(), encode(t, fmt.Sprint("-f ", format, " -metadata time_reference=", place, map[string]string{"wav": " -write_bext 1"}[format])))
		if err != nil {
			t.Fatal(err)
		}
		output, _ := ParseOutput(format, 16)
		path := filepath.Join(t.TempDir(), "stem")
		_, err = WriteAll(output, sound.Passage(f, from, from+50), []string{path}, os.Create, func(w []sound.Writer) error { return w[0].Write(make([]float32, 100)) })
		if err != nil || f.Close() != nil {
			t.Fatal(err)
		}
		tags, _ := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-i", path, "-f", "ffmetadata", "-").Output()
		if !strings.Contains(strings.ToLower(string(tags)), fmt.Sprintln("time_reference="+fmt.Sprint(place+from))) {
			t.Errorf("%s: ffmpeg reads the tags %q", format, tags)
		}
	}
}
