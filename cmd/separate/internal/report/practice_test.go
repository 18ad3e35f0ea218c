package report

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"separate/cmd/separate/internal/browsertest"
)

// practiceJobs are what a musician does while practising, besides the jobs that each hand does.
var practiceJobs = map[string]func(tab){
	"type a passage":                typeAPassage,
	"fill the fields with a mouse":  fillFieldsByMouse,
	"the passage stays":             passageStays,
	"the passage stays on a phone":  passageStaysOnAPhone,
	"zoom and play":                 zoomAndPlay,
	"come back":                     comeBack,
	"a headset":                     useAHeadset,
	"keys work anywhere":            keysAnywhere,
	"a muted stem stays in view":    mutedStemStaysInView,
	"a volume that cannot be set":   muteWithoutVolume,
	"the bar waits for corrections": barWaits,
}

// typeInto clicks a field, as a reader would, and types there.
func (p tab) typeInto(field, keys string) {
	p.Helper()
	p.Click(field)
	p.Do(chromedp.KeyEvent(keys))
}

// hit sends a key as a keyboard does. chromedp would type its text even where the page prevents that.
func (p tab) hit(key, text string) {
	p.Helper()
	p.Do(browsertest.Call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: text}))
}

func (p tab) expectPassage(from, to float64) {
	p.Helper()
	p.Expect(fmt.Sprintf(`!$("#passage-fault").textContent && Math.abs(seconds($("#from").value) - %v) < 0.06 && Math.abs(seconds($("#to").value) - %v) < 0.06 &&
		Math.abs($("#view .passage").offsetWidth / $("#view").offsetWidth - %v) < 0.02`, from, to, (to-from)/10))
}

func typeAPassage(p tab) {
	for text, fault := range map[string]string{"soon": "Type a time", "0:75": "Type a time", "0:11": "The recording goes from 0:00.0 to 0:10.0"} {
		p.typeInto("#to", text)
		p.hit(" ", " ")
		p.Expect(fmt.Sprintf(`$("#passage-fault").textContent.startsWith(%q) && $("#clear").disabled && $("#play").textContent === "Play"`, fault))
		p.Click("h1") // a click in a field that has the focus only places the caret
	}
	p.typeInto("#to", "0:10"+kb.Enter)
	p.typeInto("#from", "9,5")
	p.Click("#zoom-passage")
	p.expectView(`width < 0.6 && $("#from").value === "0:09.50" && !$("#passage-fault").textContent`)
	evaluate[bool](p, `window.seeks = 0; stems[0].addEventListener("seeked", () => seeks++); true`)
	p.Click("#play")
	p.Expect(`seeks > 2 && stems[0].currentTime >= 9.5 && ` + inStep) // the end of the files does not stop it
}

func fillFieldsByMouse(p tab) {
	evaluate[bool](p, `window.faults = ""; new MutationObserver(() => faults += $("#passage-fault").textContent).observe($("#passage-fault"), {childList: true}); true`)
	fill := func(first, firstTime, second, secondTime string) {
		p.typeInto(first, firstTime)
		p.typeInto(second, secondTime)
		p.Click("h1")
	}
	fill("#from", "0:02", "#to", "0:03")
	p.expectPassage(2, 3)
	fill("#from", "0:07", "#to", "0:08") // beyond the old end
	p.expectPassage(7, 8)
	fill("#to", "2", "#from", "1") // before the old start
	p.expectPassage(1, 2)
	fill("#from", "6", "#to", "4")
	p.expectPassage(4, 6)
	p.typeInto("#from", "8")
	p.hit(" ", " ")
	p.expectPassage(8, 10)
	p.Expect(`faults === "" && stems[0].currentTime > 8 && ` + inStep)
}

func passageStays(p tab) {
	m := mouse{p}
	m.markThreeToFour()
	m.drag("#view", 0.4, 0.6)
	p.expectPassage(3, 6)
	m.drag("#view", 0.3, 0.2)
	p.expectPassage(2, 6)

	x, y := p.PointIn("#view", 0.8)
	left := chromedp.ButtonType("left")
	for _, pixels := range []float64{8, 40} {
		p.Do(chromedp.MouseEvent(chromedp.MousePressed, x, y, left), chromedp.MouseEvent(chromedp.MouseMoved, x+pixels, y, left),
			chromedp.MouseEvent(chromedp.MouseMoved, x, y, left), chromedp.MouseEvent(chromedp.MouseReleased, x, y, left))
		p.expectPassage(2, 6)
	}
	p.Click("#show-notes")
	m.pickA4()
	p.Expect(`Math.abs($("#view").ariaValueNow - 3) < 0.1`)
	p.expectPassage(2, 6)
	p.Click("#clear")
	p.Click("#previous")
	p.expectPassage(2, 6)
}

