/* exported recording, clamp, isPressed, press, isTextField, clock, noteName, pitchOf */

/** The extent of the pictures: seconds of the input file, and Hz. */
const recording = {
  start: Number(document.body.dataset.start),
  end: Number(document.body.dataset.end),
  lowHz: Number(document.body.dataset.lowHz),
  highHz: Number(document.body.dataset.highHz),
};

/** @param {number} x @param {number} low @param {number} high */
function clamp(x, low, high) {
  return Math.min(Math.max(x, low), high);
}

/** @param {Element} button @returns {boolean} */
function isPressed(button) {
  return button.getAttribute("aria-pressed") === "true";
}

/** @param {Element} button @param {boolean} pressed */
function press(button, pressed) {
  button.setAttribute("aria-pressed", String(pressed));
}

/** @param {EventTarget | null} target @returns {boolean} */
function isTextField(target) {
  return target instanceof HTMLInputElement && target.type !== "range";
}

/**
 * Formats a time as minutes and seconds, after any hours.
 * @param {number} seconds
 * @returns {string}
 */
function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const start = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${start}:${rounded % 60 < 10 ? "0" : ""}${(rounded % 60).toFixed(decimals)}`;
}

/** @param {number} hz @returns {number} a MIDI note number, with its fraction */
function pitchOf(hz) {
  return 69 + 12 * Math.log2(hz / 440);
}

/** @param {number} pitch @returns {string} */
function noteName(pitch) {
  const key = Math.round(pitch);
  return `${["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"].at(key % 12)}${Math.floor(key / 12) - 1}`;
}
