package report

import (
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// readersJobs returns each job of a reader, done by each hand.
func readersJobs() map[string]func(tab) {
	jobs := map[string]func(tab){"correct a component and a stem": correctComponentAndStem, "read the notes": readNotes, "whole stems": moveWholeStems}
	maps.Copy(jobs, practiceJobs)
	for means, take := range map[string]func(tab) hand{
		"mouse": func(p tab) hand { return mouse{p} }, "keyboard": func(p tab) hand { return keyboard{p} }, "touch": onAPhone,
	} {
		maps.Copy(jobs, map[string]func(tab){
			"practise by " + means: func(p tab) { practise(p, take(p)) },
			"study by " + means:    func(p tab) { study(p, take(p)) },
			"correct by " + means:  func(p tab) { correct(p, take(p)) },
		})
	}
	return jobs
}

func practise(p tab, h hand) {
	h.markThreeToFour()
	p.Expect(`Math.abs(seconds($("#from").value) - 3) < 0.05 && Math.abs(seconds($("#to").value) - 4) < 0.05`)
	evaluate[bool](p, `window.played = []; setInterval(() => stems[1].paused || played.push(stems[1].currentTime), 20); true`)
	h.activate("#tracks .without")
	p.Expect(inStep + ` && stems[0].volume < 1e-5 && stems[1].volume === 1`)
	const repeats = `played.filter((t, i) => t < played[i - 1] - 0.5).length`
	p.Expect(repeats + ` >= 1 && ` + inStep)
	p.Press("#speed", "45"+kb.Enter)
	p.Expect(repeats + ` >= 2 && stems.every((s) => s.playbackRate === 0.45 && s.preservesPitch) && ` + inStep)
	p.Expect(`Math.min(...played) > 2.95 && Math.max(...played) < 4.4`)
	h.activate("#clear")
	p.Expect(`stems[1].currentTime > 4.4`)
}

// axis is the times at the ends of the view, from the places of its labels.
const axis = `const ticks = [...$(".time").children].map((s) => [parseFloat(s.style.left) / 100, seconds(s.textContent)]);
	const width = (ticks[1][1] - ticks[0][1]) / (ticks[1][0] - ticks[0][0]), from = ticks[0][1] - ticks[0][0] * width;`

func (p tab) expectView(condition string) {
	p.Expect(`(() => {` + axis + `return ` + condition + `})()`)
}

// expectPixel waits until a condition holds of r, g, b and alpha, at shares of the way across and up the picture.
func (p tab) expectPixel(across, up float64, condition string) {
	p.Helper()
	p.Expect(fmt.Sprintf(`(() => {
		const c = $("canvas"), copy = new OffscreenCanvas(1, 1).getContext("2d");
		copy.drawImage(c, -Math.floor(%v * c.width), -Math.floor((1 - %v) * c.height));
		const [r, g, b, alpha] = copy.getImageData(0, 0, 1, 1).data;
		return %s;
	})()`, across, up, condition))
}

// expectColor waits until the picture has the colour of a group, or with 0 none.
func (p tab) expectColor(across, up float64, group int) {
	p.Helper()
	if group == 0 {
		p.expectPixel(across, up, `alpha < 30`)
		return
	}
	p.expectPixel(across, up, fmt.Sprintf(`[$(".group:nth-child(%d)").style.getPropertyValue("--color")]
		.map((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)))
		.some((want) => alpha > 200 && (r * want[0] + g * want[1] + b * want[2]) / Math.hypot(r, g, b) / Math.hypot(...want) > 0.97)`, group))
}

func study(p tab, h hand) {
	p.expectColor(0.3, a4InSpectrogram, 1)
	p.expectColor(0.9, a4InSpectrogram, 0)
	h.pointAtA4()
	p.Expect(`/^0:0(2\.9|3\.0)\d · 4[34]\d Hz · A4 · component 2 of low/.test($("#pointed").value)`)

	h.zoomInAtThree()
	p.expectView(`width > 1 && width < 2 && Math.abs(from + 0.3 * width - 3) < 0.1`)
	p.expectColor(0.9, a4InSpectrogram, 1)
	h.panRight()
	p.expectView(`width > 1 && width < 2 && from > 3.1 && !$("#from").value`)
	p.PointIn(cardOf(1), 0)
	p.Expect("!/V\\d\\d?h/.test($(`" + cardOf(1) + " .activation path`).getAttribute(`d`))") // A3 is over
	p.PointIn(cardOf(2), 0)
	p.Expect("/^M0,100V[1-4]?\\dh/.test($(`" + cardOf(2) + " .activation path`).getAttribute(`d`))") // and A4 is loud

	h.activate("#play")
	p.expectView(`from > 4.5 && width < 2 && stems[0].currentTime > from && stems[0].currentTime < from + width`)
	h.activate("#play")
	h.activate("#zoom-all")
	h.activate("#show-notes")
	p.expectColor(0.3, a4InRoll, 1)
	p.expectColor(0.7, a4InRoll+12.0/34, 2)
	p.expectColor(0.7, a4InRoll, 0)
	p.Expect(`document.documentElement.scrollWidth <= innerWidth`)
}

func (p tab) expectFlags(pattern string) {
	p.Helper()
	p.Expect(`!$("#regroup").hidden`)
	if got := strings.Join(p.words("#regroup-command")[3:], " "); !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		p.Errorf("the flags are %s, want %s", got, pattern)
	}
}

