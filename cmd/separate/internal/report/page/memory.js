/* global elements, recording */
/* exported SERVED, RESULTS, remember, recall */

/** The page has come from separate serve, whose addresses are /SECRET/results/FOLDER/report.html. */
const SERVED = /^http:\/\/(127\.0\.0\.1|localhost):\d+\/[A-Z2-7]{26,}\/results\/[^/]+\/report\.html/.test(location.href);

/** The secret is new at each start of the server, and is not to be stored. */
const PLACE = SERVED ? location.pathname.split("/")[3] : location.pathname;

/** These tell one recording from another, and these results of it from any others. */
const RECORDING = JSON.stringify([document.title, recording.start, recording.end]);
const RESULTS = JSON.stringify(elements(document, "#repeat-command, .track a, .other a, #run dl").map((e) => e.textContent));

/**
 * Keeps a value in the browser, if that lets it.
 * @param {string} name
 * @param {unknown} value
 * @param {string} [of] what it holds for: once that has changed, it is void
 */
function remember(name, value, of = RECORDING) {
  try {
    localStorage.setItem(`${name} ${PLACE}`, JSON.stringify({ of, value }));
  } catch {
    // The page works without.
  }
}

/** @param {string} name @param {string} [of] @returns {any} what was remembered, or undefined */
function recall(name, of = RECORDING) {
  try {
    const kept = JSON.parse(localStorage.getItem(`${name} ${PLACE}`) ?? "{}");
    return kept.of === of ? kept.value : undefined;
  } catch {
    return undefined;
  }
}
