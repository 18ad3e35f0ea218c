/* global element, recording, clock, connectKeys */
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

/** The clock shows tenths, so a time that is typed may be off by this many seconds. */
const TYPING_SLACK = 0.05;

/**
 * Returns why two times are no passage, and which of them is to blame.
 * @param {number[]} ends
 * @returns {[string, number] | undefined}
 */
function passageFault(ends) {
  const outside = ends.findIndex((t) => t < recording.start - TYPING_SLACK || t > recording.end + TYPING_SLACK);
  if (ends.some(Number.isNaN)) return ["Type a time such as 75, 1:15 or 1:15.5.", ends.findIndex(Number.isNaN)];
  if (outside >= 0) return [`The recording goes from ${clock(recording.start)} to ${clock(recording.end)}.`, outside];
  return Math.abs(ends[1] - ends[0]) < TYPING_SLACK ? ["The passage must end after it starts.", 1] : undefined;
}

/** The passage's two fields. They are read together, once the reader leaves both or presses Enter or Space. */
class PassageFields {
  fields = ["#from", "#to"].map((id) => element(document, id, HTMLInputElement));
  /** @type {Set<HTMLInputElement>} those that were typed in since they were read */
  typed = new Set();

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    for (const field of this.fields) {
      field.addEventListener("focus", () => field.select());
      field.addEventListener("input", () => this.typed.add(field));
      field.addEventListener("blur", ({ relatedTarget }) => this.fields.some((f) => f === relatedTarget) || this.read());
      field.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.read();
        if (this.fields.some((f) => f.validationMessage)) event.stopPropagation(); // Space does not play
      });
    }
    timeline.on(["passage"], () => this.show());
  }

  show() {
    const { passage } = this.timeline;
    this.fill(passage ? [clock(passage.from, 2), clock(passage.to, 2)] : ["", ""]);
    this.typed.clear();
  }

  /** @param {string[]} texts @param {[string, number]} [fault] */
  fill(texts, [fault, wrong] = ["", -1]) {
    element(document, "#passage-fault", HTMLElement).textContent = fault;
    this.fields.forEach((field, i) => {
      field.value = texts[i];
      field.setCustomValidity(i === wrong ? fault : "");
      if (field === document.activeElement) field.select();
    });
  }

  read() {
    const { timeline, fields, typed } = this;
    if (typed.size === 0) return;
    const [texts, whole] = [fields.map((field) => field.value.trim()), [recording.start, recording.end]];
    let ends = texts.map((text, i) => (text ? parseTime(text) : whole[i]));
    // A time that is left from the last passage gives way to a new one.
    if (ends[0] >= ends[1]) ends = ends.map((time, i) => (typed.has(fields[i]) ? time : whole[i]));
    const fault = passageFault(ends);
    timeline.mark(fault || texts.join("") === "" ? [] : ends);
    if (fault) this.fill(texts, fault);
    else if (timeline.passage && !timeline.shows(timeline.passage.from)) timeline.show(timeline.passage.from, 0.05);
  }
}

/**
 * Lets the reader set the passage by its fields, its buttons and the keys.
 * @param {Timeline} timeline
 */
function connectPractice(timeline) {
  const fields = new PassageFields(timeline);
  const [zoom, clear, back] = ["#zoom-passage", "#clear", "#previous"].map((id) => element(document, id, HTMLButtonElement));
  clear.addEventListener("click", () => timeline.mark([]));
  back.addEventListener("click", () => timeline.previous && timeline.mark([timeline.previous.from, timeline.previous.to]));
  zoom.addEventListener("click", () => {
    const { from, to } = timeline.passage ?? timeline.view;
    timeline.show((from + to) / 2, 0.5, 1.1 * (to - from));
  });
  timeline.on(["passage"], () => {
    zoom.disabled = clear.disabled = !timeline.passage;
    back.disabled = !timeline.previous;
  });
  for (const field of fields.fields) field.addEventListener("input", () => (zoom.disabled = clear.disabled = false));
  connectKeys(document.body, {
    i: () => {
      const { position, passage } = timeline;
      timeline.mark([position, passage && passage.to > position ? passage.to : recording.end]);
    },
    o: () => {
      const { position, passage } = timeline;
      timeline.mark([passage && passage.from < position ? passage.from : recording.start, position]);
    },
    escape: () => timeline.mark([]),
  });
}
