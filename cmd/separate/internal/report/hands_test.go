package report

import (
	"math"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"separate/cmd/separate/internal/browsertest"
)

// A hand does the same things to the test report by one means. Each begins with all ten seconds in view.
type hand interface {
	activate(button string)
	markThreeToFour()
	zoomInAtThree() // to a second or two
	panRight()
	pointAtA4() // at 3 s
	pickA4()    // among the notes
}

// spot returns the place in the large picture at shares of the way across and up.
func (p tab) spot(across, up float64) (x, y float64) {
	p.Helper()
	x, y = p.PointIn("#view", across)
	return x, y + (0.5-up)*evaluate[float64](p, `$("#view").offsetHeight`)
}

var (
	a4InSpectrogram = math.Log(440/27.5) / math.Log(testRate/2/27.5)
	a4InRoll        = (69 - 56 + 0.5) / 34 // of the keys G#3 to F6
)

type mouse struct{ tab }

func (m mouse) activate(button string) { m.Click(button) }

func (m mouse) drag(selector string, from, to float64) {
	x, y := m.PointIn(selector, from)
	end, _ := m.PointIn(selector, to)
	m.Do(chromedp.DragAndDropXY(x, y, end, y))
}

func (m mouse) markThreeToFour() { m.drag("#view", 0.4, 0.3) }

func (m mouse) wheel(right, down float64) {
	x, y := m.spot(0.3, 0.5)
	m.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = right, down }))
}

func (m mouse) zoomInAtThree() {
	for range 3 {
		m.wheel(1, -200) // chromedp would leave out a 0
	}
}

func (m mouse) panRight() { m.wheel(500, 1) }

func (m mouse) pointAtA4() {
	x, y := m.spot(0.3, a4InSpectrogram)
	m.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

func (m mouse) pickA4() { m.Do(chromedp.MouseClickXY(m.spot(0.3, a4InRoll))) }

type keyboard struct{ tab }

func (k keyboard) activate(button string) { k.Press(button, kb.Enter) }

var keysToThree = kb.Home + strings.Repeat(kb.ArrowRight, 15)

func (k keyboard) markThreeToFour() {
	k.Press("#view", keysToThree+"i"+strings.Repeat(kb.ArrowRight, 5)+"o")
}

func (k keyboard) zoomInAtThree() { k.Press("#view", keysToThree+"+++") }

func (k keyboard) panRight() {
	k.Do(chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
}

func (k keyboard) pointAtA4() { k.Press("#view", keysToThree+kb.ArrowUp+kb.ArrowUp) }

func (k keyboard) pickA4() { k.Press("#view", kb.Home+"nnnp") }

type fingers struct{ tab }

func onAPhone(p tab) hand {
	p.BeAPhone()
	return fingers{p}
}

func (f fingers) activate(button string) { f.Tap(button) }

// swipe moves each finger from one share of the way across the picture to another, after a rest of so many seconds.
func (f fingers) swipe(rest float64, paths ...[2]float64) {
	const steps = 5
	left, y := f.spot(0, 0.5)
	right, _ := f.spot(1, 0.5)
	start := float64(time.Now().UnixMilli()) / 1000
	for step := range steps + 2 {
		event := input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}}
		for i := 0; i < len(paths) && step <= steps; i++ {
			share := paths[i][0] + (paths[i][1]-paths[i][0])*float64(step)/steps
			event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: left + share*(right-left), Y: y, ID: new(float64(i))})
			if event.Type = input.DispatchTouchEventTypeTouchMove; step == 0 {
				event.Type = input.DispatchTouchEventTypeTouchStart
			}
		}
		if step > steps {
			time.Sleep(200 * time.Millisecond) // after a flick, Chromium takes the next tap as one that stops it
		}
		event.Timestamp = input.TimeSinceEpoch(start + 0.05*float64(step) - rest*float64(max(1-step, 0))) // whatever the machine's speed
		f.Do(browsertest.Call(input.DispatchTouchEvent, event))
	}
}

func (f fingers) markThreeToFour() { f.swipe(0, [2]float64{0.3, 0.4}) }
func (f fingers) zoomInAtThree()   { f.swipe(0, [2]float64{0.26, 0.02}, [2]float64{0.34, 0.58}) }
func (f fingers) panRight()        { f.swipe(0, [2]float64{0.6, 0.1}, [2]float64{0.9, 0.4}) }
func (f fingers) pointAtA4()       { f.Do(chromedp.TapXY(f.spot(0.3, a4InSpectrogram))) }
func (f fingers) pickA4()          { f.Do(chromedp.TapXY(f.spot(0.3, a4InRoll+0.02))) }