func passageStaysOnAPhone(p tab) {
	f := onAPhone(p).(fingers)
	f.markThreeToFour()
	f.swipe(0, [2]float64{0.9, 0.6})
	p.expectPassage(3, 4)
	f.swipe(0, [2]float64{0.4, 0.5})
	p.expectPassage(3, 5)
	f.swipe(1, [2]float64{0.7, 0.9})
	p.expectPassage(7, 9)
}

func zoomAndPlay(p tab) {
	m := mouse{p}
	m.zoomInAtThree()
	p.expectView(`width < 2 && from > 2`)
	evaluate[bool](p, `stems[0].addEventListener("play", () => window.began ??= stems[0].currentTime); true`)
	p.Click("#play")
	p.Expect(`began > 2 && began < 3`)

	p.Press("#view", "0"+kb.End+kb.Home+" ")
	p.typeInto("#from", "7")
	p.hit(" ", " ")
	p.Expect(`stems[0].currentTime > 7 && ` + inStep)
	m.zoomInAtThree() // far from the playhead
	p.expectView(`width < 2 && stems[0].currentTime > from && stems[0].currentTime < from + width`)
}

func comeBack(p tab) {
	mouse{p}.markThreeToFour()
	p.Press("#tracks .level", kb.ArrowLeft)
	p.typeInto("#speed", "75"+kb.Enter)
	p.Click("#show-notes")
	p.Press("#view", kb.ArrowRight+"+")
	evaluate[bool](p, `sessionStorage.clear(); true`) // as a closed tab does
	p.Reload()
	p.expectView(`Math.abs(width - 5) < 0.1 && $("#show-notes").ariaPressed === "true" && $("#tracks .level").value === "-1"`)
	p.Expect(`Math.abs(seconds($("#to").value) - 4) < 0.05 && Math.abs($("#view").ariaValueNow - 3.2) < 0.06`)
	p.Click("#play")
	p.Expect(`stems.every((s) => s.playbackRate === 0.75) && ` + inStep)
}

func useAHeadset(p tab) {
	mouse{p}.markThreeToFour()
	p.Click("#play")
	p.Expect(inStep)
	p.Expect(`(stems[0].paused || stems[0].pause(), $("#play").textContent === "Play") && stems.every((s) => s.paused)`)
	evaluate[bool](p, `stems[0].play().catch(() => {}); true`)
	p.Expect(`$("#play").textContent === "Pause" && ` + inStep)
}

func keysAnywhere(p tab) {
	p.Do(chromedp.MouseClickXY(p.PointIn("#view", 0.6)))
	p.Click("#tracks .solo")
	p.Do(chromedp.KeyEvent("i"))
	p.expectPassage(6, 10)
	p.Do(chromedp.KeyEvent("+"))
	p.expectView(`width < 6`)
	p.Do(chromedp.KeyEvent("0" + kb.Escape))
	p.expectView(`width > 9 && !$("#from").value`)
	p.Press(".stem-name", "io+")
	p.expectView(`width > 9 && !$("#from").value && $(".stem-name").value.includes("io+")`)
}

func mutedStemStaysInView(p tab) {
	p.Click("#tracks .mute")
	p.expectPixel(0.3, a4InSpectrogram, `alpha > 40 && alpha < 90`)
	p.Click("#show-notes")
	p.expectPixel(0.3, a4InRoll, `alpha > 40 && alpha < 90`)
}

// muteWithoutVolume imitates iOS, where a volume is taken and falls back a moment later.
func muteWithoutVolume(p tab) {
	evaluate[bool](p, `for (const stem of stems) {
		let volume = 1;
		Object.defineProperty(stem, "volume", {get: () => volume, set(v) { volume = v; setTimeout(() => volume = 1); }});
	} true`)
	p.Click("#tracks .mute")
	p.Expect(`stems[0].muted && !stems[1].muted`)
	p.Click("#tracks .solo")
	p.Expect(`!stems[0].muted && stems[1].muted`)
}

func barWaits(p tab) {
	p.Do(chromedp.EmulateViewport(1280, 800))
	mouse{p}.markThreeToFour()
	p.Expect(`!$("#begin").disabled && $("#tools").getBoundingClientRect().top > innerHeight`)
	top := evaluate[float64](p, `scrollY`)
	p.hit("Enter", kb.Enter)
	p.Do(chromedp.KeyEvent(kb.Tab + kb.Tab))
	p.Expect(fmt.Sprintf(`document.activeElement === $("#end") && $("#tools").getBoundingClientRect().top < innerHeight && scrollY === %v`, top))
	p.Do(chromedp.KeyEvent(kb.Escape))
	p.Expect(`$("#correct").hidden && document.activeElement === $("#view")`)
	p.expectPassage(3, 4)
}
