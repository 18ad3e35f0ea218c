/* global clamp */
/* exported connectGestures */

/** A pointer that moves fewer pixels has clicked. */
const CLICK_SLOP = 6;
/** So many pixels of the wheel halve or double the view. A touchpad's pinch comes as a wheel with Ctrl, in finer steps. */
const WHEEL_OCTAVE = 200;
const PINCH_OCTAVE = 50;

/**
 * A place in an element: its time, and its share of the way up.
 * @typedef {{seconds: number, height: number}} Spot
 */

/**
 * Makes an element that runs along the view answer the pointer: a drag marks a passage, and two fingers
 * zoom and pan. So does the wheel, or where it should scroll the page, the wheel with Ctrl or Shift.
 * @param {HTMLElement} timed
 * @param {Timeline} timeline
 * @param {{point: (spot: Spot) => void, click: (spot: Spot) => void, drag: (start: Spot) => void, ownsWheel?: boolean}} on
 */
function connectGestures(timed, timeline, on) {
  /** @type {Map<number, {x: number, start: Spot, startX: number}>} the pointers that are down */
  const down = new Map();
  let gesture = "click";
  /** @type {number[]} the ends of the passage before the gesture */
  let before = [];

  /** @param {number} x */
  const shareAt = (x) => (x - timed.getBoundingClientRect().left) / timed.offsetWidth;
  /** @param {PointerEvent} event @returns {Spot} */
  const spotOf = (event) => ({
    seconds: timeline.timeAt(clamp(shareAt(event.clientX), 0, 1)),
    height: clamp((timed.getBoundingClientRect().bottom - event.clientY) / timed.offsetHeight, 0, 0.9999),
  });
  const undoDrag = () => gesture === "drag" && timeline.mark(before);

  timed.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    timed.setPointerCapture(event.pointerId);
    down.set(event.pointerId, { x: event.clientX, startX: event.clientX, start: spotOf(event) });
    if (down.size > 1) undoDrag();
    gesture = down.size > 1 ? "pinch" : "click";
    before = timeline.passage ? [timeline.passage.from, timeline.passage.to] : [];
    on.point(spotOf(event));
  });
  timed.addEventListener("pointermove", (event) => {
    const pointer = down.get(event.pointerId);
    const other = [...down.values()].find((p) => p !== pointer);
    if (pointer && other) {
      const [was, is] = [pointer.x, event.clientX].map((x) => Math.max(Math.abs(x - other.x), CLICK_SLOP));
      timeline.show(timeline.timeAt(shareAt(other.x)), shareAt(other.x), (timeline.width * was) / is);
    } else if (pointer && gesture !== "pinch" && (gesture === "drag" || Math.abs(event.clientX - pointer.startX) > CLICK_SLOP)) {
      gesture = "drag";
      timeline.mark([pointer.start.seconds, spotOf(event).seconds], true);
    }
    if (pointer) pointer.x = event.clientX;
    on.point(spotOf(event));
  });
  timed.addEventListener("pointerup", (event) => {
    const pointer = down.get(event.pointerId);
    if (!pointer) return;
    down.delete(event.pointerId);
    if (gesture === "click") on.click(pointer.start);
    if (gesture !== "drag") return;
    timeline.mark([pointer.start.seconds, spotOf(event).seconds]);
    on.drag(pointer.start);
  });
  timed.addEventListener("pointercancel", (event) => down.delete(event.pointerId) && undoDrag());

  /** @param {WheelEvent} event */
  const turn = (event) => {
    // Read before the deltas, deltaMode would make Firefox count them in lines.
    const { deltaX, deltaY, shiftKey, ctrlKey } = event;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) timeline.pan((deltaX || deltaY) / timed.offsetWidth);
    else if (ctrlKey || (on.ownsWheel && (deltaY < 0 || timeline.hidden > 0))) {
      timeline.zoom(2 ** clamp(-deltaY / (ctrlKey ? PINCH_OCTAVE : WHEEL_OCTAVE), -1, 1), shareAt(event.clientX));
    } else return;
    event.preventDefault();
  };
  timed.addEventListener("wheel", turn, { passive: false });
}
