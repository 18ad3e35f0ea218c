//go:build unix

package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"separate/cmd/separate/internal/browsertest"
	"separate/cmd/separate/internal/outdir"
)

// A visit is a desk whose folder is served, with a page of it open.
type visit struct {
	browsertest.Tab
	desk     desk
	home     string
	activate func(selector string) // by the visitor's means
}

// visit starts separate serve. At the end of the test, Ctrl-C must stop it cleanly.
func (d desk) visit(b *browsertest.Browser, means string) visit {
	cmd := exec.Command("separate", "serve", "--no-browser")
	cmd.Dir = d.dir
	stdout, err := cmd.StdoutPipe()
	d.check(err, cmd.Start())
	d.Cleanup(func() { d.check(cmd.Process.Signal(os.Interrupt), cmd.Wait()) })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	d.check(err)
	home := strings.TrimSpace(line)
	v := visit{Tab: b.Open(d.T, home), desk: d, home: home}
	d.Cleanup(func() {
		v.Do(chromedp.Navigate("about:blank"))
		if faults := b.TakeFaults(); faults != nil {
			d.Errorf("the browser reports %q", faults)
		}
	})
	switch means {
	case "keyboard":
		v.activate = func(selector string) { v.Press(selector, kb.Enter) }
	case "touch":
		v.BeAPhone()
		v.activate = v.Tap
	default:
		v.activate = v.Click
	}
	return v
}

// give drops a file on the page, or where nothing is dragged, chooses it.
func (v visit) give(means, name string) {
	files := []string{v.desk.path(name)}
	if means != "mouse" {
		v.Do(chromedp.SetUploadFiles(chromedp.CSS("#files"), files))
		return
	}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: files, DragOperationsMask: 1}
		v.Do(browsertest.Call(input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 50, Y: 50, Data: data}))
	}
}

func (v visit) expectReport(title string) {
	v.Helper()
	v.Expect(fmt.Sprintf(`$(".served h1").textContent === %q && document.readyState === "complete"`, title))
}

// expectRepeat waits until the stems have played to the end of the passage, and from its start again.
func (v visit) expectRepeat() {
	v.Helper()
	browsertest.Evaluate[bool](v.Tab, `window.played = []; setInterval(() => stems[0].paused || played.push(stems[0].currentTime), 20); true`)
	v.Expect(`played.some((t, i) => t < played[i - 1] - 0.2 && t > seconds($("#from").value) - 0.05) && Math.max(...played) < seconds($("#to").value) + 0.5 && stems.every((s) => !s.paused)`)
}

func TestServedPages(t *testing.T) {
	if testing.Short() {
		t.Skip("runs several recipes, with pictures")
	}
	b := browsertest.Start(t)
	for _, means := range []string{"mouse", "keyboard", "touch"} {
		t.Run("sing along by "+means, func(t *testing.T) { singAlong(newDesk(t).visit(b, means), means) })
		t.Run("correct and cancel by "+means, func(t *testing.T) {
			v := newDesk(t).visit(b, means)
			correctANote(v)
			cancelARun(v, means)
		})
	}
	t.Run("stored folders", func(t *testing.T) { openStoredFolders(newDesk(t), b) })
}

func singAlong(v visit, means string) {
	const markup = "<img src=x onerror=console.error(1)>"
	v.desk.copyIn("README.md", markup+".mp3")
	v.give(means, markup+".mp3")
	v.Expect(fmt.Sprintf(`$(".job b").textContent === %q && /^separate: .*\.mp3: .+$/.test($(".job .warning").textContent)`, markup+".mp3"))
	if left := v.desk.snapshot("separated"); len(left) > 0 {
		v.Errorf("a file that is not audio leaves %v", left)
	}

	v.Expect(`$("#command").textContent.startsWith("separate --stems voice ")`)
	v.desk.copyIn("song.wav", "Zoë's #1.wav")
	v.give(means, "Zoë's #1.wav")
	v.expectReport("Zoë's #1.wav")
	v.Press("#from", "2"+kb.Tab+"3"+kb.Enter)
	v.activate(`[aria-label="Play all but voice"]`)
	v.expectRepeat()
	v.Expect(`stems.length === 2 && stems[0].volume < 1e-5 && stems[1].volume === 1`)

	if _, err := exec.LookPath("ffmpeg"); err != nil {
		v.Skip("ffmpeg is not on PATH, so no track is made in another key")
	}
	v.Press("#minus", kb.ArrowDown)
	v.Press("#transpose", kb.ArrowDown+kb.ArrowDown)
	v.activate("#apply")
	v.Expect(`$(".other a").download === "Zoë's #1 - minus-voice.wav" && $("#transpose").defaultValue === "-2"`)
}

