/* global element, elements, make, commandLine, reportFolder, SERVED, RESULTS, remember, recall */
/* global connectKeys, numberOf, numberList, nameFault, isEmpty, regroupFlags, passageFlags */
/* exported Regrouping */

/**
 * A passage of some components that goes to the group of an index, which is -1 for the dropped.
 * @typedef {{what: string, numbers: number[], from: number, to: number, group: number}} Correction
 */

/** @param {HTMLElement} group @returns {HTMLInputElement} */
function nameField(group) {
  return element(group, ".stem-name", HTMLInputElement);
}

/** @param {HTMLElement} group @returns {string} */
function colorOf(group) {
  return getComputedStyle(group).getPropertyValue("--color").trim();
}

/**
 * Lets the reader move components between stems, and shows the command that does the same to the files.
 * A card's menu changes its stem and leaves it where it lies, so that the reader keeps their place.
 * It tells of each change with the event "change".
 */
class Regrouping extends EventTarget {
  dropped = element(document, "#dropped", HTMLElement);
  minus = element(document, "#minus", HTMLSelectElement);
  transpose = element(document, "#transpose", HTMLInputElement);
  adder = element(document, "#add-stem", HTMLButtonElement);
  /** Each card's group, and each group's name, as the files have them. */
  original = new Map(this.groups.flatMap((g) => elements(g, ".card").map((card) => [card, g])));
  oldNames = new Map(this.groups.map((group) => [group, this.nameOf(group)]));
  /** Each card's group as the reader wants it. */
  wanted = new Map(this.original);
  /** @type {Correction[]} the latest first, which has its way where they overlap */
  corrections = [];
  /** @type {string[]} those of `separate regroup` that make the changes */
  flags = [];
  /** @type {HTMLElement | undefined} */
  dragged;
  /** @type {HTMLElement | undefined} the part of a card that last had the focus */
  place;

