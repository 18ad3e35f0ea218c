package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"separate/cmd/separate/internal/browsertest"
)

// TestInChromium uses a report as its reader would, after moving its folder.
func TestInChromium(t *testing.T) {
	b := browsertest.Start(t)
	written, dir := filepath.Join(t.TempDir(), "mix"), filepath.Join(t.TempDir(), "Zoë's 50% #2 $mix")
	writeFolder(t, written, testOverview(t))
	check(t, os.Rename(written, dir))

	uses := readersJobs()
	maps.Copy(uses, map[string]func(tab){
		"play and seek":        playAndSeek,
		"quick seeks":          quickSeeks,
		"solo, mute, level":    soloMuteAndLevel,
		"components":           inspectComponents,
		"names stay text":      func(p tab) { readNames(p, dir) },
		"narrow window":        narrowWindow,
		"regroup":              func(p tab) { regroup(p, dir) },
		"merge and rename":     mergeAndRename,
		"work is kept":         func(p tab) { workIsKept(p, dir) },
		"menus keep the place": menusKeepThePlace,
		"partials":             readPartials,
		"other tracks":         playOtherTracks,
		"unusable groups":      unusableGroups,
	})
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			use(open(t, b, dir))
			if faults := b.TakeFaults(); faults != nil {
				t.Errorf("the browser reports %q", faults)
			}
		})
	}

	t.Run("the strongest first", func(t *testing.T) {
		many := t.TempDir()
		writeFolder(t, many, cutIntoMany(t))
		p := open(t, b, many)
		const shares = `[...document.querySelectorAll(".group:first-child .card")].filter((c) => c.offsetParent).map((c) => parseFloat(c.querySelector("small").textContent.replace("<", "")))`
		strongest := evaluate[[]float64](p, shares)
		p.Click(".more")
		all := evaluate[[]float64](p, shares)
		if len(strongest) != strongCards || len(all) < 10 || !slices.IsSortedFunc(all, func(a, b float64) int { return cmp.Compare(b, a) }) {
			t.Errorf("the cards have %v%%, and then %v%%", strongest, all)
		}
	})

	t.Run("a folder whose name is not UTF-8", func(t *testing.T) {
		latin := filepath.Join(t.TempDir(), "Zoë's caf\xe9")
		if os.CopyFS(latin, os.DirFS(dir)) != nil {
			t.Skip("the file system takes only UTF-8")
		}
		readNames(open(t, b, latin), latin)
		if faults := b.TakeFaults(); faults != nil {
			t.Errorf("the browser reports %q", faults)
		}
	})

	t.Run("missing stem", func(t *testing.T) {
		check(t, os.Remove(filepath.Join(dir, testRun().StemFiles[0])))
		p := open(t, b, dir)
		p.Expect(`$("#trouble").textContent.includes("Cannot play low #1")`)
		p.Click("#play")
		p.Expect(`stems[1].currentTime > 0.1`)
		if b.TakeFaults() == nil {
			t.Error("the browser's complaint about the file was not noticed")
		}
	})
}

const inStep = `stems.every((s) => !s.paused) && Math.abs(stems[0].currentTime - stems[1].currentTime) < 0.03`

func playAndSeek(p tab) {
	p.Click("#play")
	p.Expect(inStep + ` && $("#view").ariaValueNow > 0.2`)

	p.Press("#view", " ")
	p.Expect(`stems.every((s) => s.paused)`)
	p.Do(chromedp.MouseClickXY(p.PointIn("#view", 0.25)))
	p.Expect(`stems.every((s) => Math.abs(s.currentTime - 2.5) < 0.03) && $("#clock").textContent === "0:02.5 / 0:10.0"`)
	p.Press("#view", kb.ArrowRight+" ")
	p.Expect(inStep + ` && stems[0].currentTime > 2.7`)

	// A stem that falls behind is brought back.
	evaluate[float64](p, `stems[1].currentTime = 0`)
	p.Expect(inStep + ` && stems[1].currentTime > 2.7`)

	p.Do(chromedp.MouseClickXY(p.PointIn("#view", 0.98)))
	p.Expect(`$("#play").textContent === "Play" && stems.every((s) => s.paused && s.currentTime === 0)`)
}

