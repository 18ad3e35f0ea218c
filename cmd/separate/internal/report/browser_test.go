package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// TestInChromium uses a report as its reader would, after moving its folder.
func TestInChromium(t *testing.T) {
	b := startBrowser(t)
	written, dir := filepath.Join(t.TempDir(), "mix"), filepath.Join(t.TempDir(), "Zoë's 50% #2 $mix")
	writeFolder(t, written)
	check(t, os.Rename(written, dir))

	for name, use := range map[string]func(tab){
		"play and seek":     playAndSeek,
		"solo, mute, level": soloMuteAndLevel,
		"components":        inspectComponents,
		"names stay text":   readNames,
		"narrow window":     narrowWindow,
		"regroup":           func(p tab) { regroup(p, dir) },
		"unusable groups":   unusableGroups,
	} {
		t.Run(name, func(t *testing.T) {
			use(b.open(t, dir))
			if faults := b.takeFaults(); faults != nil {
				t.Errorf("the browser reports %q", faults)
			}
		})
	}

	t.Run("missing stem", func(t *testing.T) {
		check(t, os.Remove(filepath.Join(dir, testRun().StemFiles[0])))
		p := b.open(t, dir)
		p.expect(`$("#trouble").textContent.includes("Cannot play low #1")`)
		p.click("#play")
		p.expect(`stems[1].currentTime > 0.1`)
		if b.takeFaults() == nil {
			t.Error("the browser's complaint about the file was not noticed")
		}
	})
}

const inStep = `stems.every((s) => !s.paused) && Math.abs(stems[0].currentTime - stems[1].currentTime) < 0.03`

func playAndSeek(p tab) {
	p.click("#play")
	p.expect(inStep + ` && $("#seek").valueAsNumber > 0.2`)

	p.press("#seek", " ")
	p.expect(`stems.every((s) => s.paused)`)
	p.do(chromedp.MouseClickXY(p.pointIn("#seek", 0.25)))
	p.expect(`stems.every((s) => Math.abs(s.currentTime - 2.5) < 0.03) && $("#clock").textContent === "0:02.5 / 0:10.0"`)
	p.press("#seek", kb.ArrowRight+" ")
	p.expect(inStep + ` && stems[0].currentTime > 2.7`)

	// A stem that falls behind is brought back.
	evaluate[float64](p, `stems[1].currentTime = 0`)
	p.expect(inStep + ` && stems[1].currentTime > 2.7`)

	p.do(chromedp.MouseClickXY(p.pointIn("#seek", 0.98)))
	p.expect(`$("#play").textContent === "Play" && stems.every((s) => s.paused && s.currentTime === 0)`)
}

func soloMuteAndLevel(p tab) {
	expectVolumes := func(want string) {
		p.Helper()
		p.expect(fmt.Sprintf(`stems.map((s) => s.volume.toFixed(2)).join(" ") === %q`, want))
	}
	p.click("#tracks .track:nth-child(2) .solo")
	expectVolumes("0.00 1.00")
	p.expect(`$(".layers img").style.opacity === "0"`)
	p.press("#tracks .track:nth-child(2) .solo", " ")
	p.press("#tracks .track:nth-child(2) .mute", kb.Enter)
	expectVolumes("1.00 0.00")
	p.press("#tracks .level", strings.Repeat(kb.ArrowLeft, 6))
	expectVolumes("0.50 0.00")
	p.press("#mix .level", strings.Repeat(kb.ArrowLeft, 6))
	expectVolumes("0.25 0.00")
	p.click("#reset")
	expectVolumes("0.50 0.50")
}

func cardOf(number int) string { return fmt.Sprintf(`.card[data-number="%d"]`, number) }

func inspectComponents(p tab) {
	expectNote := func(number int, note string) {
		p.Helper()
		var hz float64
		readout := p.text(cardOf(number) + " output")
		_, err := fmt.Sscanf(readout, "%f Hz · "+note+" · ", &hz)
		if err != nil || math.Abs(hz/noteHz[number-1]-1) > 0.02 {
			p.Errorf("component %d reads %q, want about %v Hz, %s", number, readout, noteHz[number-1], note)
		}
	}
	x, y := p.pointIn(cardOf(2)+" .template", math.Log(440/27.5)/math.Log(testRate/2/27.5))
	p.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	p.expect("/ (0|−[12]) dB$/.test($(`" + cardOf(2) + " output`).value)")
	expectNote(2, "A4")
	p.do(chromedp.Focus(chromedp.CSS(cardOf(5) + " .template")))
	expectNote(5, "E6")

	p.do(chromedp.MouseClickXY(p.pointIn(cardOf(1)+" .activation", 0.5)))
	p.expect(`Math.abs(stems[0].currentTime - 5) < 0.1`)
	p.click("#play")
	p.click(cardOf(3) + " .preview")
	p.expect(`$("#preview").currentTime > 0.1 && stems.every((s) => s.paused)`)
	p.click("#play")
	p.expect(`$("#preview").paused && ` + inStep)
}

func readNames(p tab) {
	for _, selector := range []string{"h1", ".warning", "dd"} {
		if got := p.text(selector); got != markupName {
			p.Errorf("%s holds %q", selector, got)
		}
	}
	p.do(chromedp.ScrollIntoView(chromedp.CSS(".gallery img")))
	p.expect(`$(".gallery img").naturalWidth > 0`)
	if got := p.words("#repeat-command"); !slices.Equal(got, testRun().Command) {
		p.Errorf("the command that repeats the run is %q", got)
	}
}

func narrowWindow(p tab) {
	p.do(chromedp.EmulateViewport(320, 640))
	p.press(cardOf(1)+" select", kb.ArrowDown)
	p.expect(`!$("#regroup").hidden && innerWidth === 320 && document.documentElement.scrollWidth <= innerWidth`)
}

func regroup(p tab, dir string) {
	expectFlags := func(flags ...string) {
		p.Helper()
		want := append([]string{"separate", "regroup", dir}, flags...)
		if got := p.words("#regroup-command"); !slices.Equal(got, want) {
			p.Fatalf("the command is %q, want %q", got, want)
		}
	}
	p.expect(`$("#regroup").hidden`)
	p.press(cardOf(2)+" select", kb.ArrowDown)
	expectFlags("--stem", stemNames[1]+"=2")
	p.do(chromedp.KeyEvent(kb.ArrowDown)) // the menu has kept the focus
	expectFlags("--drop", "2")
	p.do(chromedp.DragAndDrop(chromedp.CSS(cardOf(2)+" b"), chromedp.CSS(cardOf(1)+" b")))
	p.expect(`$("#regroup").hidden`)

	p.click("#add-stem")
	p.do(chromedp.KeyEvent("a `tune`"))
	for _, number := range []int{1, 3, 4, 5} {
		p.press(cardOf(number)+" select", kb.End+kb.ArrowUp)
	}
	p.press(".stem-name", kb.End+"!")
	p.press("#minus", kb.End)
	expectFlags("--stem", stemNames[0]+"!="+stemNames[0], "--stem", "a `tune`=1,3-5", "--minus", "a `tune`")
}

func unusableGroups(p tab) {
	p.click("#add-stem")
	p.do(chromedp.KeyEvent(strings.ToUpper(stemNames[0])))
	p.expect(`$("#regroup-command").textContent === "" && $("#regroup-advice").textContent.startsWith("Two stems")`)
	for number := range noteHz {
		p.press(cardOf(number+1)+" select", kb.End)
	}
	p.expect(`$("#regroup-advice").textContent === "Keep at least one component."`)
}