// correctANote gives the first note of the melody, which only the first stem holds, to another stem.
func correctANote(v visit) {
	v.Press("[value=karaoke]", kb.ArrowUp)
	v.Expect(`$("#command").textContent === "separate --rank 3 --divergence kl song.mp3"`)
	v.activate(`[data-sample="melody.wav"]`)
	v.expectReport("melody.wav")
	// levels gives the RMS of each stem within the first note, as the browser gets it.
	const levels = `window.levels = undefined; Promise.all(stems.map(async (s) => {
		const sound = await new OfflineAudioContext(1, 1, 8000).decodeAudioData(await (await fetch(s.src)).arrayBuffer());
		return Math.hypot(...sound.getChannelData(0).subarray(1000, 2500));
	})).then((all) => window.levels = all); true`
	browsertest.Evaluate[bool](v.Tab, levels)
	v.Expect(`levels[0] > 5 * levels[1]`)

	v.Press("#from", "0.1"+kb.Tab+"0.9"+kb.Enter)
	v.Press("#view", kb.Home+"n")
	v.activate("#begin")
	v.Expect(`$("#source").value.startsWith("C4 of stem1") && $("#target").selectedOptions[0].text === "stem2"`)
	v.activate("#give")
	if browsertest.Evaluate[bool](v.Tab, `innerWidth === 400`) {
		v.CheckFitsAFinger()
	}
	v.activate("#apply")
	v.Expect(`$("#pointed").value === "The changes are made." && $("#regroup").hidden && $("#to").value === "0:00.90" && $("#show-notes").ariaPressed === "true"`)
	browsertest.Evaluate[bool](v.Tab, levels)
	v.Expect(`levels[1] > 5 * levels[0]`)
	v.activate("#play")
	v.expectRepeat()
}

// cancelARun holds the folder of results, so that the run cannot end before it is cancelled.
func cancelARun(v visit, means string) {
	v.activate("nav a")
	v.Expect(`$("#results .name").textContent === "melody"`)
	before := v.desk.snapshot("separated")
	held, err := outdir.Reopen(v.Context(), v.desk.path("separated/melody"))
	v.desk.check(err)
	v.activate(`[data-sample="melody.wav"]`)
	v.Expect(`$(".job .hint").textContent === "reading"`)
	v.Reload() // the job goes on without its tab
	v.Expect(`$(".job .hint").textContent === "reading"`)
	if means == "touch" {
		v.CheckFitsAFinger()
	}
	v.activate(".job button")
	v.Expect(`$(".job .hint").textContent === "cancelled"`)
	v.desk.check(held.Close())
	if !maps.Equal(before.results(), v.desk.snapshot("separated").results()) {
		v.Error("the results have changed")
	}
}

func openStoredFolders(d desk, b *browsertest.Browser) {
	for _, format := range []string{"format1", "format2"} {
		d.Run(format, func(t *testing.T) {
			d := desk{t, t.TempDir()}
			d.check(os.CopyFS(d.path("separated"), os.DirFS(filepath.Join("testdata", format))))
			v := d.visit(b, "mouse")
			v.Expect(`document.querySelectorAll("#results .stems a").length === 3`)
			v.Click("#results button")
			v.expectReport("mix.wav")
			v.Click("#play")
			v.Expect(`stems.length === 3 && stems.every((s) => s.currentTime > 0.1)`)
		})
	}
}