// Chromium may stall on a seek that overtakes another, so of many at once the player makes the first and the last.
func quickSeeks(p tab) {
	p.Click("#play")
	p.Expect(inStep + ` && stems[0].currentTime > 0.1`)
	p.Press("#view", " "+kb.Home)
	p.Expect(`stems.every((s) => s.paused && !s.seeking && s.currentTime === 0)`)
	evaluate[bool](p, `window.seeks = 0; stems[0].addEventListener("seeking", () => seeks++);
		for (let i = 0; i < 20; i++) $("#view").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"})); true`)
	p.Expect(`stems.every((s) => !s.seeking && Math.abs(s.currentTime - 4) < 0.01) && seeks === 2`)
}

func soloMuteAndLevel(p tab) {
	expectVolumes := func(want string) {
		p.Helper()
		p.Expect(fmt.Sprintf(`stems.map((s) => s.volume.toFixed(2)).join(" ") === %q`, want))
	}
	p.Click("#tracks .track:nth-child(2) .solo")
	expectVolumes("0.00 1.00")
	p.expectColor(0.7, a4InSpectrogram*5/4, 2) // an octave higher
	p.expectColor(0.3, a4InSpectrogram, 0)
	p.Do(chromedp.KeyEvent(" "))
	p.Expect(inStep + ` && stems[0].volume < 1e-5 && stems[1].volume === 1`)
	p.Do(chromedp.KeyEvent(" "))
	p.Expect(`stems[0].paused`)
	p.Press("#tracks .track:nth-child(2) .solo", kb.Enter)
	p.Press("#tracks .track:nth-child(2) .mute", kb.Enter)
	expectVolumes("1.00 0.00")
	p.Press("#tracks .level", strings.Repeat(kb.ArrowLeft, 6))
	expectVolumes("0.50 0.00")
	p.Press("#mix .level", strings.Repeat(kb.ArrowLeft, 6))
	expectVolumes("0.25 0.00")
	p.Expect(`$("#preview").volume.toFixed(2) === "0.50"`)
	p.Click("#tracks .track:nth-child(2) .without")
	expectVolumes("0.25 0.00")
	p.Click("#reset")
	expectVolumes("0.25 0.50")
}

func cardOf(number int) string { return fmt.Sprintf(`.card[data-number="%d"]`, number) }

func inspectComponents(p tab) {
	expectNote := func(number int, note string) {
		p.Helper()
		var hz float64
		readout := p.Text(cardOf(number) + " output")
		_, err := fmt.Sscanf(strings.TrimPrefix(readout, "partial 1 · "), "%f Hz · "+note+" · ", &hz)
		if err != nil || math.Abs(hz/noteHz[number-1]-1) > 0.02 {
			p.Errorf("component %d reads %q, want about %v Hz, %s", number, readout, noteHz[number-1], note)
		}
	}
	x, y := p.PointIn(cardOf(2)+" .template", math.Log(440/27.5)/math.Log(testRate/2/27.5))
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	p.Expect("/ (0|−[12]) dB$/.test($(`" + cardOf(2) + " output`).value)")
	expectNote(2, "A4")
	p.Do(chromedp.Focus(chromedp.CSS(cardOf(5) + " .template")))
	expectNote(5, "E6")

	p.Do(chromedp.MouseClickXY(p.PointIn(cardOf(1)+" .activation", 0.5)))
	p.Expect(`Math.abs(stems[0].currentTime - 5) < 0.1`)
	p.Click("#play")
	p.Click(cardOf(3) + " .preview")
	p.Expect(`$("#preview").currentTime > 0.1 && stems.every((s) => s.paused)`)
	p.Click("#play")
	p.Expect(`$("#preview").paused && ` + inStep)
}

