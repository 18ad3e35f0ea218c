/* global element, recording, clamp, noteName, pitchOf */
/* exported connectTemplate */

/** The height of a template's drawing counts steps of this many dB. */
const DECIBEL_STEP = 0.5;
/** In dB: how far a peak stands out, and how far below its neighbours it may lie. */
const PROMINENCE = 9;
const MASKING = 25;

/**
 * Returns, for each x of a drawing, how far its curve lies below the top.
 * @param {SVGSVGElement} svg
 * @returns {number[]}
 */
function depths(svg) {
  const path = element(svg, "path", SVGPathElement).getAttribute("d") ?? "";
  const points = path.slice(path.indexOf("L") + 1, path.indexOf("V")).trim().split(" ");
  return points.map((point) => Number(point.split(",")[1]));
}

/**
 * Returns the x of a drawing that is nearest to the pointer.
 * @param {SVGSVGElement} svg
 * @param {MouseEvent} event
 * @returns {number}
 */
function pointedAt(svg, event) {
  const { left, width } = svg.getBoundingClientRect();
  return Math.round(clamp((event.clientX - left) / width, 0, 1) * svg.viewBox.baseVal.width);
}

/**
 * Returns the peaks that are no ripples: from each, the curve falls by PROMINENCE
 * on both sides before it gets any higher, and it is not far below a peak within an octave.
 * @param {number[]} depth
 * @returns {number[]}
 */
function peaks(depth) {
  const octave = Math.round(depth.length / Math.log2(recording.highHz / recording.lowHz));
  /** @param {number} x @param {number} step */
  const falls = (x, step) => {
    for (let i = x + step; i >= 0 && i < depth.length; i += step) {
      if (depth[i] < depth[x] || (depth[i] === depth[x] && step < 0)) return false;
      if ((depth[i] - depth[x]) * DECIBEL_STEP >= PROMINENCE) return true;
    }
    return depth[x] === 0;
  };
  /** @param {number} x */
  const masked = (x) => (depth[x] - Math.min(...depth.slice(Math.max(x - octave, 0), x + octave))) * DECIBEL_STEP > MASKING;
  return [...depth.keys()].filter((x) => falls(x, -1) && falls(x, 1) && !masked(x));
}

/** A partial's level is the highest within so many bands of its frequency. Above so many partials, the bands no longer part them. */
const PARTIAL_REACH = 1;
const MOST_PARTIALS = 24;

/** @typedef {{x: number, hz: number, name: string}} Stop a place in a template to which the arrow keys go */

/**
 * Makes a template tell the frequency, note and level under the pointer, or where the arrow keys
 * have gone: to a multiple of its fundamental, or if it has none, to a peak.
 * @param {SVGSVGElement} svg
 * @param {HTMLOutputElement} readout
 */
function connectTemplate(svg, readout) {
  const depth = depths(svg);
  const [range, fundamental] = [recording.highHz / recording.lowHz, Number(svg.dataset.hz)];
  /** @param {number} x @returns {Stop} */
  const band = (x) => ({ x, hz: recording.lowHz * range ** ((x + 0.5) / depth.length), name: "" });
  /** @param {number} number @returns {Stop} */
  const partial = (number) => {
    const hz = number * fundamental;
    return { x: Math.floor((depth.length * Math.log(hz / recording.lowHz)) / Math.log(range)), hz, name: `partial ${number} · ` };
  };
  /** @param {Stop} stop */
  const depthAt = ({ x, name }) => (name ? Math.min(...depth.slice(Math.max(x - PARTIAL_REACH, 0), x + PARTIAL_REACH + 1)) : depth[x]);
  const multiples = Array.from({ length: MOST_PARTIALS }, (_, i) => partial(i + 1)).filter(({ x }) => x >= 0 && x < depth.length);
  const stops = multiples.length > 0 ? multiples : peaks(depth).map(band);
  let cursor = multiples.find((stop) => depthAt(stop) === 0) ?? band(depth.indexOf(Math.min(...depth)));

  /** @param {Stop} stop */
  const show = (stop) => {
    const bound = depthAt(stop) === svg.viewBox.baseVal.height ? "≤ " : "";
    const level = Math.round(-depthAt(stop) * DECIBEL_STEP);
    readout.value = `${stop.name}${Math.round(stop.hz)} Hz · ${noteName(pitchOf(stop.hz))} · ${bound}${level} dB`.replace("-", "−");
    cursor = stop;
    element(svg, "line", SVGLineElement).setAttribute("transform", `translate(${stop.x})`);
  };
  svg.onpointerdown = svg.onpointermove = (event) => {
    const x = pointedAt(svg, event);
    show(multiples.find((stop) => Math.abs(stop.x - x) <= PARTIAL_REACH) ?? band(x));
  };
  svg.addEventListener("focus", () => show(cursor));
  svg.addEventListener("keydown", (event) => {
    if (event.key === "ArrowRight") show(stops.find(({ x }) => x > cursor.x) ?? cursor);
    if (event.key === "ArrowLeft") show(stops.filter(({ x }) => x < cursor.x).at(-1) ?? cursor);
  });
}
