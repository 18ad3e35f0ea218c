/* global clamp */
/* exported connectGestures */

/** A pointer that moves fewer pixels has clicked. */
const CLICK_SLOP = 12;
/** An edge of the passage is taken from this many pixels away, by a mouse and by a finger. */
const EDGE_REACH = 6;
const FINGER_REACH = 12;
/** A finger that rests for so many milliseconds marks a passage, where a swipe would pan. */
const HOLD_TIME = 400;
/** So many pixels of the wheel halve or double the view. A touchpad's pinch comes as a wheel with Ctrl, in finer steps. */
const WHEEL_OCTAVE = 200;
const PINCH_OCTAVE = 50;

/**
 * A place in an element: its time, and its share of the way up.
 * @typedef {{seconds: number, height: number}} Spot
 */

/**
 * Makes an element that runs along the view answer the pointer: a drag marks a passage or moves its edge, and
 * two fingers zoom and pan. So does the wheel, or where it should scroll the page, the wheel with Ctrl or Shift.
 * @param {HTMLElement} timed
 * @param {Timeline} timeline
 * @param {{point: (spot: Spot) => void, click: (spot: Spot) => void, drag: (start: Spot) => void, ownsWheel?: boolean}} on
 */
function connectGestures(timed, timeline, on) {
  /**
   * The pointers that are down. The anchor of one that took an edge is the passage's other edge.
   * @type {Map<number, {x: number, start: Spot, startX: number, since: number, anchor?: number}>}
   */
  const down = new Map();
  /** @type {"click" | "drag" | "pan" | "pinch"} */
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
  const ends = () => (timeline.passage ? [timeline.passage.from, timeline.passage.to] : []);
  /** @param {PointerEvent} event @returns {number | undefined} the passage's other edge, if the pointer is at one */
  const anchorOf = (event) => {
    const pixels = ends().map((end) => Math.abs(timeline.shareOf(end) - shareAt(event.clientX)) * timed.offsetWidth);
    const near = Math.min(...pixels) <= (event.pointerType === "touch" ? FINGER_REACH : EDGE_REACH);
    return near ? ends()[pixels[0] < pixels[1] ? 1 : 0] : undefined;
  };
  const undoDrag = () => gesture === "drag" && timeline.mark(before);

  timed.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    timed.setPointerCapture(event.pointerId);
    down.set(event.pointerId, { x: event.clientX, startX: event.clientX, start: spotOf(event), since: event.timeStamp, anchor: anchorOf(event) });
    if (down.size > 1) undoDrag();
    gesture = down.size > 1 ? "pinch" : "click";
    before = ends();
    on.point(spotOf(event));
  });
  timed.addEventListener("pointermove", (event) => {
    const pointer = down.get(event.pointerId);
    const other = [...down.values()].find((p) => p !== pointer);
    on.point(spotOf(event));
    if (!pointer) {
      timed.style.cursor = anchorOf(event) === undefined ? "" : "ew-resize";
      return;
    }
    if (gesture === "click" && Math.abs(event.clientX - pointer.startX) > (pointer.anchor === undefined ? CLICK_SLOP : 2)) {
      const swipes = event.pointerType === "touch" && pointer.anchor === undefined && event.timeStamp - pointer.since < HOLD_TIME;
      gesture = swipes && timeline.passage ? "pan" : "drag";
    }
    if (other) {
      const [was, is] = [pointer.x, event.clientX].map((x) => Math.max(Math.abs(x - other.x), CLICK_SLOP));
      timeline.look(timeline.timeAt(shareAt(other.x)), shareAt(other.x), (timeline.width * was) / is);
    } else if (gesture === "pan") timeline.pan((pointer.x - event.clientX) / timed.offsetWidth);
    else if (gesture === "drag") timeline.mark([pointer.anchor ?? pointer.start.seconds, spotOf(event).seconds], true);
    pointer.x = event.clientX;
  });
  timed.addEventListener("pointerup", (event) => {
    const pointer = down.get(event.pointerId);
    if (!pointer) return;
    down.delete(event.pointerId);
    if (gesture === "click") on.click(pointer.start);
    if (gesture !== "drag") return;
    const cameBack = pointer.anchor === undefined && Math.abs(event.clientX - pointer.startX) <= CLICK_SLOP;
    timeline.mark(cameBack || !timeline.passage ? before : ends());
    if (!cameBack && pointer.anchor === undefined) on.drag(pointer.start);
  });
  // A finger that rests would open the browser's menu.
  timed.addEventListener("contextmenu", (event) => down.size > 0 && event.preventDefault());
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