func readNames(p tab, dir string) {
	for _, selector := range []string{"h1", ".warning", "dd"} {
		if got := p.Text(selector); got != markupName {
			p.Errorf("%s holds %q", selector, got)
		}
	}
	if got := p.Text("#tracks .track:nth-child(2) small"); !strings.Contains(got, markupName) {
		p.Errorf("a stem's row says %q", got)
	}
	p.Do(chromedp.ScrollIntoView(chromedp.CSS(".gallery img")))
	p.Expect(`$(".gallery img").naturalWidth > 0`)
	want := slices.Concat([]string{"separate", "-o", dir + "/again"}, testRun().Command[1:], []string{"&&", "separate", "regroup", dir + "/again/mix"}, testRun().Regroup)
	if got := p.words("#repeat-command"); !slices.Equal(got, want) {
		p.Errorf("the command that repeats the run is %q", got)
	}
}

func narrowWindow(p tab) {
	p.Do(chromedp.EmulateViewport(320, 640))
	p.Press(cardOf(1)+" select", kb.ArrowDown)
	p.Expect(`!$("#regroup").hidden && innerWidth === 320 && document.documentElement.scrollWidth <= innerWidth && $("nav a:last-child").offsetWidth > 0`)
	p.BeAPhone()
	p.Press("#view", "in")
	p.Tap("#begin")
	p.Expect(`!$("#correct").hidden`)
	p.CheckFitsAFinger()
}

func regroup(p tab, dir string) {
	expectFlags := func(flags ...string) {
		p.Helper()
		want := append([]string{"separate", "regroup", dir}, flags...)
		if got := p.words("#regroup-command"); !slices.Equal(got, want) {
			p.Fatalf("the command is %q, want %q", got, want)
		}
	}
	p.Expect(`$("#regroup").hidden`)
	p.Press(cardOf(2)+" select", kb.ArrowDown)
	expectFlags("--stem", stemNames[1]+"=2")
	p.Do(chromedp.KeyEvent(kb.ArrowDown)) // the menu has kept the focus
	expectFlags("--drop", "2")
	p.Do(chromedp.DragAndDrop(chromedp.CSS(cardOf(2)+" b"), chromedp.CSS(cardOf(1)+" b")))
	p.Expect(`$("#regroup").hidden`)

	p.Click("#add-stem")
	p.Do(chromedp.KeyEvent("a `tune`"))
	for _, number := range []int{1, 3, 4, 5} {
		p.Press(cardOf(number)+" select", kb.End+kb.ArrowUp)
	}
	p.Press(".stem-name", kb.End+"!")
	p.Press("#minus", kb.End)
	expectFlags("--stem", stemNames[0]+"!="+stemNames[0], "--stem", "a `tune`=1,3-5", "--minus", "a `tune`")
}

func unusableGroups(p tab) {
	p.Click("#add-stem")
	p.Do(chromedp.KeyEvent(strings.ToUpper(stemNames[0])))
	p.Press(cardOf(5)+" select", kb.ArrowDown)
	p.Expect(`$("#regroup-command").textContent === "" && $("#regroup-advice").textContent.startsWith("Two stems")`)
	for number := range noteHz {
		p.Press(cardOf(number+1)+" select", kb.End)
	}
	p.Expect(`$("#regroup-advice").textContent === "Keep at least one component."`)
}

func mergeAndRename(p tab) {
	for number := range 3 {
		p.Press(cardOf(number+1)+" select", kb.ArrowDown)
	}
	evaluate[bool](p, `$(".group:nth-child(2) .stem-name").value = ""; true`)
	p.Press(".group:nth-child(2) .stem-name", stemNames[0])
	if got, want := p.words("#regroup-command")[3:], []string{"--stem", stemNames[0] + "=" + stemNames[1], "--stem", stemNames[0] + "=1-3"}; !slices.Equal(got, want) {
		p.Errorf("the flags are %q, want %q", got, want)
	}
}

