/* exported element, elements, recording, clamp, isPressed, press, clock, noteName, pitchOf, remember, recall */

/**
 * Returns the first element under root that matches, which must be of the given class.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function element(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Returns the HTML elements under root that match.
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function elements(root, selector) {
  return [...root.querySelectorAll(selector)].filter((e) => e instanceof HTMLElement);
}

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

/** Tells these results from any others. Once the files are rewritten, what was remembered of them is void. */
const RESULTS = JSON.stringify(elements(document, "#repeat-command, .track a, .other a, #run dl").map((e) => e.textContent));

/**
 * Keeps a value for as long as the tab is open, if the browser lets it.
 * @param {string} name
 * @param {unknown} value
 */
function remember(name, value) {
  try {
    sessionStorage.setItem(name + location.pathname, JSON.stringify({ results: RESULTS, value }));
  } catch {
    // The page works without.
  }
}

/** @param {string} name @returns {any} what was remembered, or undefined */
function recall(name) {
  try {
    const { results, value } = JSON.parse(sessionStorage.getItem(name + location.pathname) ?? "{}");
    return results === RESULTS ? value : undefined;
  } catch {
    return undefined;
  }
}
