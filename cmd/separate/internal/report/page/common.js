/* exported element, elements, recording, clock */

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
 * Formats a time as minutes, seconds and tenths.
 * @param {number} seconds
 * @returns {string}
 */
function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
