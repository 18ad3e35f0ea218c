/* global recording, clamp, remember, recall */
/* exported Timeline */

/** Seconds: the narrowest view, and the shortest passage. */
const LEAST_VIEW = 0.5;
const LEAST_PASSAGE = 0.05;
/** After the reader has panned, the view waits so many milliseconds before it follows the playhead again. */
const LOOKING_TIME = 4000;

/** @typedef {{from: number, to: number}} Span in seconds of the input file */

/**
 * The span in view, the passage that repeats, and the playhead, which all parts of the page share.
 * It tells of changes with the events "view", "passage" and "position".
 */
class Timeline extends EventTarget {
  /** @type {Span} */
  view = recall("view") ?? { from: recording.start, to: recording.end };
  /** @type {Span | undefined} */
  passage = recall("passage");
  /** @type {Span | undefined} the passage as it was last set, and the one before it */
  settled = this.passage;
  /** @type {Span | undefined} */
  previous;
  /** A passage is still being dragged out. */
  marking = false;
  /** @type {number} */
  position = recall("position") ?? recording.start;
  playing = false;
  pannedAt = -Infinity;

  get width() {
    return this.view.to - this.view.from;
  }

  /** The seconds that are out of view. */
  get hidden() {
    const seconds = recording.end - recording.start - this.width;
    return seconds > 1e-6 ? seconds : 0;
  }

  /** @param {number} share of the way across the view */
  timeAt(share) {
    return this.view.from + share * this.width;
  }

  /** @param {number} seconds */
  shareOf(seconds) {
    return (seconds - this.view.from) / this.width;
  }

  /** @param {number} seconds */
  shows(seconds) {
    return this.view.from <= seconds && seconds <= this.view.to;
  }

  /**
   * Shows so many seconds, with a time at a share of the way across, as far as the recording allows.
   * @param {number} seconds
   * @param {number} share
   */
  show(seconds, share, width = this.width) {
    width = clamp(width, LEAST_VIEW, recording.end - recording.start);
    const from = clamp(seconds - share * width, recording.start, recording.end - width);
    if (Math.abs(from - this.view.from) + Math.abs(width - this.width) < 1e-9) return;
    remember("view", (this.view = { from, to: from + width }));
    this.dispatchEvent(new Event("view"));
  }

  /** @param {number} factor @param {number} [share] what stays in its place: else the playhead, or the middle. A playhead that runs stays in view. */
  zoom(factor, share = this.shows(this.position) ? this.shareOf(this.position) : 0.5) {
    const wanted = this.playing ? clamp(share + (this.shareOf(this.position) - share) * factor, 0.05, 0.95) : share;
    this.show(this.playing ? this.position : this.timeAt(share), wanted, this.width / factor);
  }

  /** Like show, for a reader who wants to look elsewhere than at the playhead. @param {number} seconds @param {number} share */
  look(seconds, share, width = this.width) {
    this.pannedAt = performance.now();
    this.show(seconds, share, width);
  }

  /** @param {number} widths */
  pan(widths) {
    this.look(this.timeAt(widths), 0);
  }

  /** Where playing begins: at the playhead if that is in view, and else with what is. */
  get startingPoint() {
    const { passage, view, position } = this;
    const seconds = this.shows(position) ? position : view.from;
    if (!passage || (passage.from <= seconds && seconds < passage.to)) return seconds;
    return seconds === position && position < passage.from ? position : passage.from;
  }

  /**
   * Returns the span between two times, in whole hundredths, unless it is too short.
   * @param {number[]} ends
   * @returns {Span | undefined}
   */
  spanOf(ends) {
    const [from, to] = ends.map((t) => clamp(Math.round(100 * t) / 100, recording.start, recording.end)).sort((a, b) => a - b);
    return to - from >= LEAST_PASSAGE - 1e-6 ? { from, to } : undefined;
  }

  /**
   * Sets the passage between two times, or clears it.
   * @param {number[]} ends
   */
  mark(ends, marking = false) {
    this.passage = this.spanOf(ends);
    this.marking = marking;
    if (!marking && JSON.stringify(this.passage) !== JSON.stringify(this.settled)) {
      this.previous = this.settled ?? this.previous;
      remember("passage", (this.settled = this.passage));
    }
    this.dispatchEvent(new Event("passage"));
  }

  /**
   * Moves the playhead. The view turns a page when it leaves, unless the reader is looking elsewhere.
   * @param {number} seconds
   */
  moveTo(seconds, follow = this.shows(this.position) || (this.playing && performance.now() - this.pannedAt > LOOKING_TIME)) {
    if (!this.playing || Math.floor(seconds) !== Math.floor(this.position)) remember("position", seconds);
    this.position = seconds;
    if (follow && !this.marking && !this.shows(seconds)) this.show(seconds, 0.05);
    this.dispatchEvent(new Event("position"));
  }

  /**
   * Keeps the marks of the passage and the playhead in their places in an element.
   * @param {HTMLElement} timed
   */
  place(timed) {
    const [passage, playhead] = [...timed.querySelectorAll("i")];
    /** @param {number} seconds */
    const percent = (seconds) => 100 * clamp(this.shareOf(seconds), -0.1, 1.1);
    const { from, to } = this.passage ?? { from: -Infinity, to: -Infinity };
    Object.assign(passage.style, { left: `${percent(from)}%`, width: `${percent(to) - percent(from)}%` });
    playhead.style.left = `${percent(this.position)}%`;
  }

  /**
   * Calls back at once, and after each of some events.
   * @param {string[]} events
   * @param {() => void} react
   */
  on(events, react) {
    for (const event of events) this.addEventListener(event, react);
    react();
  }
}