func workIsKept(p tab, dir string) {
	p.Click("#tracks .mute")
	p.Press("#mix .level", kb.ArrowLeft)
	p.Click("#add-stem")
	p.Do(chromedp.KeyEvent("new"))
	p.Press(cardOf(2)+" select", kb.End+kb.ArrowUp)
	p.Press("#minus", kb.End)
	command := p.Text("#regroup-command")
	p.Reload()
	p.Expect(`stems[0].volume < 1e-5 && $("#mix .level").value === "-1" && $(".group:nth-child(3) .card").dataset.number === "2"`)
	if got := p.Text("#regroup-command"); got != command || !strings.Contains(got, "new=2") {
		p.Errorf("the command was %q, and is %q", command, got)
	}

	// Once the files have changed, the moves are done with, and the levels stay.
	path := filepath.Join(dir, "report.html")
	page, err := os.ReadFile(path)
	check(p.T, err)
	defer func() { check(p.T, os.WriteFile(path, page, 0o644)) }()
	check(p.T, os.WriteFile(path, []byte(strings.Replace(string(page), "a b=1-3", "a b=1,3", 1)), 0o644))
	p.Reload()
	p.Expect(`$("#regroup").hidden && stems[0].volume < 1e-5`)
}

func menusKeepThePlace(p tab) {
	p.Do(chromedp.EmulateViewport(400, 640))
	p.Do(chromedp.Focus(chromedp.CSS(cardOf(4) + " select")))
	top := "$(`" + cardOf(4) + "`).getBoundingClientRect().top"
	before := evaluate[float64](p, top)
	p.Do(chromedp.KeyEvent(kb.ArrowUp))
	p.Expect(fmt.Sprintf(`$(".arriving").textContent.includes("4") && Math.abs(%s - %v) < 2`, top, before))
	p.Expect(`$("#add-stem").getBoundingClientRect().bottom < innerHeight`)
	p.Do(chromedp.KeyEvent(kb.Escape))
	p.Expect(`document.activeElement === $("#add-stem")`)
	p.Do(chromedp.KeyEvent(kb.Escape))
	p.Expect("document.activeElement === $(`" + cardOf(4) + " select`)")
}

// readPartials reads a template by finger and by keys, and finds two peaks among ripples.
func readPartials(p tab) {
	if got := p.Text(cardOf(1) + " .scale"); got != "Hz1001k10k" {
		p.Errorf("the template's axis reads %q", got)
	}
	p.Expect(`[...document.querySelectorAll(".time span")].every((s) => s.textContent.startsWith("0:"))`)
	x, y := p.PointIn(cardOf(1)+" .template", math.Log(1000/27.5)/math.Log(testRate/2/27.5))
	evaluate[bool](p, fmt.Sprintf("const e = $(`%s .template`); e.dispatchEvent(new PointerEvent(`pointerdown`, {clientX: %v, clientY: %v})); e.focus(); true", cardOf(1), x, y))
	p.Expect("$(`" + cardOf(1) + " output`).value.includes(`B5`)")
	p.Press(cardOf(2)+" .template", kb.ArrowRight+kb.ArrowRight+kb.ArrowLeft)
	p.Expect("/^partial 2 · 8(79|80|81) Hz · A5/.test($(`" + cardOf(2) + " output`).value)")
	source, err := files.ReadFile("page/templates.js")
	check(p.T, err)
	got := evaluate[[]int](p, `const recording = {lowHz: 100, highHz: 200};`+string(source)+`; peaks([90, 0, 60, 52, 58, 50, 110, 85, 110, 20, 20, 70, 66, 90])`)
	if !slices.Equal(got, []int{1, 9}) {
		p.Errorf("the peaks are at %v", got)
	}
}

func playOtherTracks(p tab) {
	p.Click("#play")
	p.Expect(inStep + ` && $(".other a").textContent === "minus/minus-low #1.wav"`)
	evaluate[bool](p, `$(".other audio").play(); true`)
	p.Expect(`$(".other audio").currentTime > 0.1 && stems.every((s) => s.paused)`)
	p.Click("#play")
	p.Expect(`$(".other audio").paused`)
}
