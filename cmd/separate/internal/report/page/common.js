/* exported element, elements, recording, clock, remember, recall */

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

/**
 * Formats a time as minutes, seconds and tenths, after any hours.
 * @param {number} seconds
 * @returns {string}
 */
function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const start = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${start}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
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