func correct(p tab, h hand) {
	h.activate("#show-notes")
	h.pickA4()
	h.activate("#begin")
	p.Expect(`$("#source").value.startsWith("A4 of low") && [...$("#target").options].every((o) => !o.text.startsWith("low"))`)
	h.activate("#give")
	p.expectFlags(`--stem it's \$HOME=2@0:0(1\.9\d|2[.\d]*)-0:0(3\.9\d?|4[.\d]*)`)
	p.expectColor(0.3, a4InRoll, 2)
	h.activate("#corrections button")
	p.Expect(`$("#regroup").hidden`)
	p.expectColor(0.3, a4InRoll, 1)
}

func readNotes(p tab) {
	p.Click("#show-notes")
	mouse{p}.pickA4()
	p.Expect(`/^440 Hz · A4 of low .* · from 0:0(1\.9|2\.\d)\d for (1\.[6-9]|2\.0)\d s$/.test($("#pointed").value)`)
	p.expectPixel(0.3, 13.0/34+0.001, `alpha > 200 && r + g + b < 200`) // the outline
	p.Click("#tracks .solo")
	p.Expect(`/^A3B3.*E5F5$/.test($(".keys").textContent)`)
	mouse{p}.drag("#view", 0.85, 0.95)
	p.Click("#begin")
	p.Expect(`[...$("#source").options].map((o) => o.text).join() === "all of it's $HOME,component 5 (E6)"`)
}

func moveWholeStems(p tab) {
	p.Press(".whole", kb.ArrowDown)
	p.expectFlags(`--stem it's \$HOME=1-3`)
	p.Do(chromedp.KeyEvent(kb.ArrowDown))
	p.expectFlags(`--drop 1-3`)
	p.Do(chromedp.KeyEvent(kb.Home))
	p.Expect(`$("#regroup").hidden`)
	for _, number := range []int{1, 2} {
		p.Click("#add-stem")
		p.Press(cardOf(number)+" select", kb.End+kb.ArrowUp)
	}
	p.Click(".remove")
	p.expectFlags(`--stem stem4=2`)
}

func correctComponentAndStem(p tab) {
	mouse{p}.drag(cardOf(4)+" .activation", 0.65, 0.75)
	p.Expect(`$("#source").value === "component 4"`)
	p.Press("#target", kb.End)
	p.Click("#give")
	p.typeInto("#from", "1")
	p.typeInto("#to", "3"+kb.Enter)
	p.Click("#begin")
	p.Press("#target", kb.End+kb.ArrowUp)
	p.Click("#give")
	const flags = `--stem stem3=low #1 & 100%@0:01-0:03 --drop 4@0:06\.\d+-0:07\.\d+`
	p.expectFlags(flags)
	p.expectColor(0.25, a4InSpectrogram, 3)
	p.expectColor(0.35, a4InSpectrogram, 1)
	p.Do(chromedp.Reload())
	p.expectFlags(flags)
}
