/* global element, elements, make, clock, numberOf, connectKeys */
/* exported Corrections */

/** @typedef {{what: string, components: number[], note?: Note}} Source a note, or something whose passage can be given away */

/** A component sounds in a passage if its level there reaches this, which is 40 dB below its peak. */
const SOUNDING_LEVEL = 14;
/** Of another stem's notes, those within about so many semitones make it a likely target. */
const LIKELY_INTERVAL = 6;

/**
 * Lets the reader give a note to another stem, or a component or a stem within the passage.
 * It tells with the event "pick" that something else is picked.
 */
class Corrections extends EventTarget {
  bar = element(document, "#correct", HTMLElement);
  opener = element(document, "#begin", HTMLButtonElement);
  source = element(document, "#source", HTMLSelectElement);
  target = element(document, "#target", HTMLSelectElement);
  list = element(document, "#corrections", HTMLElement);
  /** @type {Source[]} as in the menu */
  sources = [];
  /** @type {Source | undefined} what the reader picked last */
  picked;
  /** @type {Source[]} */
  components = elements(document, ".card").sort((a, b) => numberOf(a) - numberOf(b)).map((card, c) => ({
    what: `component ${c + 1} (${element(card, "b", HTMLElement).textContent})`, components: [c],
  }));

  /** @param {Model} model @param {Timeline} timeline @param {Regrouping} regrouping */
  constructor(model, timeline, regrouping) {
    super();
    this.model = model;
    this.timeline = timeline;
    this.regrouping = regrouping;
    this.owners = regrouping.owners();
    regrouping.addEventListener("change", () => this.update());
    timeline.addEventListener("passage", () => timeline.marking || this.offer(undefined));
    this.opener.addEventListener("click", () => this.begin());
    this.source.addEventListener("change", () => this.showTargets());
    element(document, "#give", HTMLButtonElement).addEventListener("click", () => this.give());
    element(document, "#end", HTMLButtonElement).addEventListener("click", () => this.end());
    connectKeys(this.bar, { escape: () => this.end() });
    this.update();
  }

  /** Puts something first in the menu, and chooses it. @param {Source | undefined} source */
  offer(source) {
    this.picked = source?.components.length ? source : undefined;
    this.showSources(this.picked?.what ?? "");
    this.dispatchEvent(new Event("pick"));
  }

  /** Shows the bar, if there is something to give. */
  begin() {
    if (this.opener.disabled) return;
    this.from = document.activeElement;
    this.bar.hidden = false;
    this.showSources(this.picked?.what ?? "");
    this.target.focus({ preventScroll: true });
  }

  end() {
    this.bar.hidden = true;
    if (this.from instanceof HTMLElement) this.from.focus({ preventScroll: true });
  }

  update() {
    const { regrouping } = this;
    this.owners = regrouping.owners();
    this.showSources(this.source.value);
    this.list.replaceChildren(...regrouping.corrections.map((correction) => {
      const { what, from, to, group } = correction;
      const text = `${what}, ${clock(from)}–${clock(to)} → ${this.owners.names.at(group)}`;
      const undo = () => {
        regrouping.corrections = regrouping.corrections.filter((other) => other !== correction);
        regrouping.showCommand();
        element(document, "#view", HTMLElement).focus({ preventScroll: true });
      };
      const item = make("li", {}, text, make("button", { ariaLabel: `Undo ${text}`, onclick: undo }, "Undo"));
      item.style.setProperty("--color", this.owners.colors.at(group) ?? "");
      return item;
    }));
  }

  /** @param {Source} source @returns {Span | undefined} the time for which it would be given away */
  spanOf({ note }) {
    if (!note) return this.timeline.passage;
    const edge = Math.max(this.model.packed.Hop, 0.03); // an attack begins before the note's first frame
    return this.timeline.spanOf([note.from - edge, note.to + edge]);
  }

  /** @param {number} component @returns {boolean} whether it sounds in the passage */
  sounds(component) {
    const { model, timeline: { passage } } = this;
    if (!passage) return false;
    const levels = model.activations[component]?.[0].subarray(model.column(passage.from, 0), model.column(passage.to, 0) + 1);
    return levels?.some((level) => level >= SOUNDING_LEVEL) ?? true;
  }

  /** @param {string} chosen */
  showSources(chosen) {
    const { names, whole } = this.owners;
    const all = names.slice(0, -1).map((name, stem) => ({ what: `all of ${name}`, components: [...whole.keys()].filter((c) => whole[c] === stem) }));
    const there = [...all, ...this.components].filter(({ components }) => components.some((c) => this.sounds(c)));
    this.sources = this.picked && this.spanOf(this.picked) ? [this.picked, ...there] : there;
    this.source.replaceChildren(...this.sources.map(({ what }) => new Option(what, what, false, what === chosen)));
    this.opener.disabled = this.sources.length === 0;
    if (this.opener.disabled) this.bar.hidden = true;
    else if (!this.bar.hidden) this.showTargets();
  }

  /** Offers every stem but the one that has the sound, and chooses the one that plays most about its pitch. */
  showTargets() {
    const { owners, model } = this;
    const source = this.sources[this.source.selectedIndex];
    const { from, to } = this.spanOf(source) ?? this.timeline.view;
    const owner = owners.at(source.components[0], (from + to) / 2);
    const rows = (source.note ? [source.note] : model.notes.filter((n) => source.components.includes(n.components[0]))).map((n) => n.row);
    const row = rows.sort((a, b) => a - b)[rows.length >> 1] ?? -1; // what plays no note is most like a drum
    const stems = owners.names.slice(0, -1).map((name, group) => ({ name, group, likeness: 0 }));
    for (const note of model.notes) {
      const stem = stems[owners.whole[note.components[0]]];
      if (stem && note.row < 0 === row < 0) stem.likeness += (note.to - note.from) * Math.exp(-Math.abs(note.row - row) / LIKELY_INTERVAL);
    }
    const others = stems.filter(({ group }) => group !== owner).sort((a, b) => b.likeness - a.likeness);
    const targets = [...others, { name: "a new stem", group: stems.length }, { name: "no stem", group: -1 }];
    this.target.replaceChildren(...targets.map(({ name, group }) => new Option(name, String(group))));
  }

  give() {
    const { regrouping } = this;
    const source = this.sources[this.source.selectedIndex];
    const span = this.spanOf(source);
    if (!span) return;
    const [numbers, group] = [source.components.map((c) => c + 1).sort((a, b) => a - b), Number(this.target.value)];
    if (group === regrouping.stems.length) regrouping.addStem();
    /** @param {Correction} other */
    const isReplaced = (other) => other.from >= span.from && other.to <= span.to && other.numbers.every((n) => numbers.includes(n));
    regrouping.corrections = [{ what: source.what, numbers, ...span, group }, ...regrouping.corrections.filter((c) => !isReplaced(c))];
    this.end();
    this.offer(undefined);
    regrouping.showNames();
    elements(document, "#apply, #regroup .copy").find((button) => button.offsetParent)?.focus({ preventScroll: true });
  }
}
