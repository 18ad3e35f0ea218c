/* global element, recording, clamp, noteName, pitchOf */
/* exported connectTemplate */

/** The height of a template's drawing counts steps of this many dB. */
const DECIBEL_STEP = 0.5;
/** In dB: how far a partial stands out, and how far below its neighbours it may lie. */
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
function partials(depth) {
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

/**
 * Makes a template tell the frequency, note and level under the pointer, or at
 * the peak that the arrow keys have reached.
 * @param {SVGSVGElement} svg
 * @param {HTMLOutputElement} readout
 */
function connectTemplate(svg, readout) {
  const depth = depths(svg);
  const peaks = partials(depth);
  let cursor = depth.indexOf(Math.min(...depth));

  /** @param {number} x */
  const show = (x) => {
    const hz = recording.lowHz * (recording.highHz / recording.lowHz) ** ((x + 0.5) / depth.length);
    const level = Math.round(-depth[x] * DECIBEL_STEP);
    const bound = depth[x] === svg.viewBox.baseVal.height ? "≤ " : "";
    readout.value = `${Math.round(hz)} Hz · ${noteName(pitchOf(hz))} · ${bound}${level} dB`.replace("-", "−");
    cursor = x;
    element(svg, "line", SVGLineElement).setAttribute("transform", `translate(${x})`);
  };
  svg.onpointerdown = svg.onpointermove = (event) => show(pointedAt(svg, event));
  svg.addEventListener("focus", () => show(cursor));
  svg.addEventListener("keydown", (event) => {
    if (event.key === "ArrowRight") show(peaks.find((x) => x > cursor) ?? cursor);
    if (event.key === "ArrowLeft") show(peaks.filter((x) => x < cursor).at(-1) ?? cursor);
  });
}
