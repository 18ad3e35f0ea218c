/* global element, recording, clock */
/* exported connectPractice */

/**
 * Reads seconds, minutes:seconds or hours:minutes:seconds, with a decimal point or comma.
 * @param {string} text
 * @returns {number} NaN if it is no time
 */
function parseTime(text) {
  if (!/^(\d+(:[0-5]?\d){0,2})?([.,]\d*)?$/.test(text)) return NaN;
  return text.replace(",", ".").split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/**
 * Makes the fields show the passage, and set it.
 * @param {Timeline} timeline
 */
function connectPractice(timeline) {
  const fields = ["#from", "#to"].map((id) => element(document, id, HTMLInputElement));
  const [zoom, clear] = ["#zoom-passage", "#clear"].map((id) => element(document, id, HTMLButtonElement));
  /** @param {string} fault @param {HTMLInputElement} [wrong] */
  const complain = (fault, wrong) => {
    element(document, "#passage-fault", HTMLElement).textContent = fault;
    for (const field of fields) field.setCustomValidity(field === wrong ? fault : "");
  };
  /** @param {HTMLInputElement} field */
  const read = (field) => {
    const texts = fields.map((f) => f.value.trim());
    const [from, to] = texts.map((text, i) => (text ? parseTime(text) : [recording.start, recording.end][i]));
    const slack = 0.05; // the clock shows tenths
    if (texts.join("") === "") timeline.mark([]);
    else if (Number.isNaN(from + to)) complain("Type a time such as 75, 1:15 or 1:15.5.", fields[Number.isNaN(from) ? 0 : 1]);
    else if (from < recording.start - slack || Math.max(from, to) > recording.end + slack) {
      complain(`The recording goes from ${clock(recording.start)} to ${clock(recording.end)}.`, field);
    } else if (to - from < slack) complain("The passage must end after it starts.", field);
    else {
      timeline.mark([from, to]);
      if (!timeline.shows(from)) timeline.show(from, 0.05);
    }
  };
  for (const field of fields) field.addEventListener("change", () => read(field));
  clear.addEventListener("click", () => timeline.mark([]));
  zoom.addEventListener("click", () => {
    const { from, to } = timeline.passage ?? timeline.view;
    timeline.show((from + to) / 2, 0.5, 1.1 * (to - from));
  });
  timeline.on(["passage"], () => {
    const { passage } = timeline;
    [fields[0].value, fields[1].value] = passage ? [clock(passage.from, 2), clock(passage.to, 2)] : ["", ""];
    zoom.disabled = clear.disabled = !passage;
    complain("");
  });
}