  constructor() {
    super();
    // One component a stem: stems stand side by side instead of each having a row.
    element(document, "#groups", HTMLElement).classList.toggle("few", this.original.size <= this.stems.length);
    this.groups.forEach((group) => this.connectGroup(group));
    for (const card of this.original.keys()) this.connectCard(card);
    this.adder.addEventListener("click", () => {
      const field = nameField(this.addStem());
      this.showNames();
      field.focus();
      field.select();
    });
    this.minus.addEventListener("change", () => this.showCommand());
    this.transpose.addEventListener("input", () => this.showCommand());
    const tools = element(document, "#tools", HTMLElement);
    connectKeys(tools, { escape: () => (this.place ?? element(document, "#view", HTMLElement)).focus() });
    for (const card of this.original.keys()) {
      connectKeys(card, { escape: () => elements(tools, "button, select").find((e) => e.offsetParent)?.focus() });
    }
    this.restore();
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
    if (group !== this.dropped) {
      const menu = element(group, ".whole", HTMLSelectElement);
      nameField(group).addEventListener("input", () => this.showNames());
      menu.addEventListener("change", () => this.merge(group, this.groups[menu.selectedIndex]));
    }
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
      this.showGroups();
    });
  }

  /** @param {HTMLElement} card */
  connectCard(card) {
    const menu = element(card, "select", HTMLSelectElement);
    menu.addEventListener("change", () => {
      const top = card.getBoundingClientRect().top;
      this.wanted.set(card, this.groups[menu.selectedIndex]);
      this.showGroups();
      scrollBy(0, card.getBoundingClientRect().top - top);
    });
    card.addEventListener("focusin", (event) => (this.place = /** @type {HTMLElement} */ (event.target)));
    // A drag that begins on the activation marks a passage.
    card.addEventListener("pointerdown", ({ target }) => (card.draggable = !(target instanceof Element && target.matches(".timed"))));
    card.addEventListener("dragstart", () => (this.dragged = card));
    card.addEventListener("dragend", () => (this.dragged = undefined));
  }

  /** @param {HTMLElement} card @param {HTMLElement} group */
  move(card, group) {
    element(group, ".cards", HTMLElement).insertBefore(card, group.querySelector(".faint"));
    card.classList.remove("faint");
    this.wanted.set(card, group);
  }

  /** Gives another group all that lies in a stem, or with the stem itself, takes that back. @param {HTMLElement} stem @param {HTMLElement} into */
  merge(stem, into) {
    for (const card of elements(stem, ".card")) this.wanted.set(card, into);
    this.showGroups();
  }

  /** Removes a stem that was added, and returns what it was given. @param {HTMLElement} stem */
  remove(stem) {
    const [index, minus] = [this.groups.indexOf(stem), this.minus.selectedIndex - 1];
    for (const [card, home] of this.original) {
      const wanted = this.wanted.get(card);
      if (stem.contains(card)) this.move(card, home);
      this.wanted.set(card, wanted === stem ? home : (wanted ?? home));
    }
    this.corrections = this.corrections.filter((c) => c.group !== index).map((c) => ({ ...c, group: c.group - Number(c.group > index) }));
    stem.remove();
    this.showNames(minus === index ? 0 : minus + Number(minus < index));
    this.adder.focus();
  }

  /** @returns {HTMLElement} a new, empty stem */
  addStem() {
    const [names, colors] = [this.stems.map((stem) => this.nameOf(stem)), this.stems.map(colorOf)];
    let number = names.length + 1;
    while (names.includes(`stem${number}`)) number++;
    const palette = (document.body.dataset.palette ?? "").split(" ");
    const group = /** @type {HTMLElement} */ (this.stems[0].cloneNode(true));
    element(group, ".cards", HTMLElement).replaceChildren();
    group.style.setProperty("--color", palette.find((color) => !colors.includes(color)) ?? palette[names.length % palette.length]);
    nameField(group).value = `stem${number}`;
    element(group, "h3", HTMLElement).append(make("button", { className: "remove", onclick: () => this.remove(group) }, "Remove"));
    this.dropped.before(group);
    this.connectGroup(group);
    return group;
  }

  /** Takes up what the reader did before leaving the page. */
  restore() {
    /** @type {{names: string[], places: number[], minus: number, corrections: Correction[]}} */
    const { names, places, minus, corrections } = recall("groups", RESULTS) ?? { names: [], places: [], minus: 0, corrections: [] };
    this.corrections = corrections;
    names.forEach((name, i) => (nameField(this.stems[i] ?? this.addStem()).value = name));
    const [cards, groups] = [[...this.original.keys()], this.groups];
    places.forEach((place, i) => groups[place] !== this.original.get(cards[i]) && this.move(cards[i], groups[place]));
    this.showNames(minus);
  }

  /** The changes are made, and are not to be taken up again. */
  forget() {
    remember("groups", undefined);
  }

  /** Brings the page up to date with the stems' names. */
  showNames(minus = Math.max(this.minus.selectedIndex, 0)) {
    const names = this.stems.map((stem) => this.nameOf(stem) ?? "");
    for (const menu of elements(document, ".card select, .whole")) menu.replaceChildren(...[...names, "(dropped)"].map((name) => new Option(name)));
    this.minus.replaceChildren(...["(no stem)", ...names].map((name) => new Option(name)));
    this.minus.selectedIndex = minus;
    this.showGroups();
  }

  /**
   * @param {Map<HTMLElement, HTMLElement>} places of the cards
   * @param {HTMLElement} group
   * @returns {HTMLElement[]} the group's cards, by number
   */
  cardsOf(places, group) {
    return [...places.keys()].filter((card) => places.get(card) === group).sort((a, b) => numberOf(a) - numberOf(b));
  }

  /** Brings the page up to date with each card's stem. */
  showGroups() {
    this.groups.forEach((group, i) => {
      const [cards, color] = [this.cardsOf(this.wanted, group), colorOf(group)];
      for (const card of cards) {
        element(card, "select", HTMLSelectElement).selectedIndex = i;
        card.style.setProperty("--color", color);
        card.classList.toggle("leaving", !group.contains(card));
      }
      const arriving = numberList(cards.filter((card) => !group.contains(card)).map(numberOf));
      element(group, ".arriving", HTMLElement).textContent = arriving && `Also ${arriving}, shown elsewhere.`;
      if (group !== this.dropped) this.showMerging(group);
    });
    this.showCommand();
  }

  /** Makes a stem's menu show where its cards go, if all go to one place. @param {HTMLElement} stem */
  showMerging(stem) {
    const places = new Set(elements(stem, ".card").map((card) => this.wanted.get(card)));
    const [place = stem] = places.size === 1 ? places : [];
    const menu = element(stem, ".whole", HTMLSelectElement);
    menu.selectedIndex = this.groups.indexOf(place);
    menu.disabled = places.size === 0;
    stem.classList.toggle("merged", place !== stem);
  }

  /**
   * Returns the groups' colours, and the index of the group that is to have a component at a time.
   * @returns {Owners}
   */
  owners() {
    const { groups, passages } = this;
    /** @type {{group: number, inFiles: number, passages: Correction[]}[]} */
    const components = [];
    for (const [card, group] of this.wanted) {
      const [number, inFiles] = [numberOf(card), groups.indexOf(this.original.get(card) ?? group)];
      components[number - 1] = { group: groups.indexOf(group), inFiles, passages: passages.filter((c) => c.numbers.includes(number)) };
    }
    return {
      colors: groups.map(colorOf),
      names: groups.map((group) => this.nameOf(group) ?? "dropped"),
      inFiles: components.map((c) => c.inFiles),
      whole: components.map((c) => c.group),
      at: (c, seconds) => (components[c].passages.find(({ from, to }) => from <= seconds && seconds < to) ?? components[c]).group,
    };
  }

  /** The corrections, with the dropped components at their index. */
  get passages() {
    return this.corrections.map((c) => ({ ...c, group: c.group < 0 ? this.stems.length : c.group }));
  }

  showCommand() {
    const [all, passages] = [this.groups, this.passages];
    const groups = all.map((group, i) => ({
      hasPassages: passages.some((c) => c.group === i),
      name: this.nameOf(group),
      numbers: this.cardsOf(this.wanted, group).map(numberOf),
      oldName: this.oldNames.get(group),
      oldNumbers: this.cardsOf(this.original, group).map(numberOf),
    }));
    const stems = groups.slice(0, -1);
    const without = stems[this.minus.selectedIndex - 1];
    const faults = stems.map((stem) => nameFault(stem, stems));
    faults.forEach((fault, i) => nameField(all[i]).setCustomValidity(fault));
    if (without && isEmpty(without)) faults.unshift(`${without.name} is empty, so there is no mix without it.`);
    if (without && !this.transpose.validity.valid) faults.unshift("Give a whole number of semitones from −12 to 12.");
    if (stems.every(isEmpty)) faults.unshift("Keep at least one component.");
    const fault = faults.find(Boolean);
    const flags = [...groups.flatMap(regroupFlags), ...passages.flatMap((c) => passageFlags(c, groups))];
    if (without) flags.push("--minus", without.name ?? "");
    if (without && this.transpose.value !== this.transpose.defaultValue) flags.push("--transpose", this.transpose.value);
    for (const label of this.transpose.labels ?? []) label.hidden = !without;
    this.flags = flags;
    const advice = SERVED ? "This rewrites the stems, so that you hear the changes." : "Run this to rewrite the stems, then reload the page to hear them.";
    element(document, "#regroup", HTMLElement).hidden = flags.length === 0;
    element(document, "#regroup-advice", HTMLElement).textContent = fault ?? advice;
    element(document, "#apply", HTMLButtonElement).disabled = Boolean(fault);
    element(document, "#regroup-command", HTMLElement).textContent = fault ? "" : commandLine(["separate", "regroup", reportFolder(), ...flags]);
    const places = [...this.wanted.values()].map((group) => all.indexOf(group));
    remember("groups", { names: stems.map((stem) => stem.name), places, minus: this.minus.selectedIndex, corrections: this.corrections }, RESULTS);
    this.dispatchEvent(new Event("change"));
  }
}
