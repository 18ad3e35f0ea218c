/* global element, elements, commandLine, reportFolder */
/* exported Regrouping */

/**
 * Writes numbers as a list with ranges: 1,2,5-9.
 * @param {number[]} numbers in rising order
 * @returns {string}
 */
function numberList(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const n of numbers) {
    const run = runs.at(-1);
    if (run?.at(-1) === n - 1) run.push(n);
    else runs.push([n]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.join(","))).join(",");
}

/** @param {HTMLElement} card @returns {number} */
function numberOf(card) {
  return Number(card.dataset.number);
}

/** @param {HTMLElement} group @returns {HTMLInputElement} */
function nameField(group) {
  return element(group, ".stem-name", HTMLInputElement);
}

/**
 * Returns why a stem cannot have a name, or "".
 * @param {string} name
 * @param {string[]} names of all stems
 * @returns {string}
 */
function nameFault(name, names) {
  if (name === "") return "A stem needs a name.";
  if (names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1) return `Two stems are named ${name}.`;
  return "";
}

/** Lets the reader move components between stems, and shows the command that does the same to the files. */
class Regrouping {
  dropped = element(document, "#dropped", HTMLElement);
  minus = element(document, "#minus", HTMLSelectElement);
  /** Each card's group, and each group's name, as the files have them. */
  original = new Map(this.groups.flatMap((g) => elements(g, ".card").map((card) => [card, g])));
  oldNames = new Map(this.groups.map((group) => [group, this.nameOf(group)]));
  /** @type {HTMLElement | undefined} */
  dragged;

  constructor() {
    // One component a stem: stems stand side by side instead of each having a row.
    element(document, "#groups", HTMLElement).classList.toggle("few", this.original.size <= this.stems.length);
    this.groups.forEach((group) => this.connectGroup(group));
    for (const card of this.original.keys()) this.connectCard(card);
    element(document, "#add-stem", HTMLButtonElement).addEventListener("click", () => this.addStem());
    this.minus.addEventListener("change", () => this.showCommand());
    this.showNames();
  }

  /** The stems, and last the dropped components. */
  get groups() {
    return elements(document, ".group");
  }

  get stems() {
    return this.groups.slice(0, -1);
  }

  /** @param {HTMLElement} group @returns {string | null} */
  nameOf(group) {
    return group === this.dropped ? null : nameField(group).value.trim();
  }

  /** @param {HTMLElement} group */
  connectGroup(group) {
    element(group, "h3", HTMLElement).addEventListener("input", () => this.showNames());
    group.addEventListener("dragover", (event) => {
      if (!this.dragged) return;
      event.preventDefault();
      group.classList.add("target");
    });
    group.addEventListener("dragleave", () => group.classList.remove("target"));
    group.addEventListener("drop", (event) => {
      if (!this.dragged) return;
      event.preventDefault();
      group.classList.remove("target");
      this.move(this.dragged, group);
    });
  }

  /** @param {HTMLElement} card */
  connectCard(card) {
    const menu = element(card, "select", HTMLSelectElement);
    menu.addEventListener("change", () => {
      this.move(card, this.groups[menu.selectedIndex]);
      menu.focus();
    });
    card.addEventListener("dragstart", () => (this.dragged = card));
    card.addEventListener("dragend", () => (this.dragged = undefined));
  }

  /** @param {HTMLElement} card @param {HTMLElement} group */
  move(card, group) {
    const next = elements(group, ".card").find((other) => numberOf(other) > numberOf(card));
    element(group, ".cards", HTMLElement).insertBefore(card, next ?? null);
    this.showGroups();
  }

  addStem() {
    const names = this.stems.map((stem) => this.nameOf(stem));
    let number = names.length + 1;
    while (names.includes(`stem${number}`)) number++;
    const palette = (document.body.dataset.palette ?? "").split(" ");
    const group = /** @type {HTMLElement} */ (this.stems[0].cloneNode(true));
    element(group, ".cards", HTMLElement).replaceChildren();
    group.style.setProperty("--color", palette[names.length % palette.length]);
    nameField(group).value = `stem${number}`;
    this.dropped.before(group);
    this.connectGroup(group);
    this.showNames();
    nameField(group).focus();
    nameField(group).select();
  }

  /** Brings the page up to date with the stems' names. */
  showNames() {
    const names = this.stems.map((stem) => this.nameOf(stem) ?? "");
    for (const card of this.original.keys()) {
      element(card, "select", HTMLSelectElement).replaceChildren(...[...names, "(dropped)"].map((name) => new Option(name)));
    }
    const chosen = Math.max(this.minus.selectedIndex, 0);
    this.minus.replaceChildren(...["(no stem)", ...names].map((name) => new Option(name)));
    this.minus.selectedIndex = chosen;
    this.stems.forEach((stem, i) => nameField(stem).setCustomValidity(nameFault(names[i], names)));
    this.showGroups();
  }

  /** Brings the page up to date with where the cards are. */
  showGroups() {
    this.groups.forEach((group, i) => {
      for (const card of elements(group, ".card")) element(card, "select", HTMLSelectElement).selectedIndex = i;
    });
    this.showCommand();
  }

  /**
   * Returns the flags that make one group. Components that stay go unmentioned.
   * @param {HTMLElement} group
   * @returns {string[]}
   */
  groupFlags(group) {
    const [name, old] = [this.nameOf(group), this.oldNames.get(group)];
    const cards = elements(group, ".card");
    // A list that names a stem renames it, and it keeps its colour. Not every name can stand in a list.
    const renames = old && old !== name && cards.length > 0 && !/=|^[\d –-]+$/.test(old);
    const moved = cards.filter((card) => this.original.get(card) !== group || (old !== name && !renames));
    const lists = [renames ? old : "", numberList(moved.map(numberOf))].filter(Boolean);
    return lists.flatMap((list) => (name === null ? ["--drop", list] : ["--stem", `${name}=${list}`]));
  }

  /** @returns {string[]} the flags of `separate regroup` */
  flags() {
    const flags = this.groups.flatMap((group) => this.groupFlags(group));
    const without = this.stems[this.minus.selectedIndex - 1];
    return without ? [...flags, "--minus", this.nameOf(without) ?? ""] : flags;
  }

  /** @returns {string} why the groups cannot be written, or "" */
  fault() {
    const filled = this.stems.filter((stem) => stem.querySelector(".card"));
    const without = this.stems[this.minus.selectedIndex - 1];
    if (filled.length === 0) return "Keep at least one component.";
    if (without && !filled.includes(without)) return `${this.nameOf(without)} is empty, so there is no mix without it.`;
    return filled.map((stem) => nameField(stem).validationMessage).find(Boolean) ?? "";
  }

  showCommand() {
    const flags = this.flags();
    const fault = this.fault();
    element(document, "#regroup", HTMLElement).hidden = flags.length === 0;
    element(document, "#regroup-advice", HTMLElement).textContent =
      fault || "Run this to rewrite the stems, then reload the page to hear them.";
    element(document, "#regroup-command", HTMLElement).textContent =
      fault ? "" : commandLine(["separate", "regroup", reportFolder(), ...flags]);
  }
}
