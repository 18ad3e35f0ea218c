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
	jobs := map[string]func(tab){"type a passage": typeAPassage, "correct a component and a stem": correctComponentAndStem}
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
	p.expect(`Math.abs(seconds($("#from").value) - 3) < 0.05 && Math.abs(seconds($("#to").value) - 4) < 0.05`)
	evaluate[bool](p, `window.played = []; setInterval(() => stems[1].paused || played.push(stems[1].currentTime), 20); true`)
	h.activate("#tracks .without")
	p.expect(inStep + ` && stems[0].volume < 1e-5 && stems[1].volume === 1`)
	const repeats = `played.filter((t, i) => t < played[i - 1] - 0.5).length`
	p.expect(repeats + ` >= 1 && ` + inStep)
	p.press("#speed", kb.End) // a phone shows the system's own menu
	p.expect(repeats + ` >= 2 && stems.every((s) => s.playbackRate === 0.5 && s.preservesPitch) && ` + inStep)
	p.expect(`Math.min(...played) > 2.95 && Math.max(...played) < 4.4`)
	h.activate("#clear")
	p.expect(`stems[1].currentTime > 4.4`)
}

// axis is the times at the ends of the view, from the places of its labels.
const axis = `const ticks = [...$(".time").children].map((s) => [parseFloat(s.style.left) / 100, seconds(s.textContent)]);
	const width = (ticks[1][1] - ticks[0][1]) / (ticks[1][0] - ticks[0][0]), from = ticks[0][1] - ticks[0][0] * width;`

func (p tab) expectView(condition string) {
	p.expect(`(() => {` + axis + `return ` + condition + `})()`)
}

// expectColor waits until the picture has the colour of a group, or with 0 none, at shares of the way across and up.
func (p tab) expectColor(across, up float64, group int) {
	p.Helper()
	p.expect(fmt.Sprintf(`(() => {
		const c = $("canvas"), copy = new OffscreenCanvas(1, 1).getContext("2d");
		copy.drawImage(c, -Math.floor(%v * c.width), -Math.floor((1 - %v) * c.height));
		const [r, g, b, alpha] = copy.getImageData(0, 0, 1, 1).data;
		const hex = $(".group:nth-child(%d)")?.style.getPropertyValue("--color"), want = [1, 3, 5].map((i) => parseInt(hex?.slice(i, i + 2), 16));
		return hex ? alpha > 200 && (r * want[0] + g * want[1] + b * want[2]) / Math.hypot(r, g, b) / Math.hypot(...want) > 0.97 : alpha < 30;
	})()`, across, up, group))
}

func study(p tab, h hand) {
	p.expectColor(0.3, a4InSpectrogram, 1)
	p.expectColor(0.9, a4InSpectrogram, 0)
	h.pointAtA4()
	p.expect(`/^0:0(2\.9|3\.0)\d · 4[34]\d Hz · A4 · component 2 of low/.test($("#pointed").value)`)

	h.zoomInAtThree()
	p.expectView(`width > 1 && width < 2 && Math.abs(from + 0.3 * width - 3) < 0.1`)
	p.expectColor(0.9, a4InSpectrogram, 1)
	h.panRight()
	p.expectView(`width > 1 && width < 2 && from > 3.1 && !$("#from").value`)
	p.pointIn(cardOf(1), 0)
	p.expect("!/V\\d\\d?h/.test($(`" + cardOf(1) + " .activation path`).getAttribute(`d`))") // A3 is over
	p.pointIn(cardOf(2), 0)
	p.expect("/^M0,100V[1-4]?\\dh/.test($(`" + cardOf(2) + " .activation path`).getAttribute(`d`))") // and A4 is loud

	h.activate("#play")
	p.expectView(`from > 4.5 && width < 2 && stems[0].currentTime > from && stems[0].currentTime < from + width`)
	h.activate("#play")
	h.activate("#zoom-all")
	h.activate("#show-notes")
	p.expectColor(0.3, a4InRoll, 1)
	p.expectColor(0.7, a4InRoll+12.0/34, 2)
	p.expectColor(0.7, a4InRoll, 0)
	p.expect(`document.documentElement.scrollWidth <= innerWidth`)
}

func (p tab) expectFlags(pattern string) {
	p.Helper()
	p.expect(`!$("#regroup").hidden`)
	if got := strings.Join(p.words("#regroup-command")[3:], " "); !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		p.Errorf("the flags are %s, want %s", got, pattern)
	}
}

func correct(p tab, h hand) {
	h.activate("#show-notes")
	h.pickA4()
	p.expect(`$("#source").value.startsWith("A4 of low")`)
	h.activate("#give")
	p.expectFlags(`--stem it's \$HOME=2@0:0(1\.9\d|2[.\d]*)-0:0(3\.9\d?|4[.\d]*)`)
	p.expectColor(0.3, a4InRoll, 2)
	h.activate("#corrections button")
	p.expect(`$("#regroup").hidden`)
	p.expectColor(0.3, a4InRoll, 1)
}

func (p tab) typeInto(field, text string) {
	p.Helper()
	evaluate[bool](p, "$(`"+field+"`).select(); true")
	p.press(field, text+kb.Enter)
}

func typeAPassage(p tab) {
	for text, fault := range map[string]string{"soon": "Type a time", "0:75": "Type a time", "0:11": "The recording goes from 0:00.0 to 0:10.0"} {
		p.typeInto("#to", text)
		p.expect(fmt.Sprintf(`$("#passage-fault").textContent.startsWith(%q) && $("#clear").disabled`, fault))
	}
	p.typeInto("#to", "0:10")
	p.typeInto("#from", "9,5")
	p.click("#zoom-passage")
	p.expectView(`width < 0.6 && $("#from").value === "0:09.50" && !$("#passage-fault").textContent`)
	evaluate[bool](p, `window.seeks = 0; stems[0].addEventListener("seeked", () => seeks++); true`)
	p.click("#play")
	p.expect(`seeks > 2 && stems[0].currentTime >= 9.5 && ` + inStep) // the end of the files does not stop it
}

func correctComponentAndStem(p tab) {
	mouse{p}.drag(cardOf(4)+" .activation", 0.65, 0.75)
	p.expect(`$("#source").value === "component 4"`)
	p.press("#target", kb.End)
	p.click("#give")
	p.typeInto("#from", "1")
	p.typeInto("#to", "3")
	p.press("#source", kb.Home+kb.ArrowDown)
	p.press("#target", kb.End+kb.ArrowUp)
	p.click("#give")
	const flags = `--stem stem3=low #1 & 100%@0:01-0:03 --drop 4@0:06\.\d+-0:07\.\d+`
	p.expectFlags(flags)
	p.expectColor(0.25, a4InSpectrogram, 3)
	p.expectColor(0.35, a4InSpectrogram, 1)
	p.do(chromedp.Reload())
	p.expectFlags(flags)
}
