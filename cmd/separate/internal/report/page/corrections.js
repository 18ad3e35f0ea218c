/* global element, elements, clock, numberOf */
/* exported Corrections */

/** @typedef {{what: string, components: number[]}} Source something whose passage can be given away */

/** Lets the reader give a note, a component or a stem to another stem, within the passage. */
class Corrections {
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

  /** @param {Timeline} timeline @param {Regrouping} regrouping */
  constructor(timeline, regrouping) {
    this.timeline = timeline;
    this.regrouping = regrouping;
    this.owners = regrouping.owners();
    regrouping.addEventListener("change", () => this.update());
    timeline.on(["passage"], () => (element(document, "#correct", HTMLElement).hidden = !timeline.passage));
    this.source.addEventListener("change", () => this.avoidOwner());
    element(document, "#give", HTMLButtonElement).addEventListener("click", () => this.give());
    this.update();
  }

  /** Puts something first in the menu, and chooses it. @param {Source} source */
  offer(source) {
    if (source.components.length === 0) return;
    this.picked = source;
    this.showMenus(source.what);
  }

  update() {
    const { regrouping } = this;
    this.owners = regrouping.owners();
    this.showMenus(this.source.value);
    this.list.replaceChildren(...regrouping.corrections.map((correction) => {
      const { what, from, to, group } = correction;
      const text = `${what}, ${clock(from)}–${clock(to)} → ${this.owners.names.at(group)}`;
      const [item, undo] = [document.createElement("li"), Object.assign(document.createElement("button"), { textContent: "Undo" })];
      undo.setAttribute("aria-label", `Undo ${text}`);
      undo.addEventListener("click", () => {
        regrouping.corrections = regrouping.corrections.filter((other) => other !== correction);
        regrouping.showCommand();
        this.source.focus();
      });
      item.style.setProperty("--color", this.owners.colors.at(group) ?? "");
      item.append(text, undo);
      return item;
    }));
  }

  /** @param {string} chosen */
  showMenus(chosen) {
    const { names, whole } = this.owners;
    const stems = names.slice(0, -1);
    const all = stems.map((name, stem) => ({ what: `all of ${name}`, components: [...whole.keys()].filter((c) => whole[c] === stem) }));
    this.sources = [...(this.picked ? [this.picked] : []), ...all.filter((s) => s.components.length > 0), ...this.components];
    this.source.replaceChildren(...this.sources.map(({ what }) => new Option(what, what, false, what === chosen)));
    const target = Math.max(this.target.selectedIndex, 0);
    this.target.replaceChildren(...[...stems, "a new stem", "no stem"].map((name, i) => new Option(name, name, false, i === target)));
    this.avoidOwner();
  }

  /** The stem that has a sound already is no use as its target. */
  avoidOwner() {
    const owner = this.owners.whole[this.sources[this.source.selectedIndex]?.components[0]];
    if (this.target.selectedIndex === owner) this.target.selectedIndex = owner === 0 ? 1 : 0;
  }

  give() {
    const { regrouping, timeline: { passage } } = this;
    if (!passage) return;
    const { what, components } = this.sources[this.source.selectedIndex];
    const numbers = components.map((c) => c + 1);
    const [chosen, stems] = [this.target.selectedIndex, regrouping.stems.length];
    if (chosen === stems) regrouping.addStem();
    /** @param {Correction} other */
    const isReplaced = (other) => other.from >= passage.from && other.to <= passage.to && other.numbers.every((n) => numbers.includes(n));
    regrouping.corrections = [{ what, numbers, ...passage, group: chosen > stems ? -1 : chosen }, ...regrouping.corrections.filter((c) => !isReplaced(c))];
    regrouping.showNames();
  }
}
